import type { Refusal } from '../../policy-contract/policy.ts';
import type { Finished } from '../run-process.ts';

const NO_NETWORK =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|could(n't| not) (resolve host|connect to server)|failure in name resolution|nodename nor servname|curl: \([67]\)|fetch failed|connect EPERM/i;
// macOS refuses with EPERM, which elsewhere has other causes.
const NO_WRITING = process.platform === 'darwin' ? /operation not permitted|EPERM/i : /read-only file system|EROFS/i;
/** What curl and wget exit with when they cannot connect, also when told to be silent. */
const SILENT = new Map([
  [4, /\bwget\b/],
  [6, /\bcurl\b/],
  [7, /\bcurl\b/],
]);
const LINE_CHARS = 300;

/** What a confined program was refused, going by what it said. `code` is what can be read of it. */
export function refusalIn(
  { stderr, exitCode }: Finished,
  stdin: string,
  command: string,
  code: string,
): Refusal | undefined {
  for (const [wanted, sign] of [
    ['network', NO_NETWORK],
    ['write', NO_WRITING],
  ] as const) {
    // A hook may only be repeating what it was given.
    const line = sign.test(stderr) && !sign.test(stdin) && stderr.split('\n').find((text) => sign.test(text));
    if (line) return { command, wanted, output: line.trim().slice(0, LINE_CHARS) };
  }
  return SILENT.get(exitCode ?? 0)?.test(code)
    ? { command, wanted: 'network', output: `exit code ${exitCode}` }
    : undefined;
}
