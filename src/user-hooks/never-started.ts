import type { Finished } from './run-process.ts';

const CANNOT_EXECUTE = [126, 127];
/** These show even when a pipeline or a script goes on, and ends well. */
const NOT_FOUND = [
  /^[^:\n]+: (line )?\d+: [^:\n]+: (command )?not found$/m,
  /^[^:\n]*python[\d.]*: (can't open file|can't find '__main__'|No module named)/im,
  /^(ModuleNotFoundError: No module named|Error( \[ERR_MODULE_NOT_FOUND\])?: Cannot find (module|package))/m,
];
/** What interpreters say of a script that they cannot open or parse. Several exit with 2, the code of a denial. */
const NOT_LOADED = [
  /^(bwrap|sandbox-exec): /,
  /^[^:\n]+: 0: (cannot|can't) open /im,
  /^[^:\n]+: (-c: )?(line )?\d+: (syntax error|unexpected EOF)/im,
  /^(SyntaxError|IndentationError): (?!.*JSON)/m,
  /^(Can't open perl script|Could not open input file|ruby.*\(LoadError\)$)/m,
  /^(g?awk|mawk|sed|jq): (error: |fatal: )?(cannot|can't|could not|couldn't) open/im,
  /^error: (Failed to spawn|Module not found|Script not found)/m,
];
/** bash and uv follow such a message with a line of detail. */
const DETAIL = /^[^:]+: (-c: )?line \d+: `|^\s+Caused by/;
const EXAMINED_CHARS = 4000;

/** Whether a program failed before any code of its own could answer. */
export function neverStarted({ exitCode, stdout, stderr, spawned, timedOut }: Finished): boolean {
  if (!spawned) return true;
  if (timedOut || stdout.trim() !== '') return false;
  if (CANNOT_EXECUTE.includes(exitCode ?? 0)) return true;
  const text = stderr.trimEnd().slice(-EXAMINED_CHARS);
  // A hook that stumbles, and then exits 2 with words of its own, has denied the call.
  const said = exitCode === 2 ? (text.split('\n').findLast((line) => !DETAIL.test(line)) ?? '') : text;
  return [...NOT_FOUND, ...(exitCode === 0 ? [] : NOT_LOADED)].some((pattern) => pattern.test(said));
}
