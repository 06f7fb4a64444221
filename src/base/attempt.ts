/** Whether the system let an action through. Any other error is still thrown. */
export function attempt(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code) throw error;
    return false;
  }
}
