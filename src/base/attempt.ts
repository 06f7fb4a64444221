/** What an action gives, or undefined where the system refuses it. Any other error is still thrown. */
export function unlessRefused<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code) throw error;
    return undefined;
  }
}

/** Whether the system let an action through. */
export function attempt(action: () => unknown): boolean {
  return unlessRefused(() => [action()]) !== undefined;
}
