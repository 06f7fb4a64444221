// The curator as a PostToolUse hook. The command runs unwrapped, and only output that would have been inline is cleaned.
import { asText } from '../base/fields.ts';
import { HOOK_STDOUT_CHARS } from '../policy-contract/client-limits.ts';
import { definePolicy } from '../policy-contract/define-policy.ts';
import { errorLines } from '../policy-contract/output-lines.ts';
import type { Afterwards, Awaitable, Call, Host, NewText, Output } from '../policy-contract/policy.ts';
import { MARKER } from '../session/marker.ts';
import { cleanOutput } from './clean-output.ts';
import { CURATOR_OPTIONS, type CuratorOptions } from './curator.ts';
import { isExactText } from './exact-text.ts';

const KEPT_FILE = /hookreplay-[0-9a-f]{16}\.txt/;
// Room for the note. It is fixed, so that the length of a path does not decide whether an output is cleaned.
const NOTE_BYTES = 400;
const SUMMARY_BYTES_PER_TOKEN = 4;

export const curatorPlus = definePolicy<CuratorOptions>({
  name: 'curator-plus',
  about: 'Cleans successful inline Bash output after it ran, and keeps the whole of it in a file.',
  options: { ...CURATOR_OPTIONS, stage2: { ...CURATOR_OPTIONS.stage2, default: false } },
  install: ({ stage2 }) => ({ kind: 'plugin', after: 'Bash', summarises: stage2 }),
  after: (call, output, { options, host }) => curate(call, output, options, host),
});

function curate(call: Call, output: Output, options: CuratorOptions, host: Host): Awaitable<Afterwards | undefined> {
  const { raw } = output;
  if (!raw?.complete || output.isError || output.previewed || raw.bytes <= options.rawThreshold) return undefined;
  // A hook is not given the whole of such output.
  if (raw.text.length >= HOOK_STDOUT_CHARS) return undefined;
  // The model came for the whole text.
  if (KEPT_FILE.test(asText(call.input.command) ?? '')) return undefined;
  const withNote = (verb: 'Shortened' | 'Summarised', body: string): NewText => {
    const text = `${MARKER} ${verb} from ${raw.bytes} bytes. The whole output is in ${host.keptPath(call)}\n${body}`;
    const lossy = verb === 'Summarised';
    const reason = lossy ? 'summarised' : 'cleaned';
    return { kind: 'text', reason, text, bytes: Buffer.byteLength(text), estimated: false, lossy, previewed: false };
  };
  const ifShorter = (text: NewText): Afterwards | undefined =>
    text.bytes < raw.bytes ? { replacement: text } : undefined;

  const cleaned = cleanOutput(raw.text);
  const inputBytes = Buffer.byteLength(cleaned);
  const stage1 = inputBytes + NOTE_BYTES < raw.bytes ? ifShorter(withNote('Shortened', cleaned)) : undefined;
  const summarises = options.stage2 && inputBytes > options.llmThreshold;
  if ((!stage1 && !summarises) || isExactText(call.command, cleaned)) return undefined;
  if (!summarises) return stage1;

  // Error lines are passed on as they are, so that no summary can lose one.
  const errors = [...errorLines(cleaned, true)];
  const withErrors = (summary: string): NewText =>
    withNote('Summarised', [summary, ...errors.filter((line) => !summary.includes(line))].join('\n'));
  const { model, summaryTokens } = options;
  if (host.summarise) {
    return host.summarise(cleaned, model, summaryTokens * 2).then((summary) => {
      const text = summary === undefined ? undefined : withErrors(summary);
      return text && text.bytes < inputBytes ? (ifShorter(text) ?? stage1) : stage1;
    });
  }
  const summary = { model, input: cleaned, inputBytes, assumedTokens: summaryTokens, startsClient: false };
  const offline = withErrors('');
  return offline.bytes + summaryTokens * SUMMARY_BYTES_PER_TOKEN < inputBytes
    ? { replacement: { ...offline, summary } }
    : stage1;
}
