export const ON_WINDOWS: boolean = process.platform === 'win32';

/** A path of this machine with forward slashes, which Windows and its bash both take. */
export function slashed(path: string): string {
  return ON_WINDOWS ? path.replaceAll('\\', '/') : path;
}

/** Whether an absolute path is a folder or lies in it. */
export function isUnder(path: string, folder: string): boolean {
  const [inner, outer] = [slashed(path), slashed(folder)];
  return inner === outer || inner.startsWith(outer.endsWith('/') ? outer : `${outer}/`);
}
