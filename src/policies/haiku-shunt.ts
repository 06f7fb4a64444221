// Models Nicolas Brosse's haiku-shunt (github.com/nbrosse/haiku-shunt): a read that would return too much of a large
// file is denied, and the model is offered a Haiku subagent, a window or a search. It gives up on anything dynamic.
import { definePolicy } from '../policy-contract/define-policy.ts';
import {
  allow,
  type Call,
  type Decision,
  exceeds,
  type Host,
  isWorker,
  NOT_ANALYSED,
  NOT_MATCHED,
  SIZE_UNKNOWN,
} from '../policy-contract/policy.ts';
import { type Part, partOfRead, printedOf } from '../policy-contract/would-print.ts';
import type { FileFacts, Files } from '../session/files.ts';
import { MARKER, READER_AGENT } from '../session/marker.ts';
import type { FileRead } from '../shell/analysis.ts';

type ShuntOptions = {
  minLines: number;
  minBytes: number;
  maxBytes: number;
  maxDenies: number;
  denyTtlSeconds: number;
  subagents: boolean;
  bash: boolean;
  overheadTokens: number;
};

type Candidate = Part & { path: string };

interface CapState {
  denials: number;
  lastDenialMs: number;
  denied: boolean;
}

const READERS = new Set(['cat', 'less', 'more', 'bat', 'head', 'tail']);
const NOT_TEXT = /\.(png|jpe?g|gif|webp|bmp|ico|tiff?|heic|avif|pdf|zip|gz|tgz|tar|bz2|xz|zst|7z|rar|jar|whl)$/i;
const DEFAULT_READ_LIMIT = 2000;
const NO_READER = allow('no-reader');

export const haikuShunt = definePolicy<ShuntOptions>({
  name: 'haiku-shunt',
  about: "Nicolas Brosse's rebuild: denies large Reads and literal shell reads, and offers a Haiku reader.",
  options: {
    minLines: { default: 350, about: 'Deny a read of more lines than this' },
    minBytes: { default: 8000, about: '... if the file has more bytes than this' },
    maxBytes: { default: 200_000, about: 'Deny any whole read of a file larger than this' },
    maxDenies: { default: 2, about: 'Denials of one path before it passes' },
    denyTtlSeconds: { default: 1800, about: 'How long it then passes' },
    subagents: { default: true, about: 'Deny in subagents too' },
    bash: { default: true, about: 'Check Bash commands too' },
    overheadTokens: { default: 250, about: 'Standing text on every request' },
  },
  traits: (options) => ({ thresholds: options, overheadTokens: options.overheadTokens }),
  install: ({ bash }) => ({ kind: 'plugin', before: bash ? 'Read|Bash' : 'Read', reader: true }),
  before: (call, { files, options, host }) => decide(call, files, options, host),
});

function decide(call: Call, files: Files, options: ShuntOptions, host: Host): Decision {
  if (call.tool !== 'Read' && (call.tool !== 'Bash' || !options.bash)) return NOT_MATCHED;
  if (isWorker(call.agentType)) return allow('own-worker');
  if (call.agentId !== undefined && !options.subagents) return allow('subagent');
  if (call.command?.problem) return NOT_ANALYSED;
  if (call.command?.reads.length === 0) return NO_READER;

  let decision = call.command ? allow(passReason(call.command.reads)) : NO_READER;
  for (const candidate of candidatesOf(call)) {
    const { path } = candidate;
    const file = NOT_TEXT.test(path) ? undefined : files.stat(path);
    let reason = 'small-read';
    if (file === 'missing') reason = 'missing-file';
    else if (!file || file.binary) reason = 'not-text';
    else if (trips(candidate, file, 'min', options)) {
      const key = `${call.sessionId}\n${path}`;
      if (host.advance<CapState>(key, call.timeMs, (state, timeMs) => nextCapState(state, timeMs, options)).denied) {
        return { decision: 'deny', reason: 'large-read', message: denialMessage(path, file, options), path };
      }
      if (decision !== SIZE_UNKNOWN) decision = allow('deny-cap');
    } else if (trips(candidate, file, 'max', options)) decision = SIZE_UNKNOWN;
    if (decision.reason === 'no-reader') decision = allow(reason);
  }
  return decision;
}

function passReason(reads: FileRead[]): string {
  const shown = reads.filter((read) => read.shown);
  if (
    shown.some(
      (read) =>
        read.shape === 'glob' || read.shape === 'substitution' || read.operands.some(({ kind }) => kind === 'dynamic'),
    )
  )
    return 'unresolved-operand';
  if (shown.some((read) => read.shape !== undefined)) return 'not-inspected';
  return shown.length === 0 && reads.length > 0 ? 'filtered' : 'no-reader';
}

function candidatesOf({ path, input, command }: Call): Candidate[] {
  if (!command) return path === undefined ? [] : [{ path, ...partOfRead(input, DEFAULT_READ_LIMIT) }];
  const candidates: Candidate[] = [];
  for (const { program, shown, shape, operands, range, cap } of command.reads) {
    const [operand] = operands;
    if (!shown || shape || !READERS.has(program) || operand?.kind !== 'file' || range.kind === 'part') continue;
    candidates.push({ path: operand.path, range, cap });
  }
  return candidates;
}

/** It goes by the lines that are printed, but by the bytes of the whole file. */
function trips(part: Part, file: FileFacts, bound: 'min' | 'max', options: ShuntOptions): boolean {
  const { minLines, maxLines, whole } = printedOf(file, part);
  return bound === 'min'
    ? exceeds(options, minLines, file.minBytes, whole)
    : exceeds(options, maxLines, file.maxBytes, whole);
}

function nextCapState(
  state: CapState | undefined,
  timeMs: number,
  { maxDenies, denyTtlSeconds }: ShuntOptions,
): CapState {
  const { denials = 0, lastDenialMs = timeMs } = state ?? {};
  if (denials < maxDenies) return { denials: denials + 1, lastDenialMs: timeMs, denied: true };
  const passes = maxDenies === 0 || timeMs - lastDenialMs < denyTtlSeconds * 1000;
  return passes ? { denials, lastDenialMs, denied: false } : { denials: 1, lastDenialMs: timeMs, denied: true };
}

function denialMessage(path: string, file: FileFacts, { minLines }: ShuntOptions): string {
  const exact = file.minLines === file.maxLines && file.minBytes === file.maxBytes;
  const size = exact
    ? `${file.minLines} lines and ${file.minBytes} bytes`
    : `at least ${file.minLines} lines and ${file.minBytes} bytes`;
  return [
    `${MARKER} ${path} has ${size}. The limit here is ${minLines} lines a read, because all that you read is paid for again on every later turn. Take the cheapest way that answers your question:`,
    '1. Search. If you are after a name, a string or a definition, run grep -n on this file in Bash, with -C3 for the lines around it.',
    `2. Read a window. Once you know where to look, or before you edit, call Read with an offset and a limit that cover only that part. About a hundred lines is usually enough.`,
    `3. Delegate. If you need the whole file understood or summarised, call the Agent tool with subagent_type "${READER_AGENT}", and give it the path and one precise question. It reads the file on a cheaper model and answers with line numbers.`,
    'Do not page through the whole file window by window, and do not print it by some other command. Either costs more than the read that was just stopped.',
  ].join('\n');
}
