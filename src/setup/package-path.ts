import { fileURLToPath } from 'node:url';

/** A path in the installed package. Every bundled file is one folder deep, in `dist`. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}
