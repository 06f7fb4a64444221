/** Whether a version of Claude Code came before another. One that was not recorded counts as the oldest. */
export function isBefore(version: string | undefined, other: string): boolean {
  const parts = (version ?? '').split('.').map((part) => Number.parseInt(part, 10) || 0);
  const gaps = other.split('.').map((part, at) => (parts[at] ?? 0) - Number(part));
  return (gaps.find((gap) => gap !== 0) ?? 0) < 0;
}
