import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import { HOOK_STDOUT_CHARS } from '../policy-contract/client-limits.ts';
import type { Call, Output, PolicyRun } from '../policy-contract/policy.ts';
import { textSize } from '../session/text-size.ts';
import { diskFiles } from './disk-files.ts';
import type { DiskHost } from './disk-host.ts';

// Older clients cut long output before a hook sees it, and then the whole of it cannot be kept.
const CUT_NOTICE = /\n\n\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\./;

/** A tool's answer as the model would see it, and how to put other text in its place. */
interface Replaceable {
  output: Output;
  /** The tool's new answer, and the text that it leaves out. */
  replace(text: string): { updated: unknown; whole: string };
}

/** The fields of a PostToolUse answer. */
export async function clean(
  run: PolicyRun,
  call: Call,
  response: unknown,
  host: DiskHost,
): Promise<Fields | undefined> {
  const given = call.tool === 'Bash' ? ofBash(response) : call.tool.startsWith('mcp__') ? ofMcp(response) : undefined;
  if (!given) return undefined;
  const { replacement, context } = (await run.after?.(call, given.output, diskFiles)) ?? {};
  const { updated, whole } = replacement?.kind === 'text' ? given.replace(replacement.text) : {};
  // If this fails, nothing is printed and the model gets the output whole.
  if (whole !== undefined) host.keep(whole);
  return { updatedToolOutput: updated, additionalContext: context || undefined };
}

function outputOf(text: string, response: unknown): Output {
  const { bytes, lines } = textSize(text);
  return { text, bytes, lines, isError: false, previewed: false, raw: undefined, printed: undefined, response };
}

function ofBash(answer: unknown): Replaceable | undefined {
  const response = asFields(answer);
  const stdout = asText(response?.stdout);
  if (!response || stdout === undefined || response.isImage === true || response.interrupted === true) return undefined;
  const stderr = asText(response.stderr)?.trim() ?? '';
  const output = outputOf([stdout.trimEnd(), stderr].filter(Boolean).join('\n'), response);
  const { text, bytes, lines } = output;
  const complete = stdout.length !== HOOK_STDOUT_CHARS && !CUT_NOTICE.test(text);
  return {
    output: {
      ...output,
      previewed: response.persistedOutputPath !== undefined,
      raw: { text, bytes, lines, complete, exitLine: '' },
    },
    replace: (next) =>
      next.endsWith(stderr)
        ? { updated: { ...response, stdout: next.slice(0, next.length - stderr.length) }, whole: stdout }
        : { updated: { ...response, stdout: next, stderr: '' }, whole: text },
  };
}

/** An MCP tool answers with text, or with blocks. Those that are not text, such as images, stay. */
function ofMcp(response: unknown): Replaceable | undefined {
  if (typeof response === 'string')
    return { output: outputOf(response, response), replace: (next) => ({ updated: next, whole: response }) };
  if (!Array.isArray(response)) return undefined;
  const textOf = (block: unknown): string | undefined => asText(asFields(block)?.text);
  const whole = response.flatMap((block) => textOf(block) ?? []).join('\n');
  const others = asList(response).filter((block) => textOf(block) === undefined);
  return {
    output: outputOf(whole, response),
    replace: (text) => ({ updated: [{ type: 'text', text }, ...others], whole }),
  };
}
