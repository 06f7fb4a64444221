import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import { asClientShows, HOOK_STDOUT_CHARS, MCP_INLINE_CHARS } from '../policy-contract/client-limits.ts';
import { losesLines } from '../policy-contract/loses-lines.ts';
import type { Afterwards, Call, NewText, Output } from '../policy-contract/policy.ts';
import { countNewlines } from '../session/text-size.ts';
import { addedContext, reminder } from './added-context.ts';
import type { Problem } from './health.ts';
import type { HookEvent } from './hook-source.ts';
import { rejected } from './misread.ts';
import { type Answer, ownWords } from './read-answer.ts';

/** The fields that a PostToolUse or PostToolUseFailure hook gets beside the call's own. */
export function outputFields(call: Call, output: Output): Fields {
  if (output.isError) return { error: output.text, is_interrupt: false, duration_ms: 0 };
  return { tool_response: output.response ?? rebuildResponse(call, output), duration_ms: 0 };
}

/** Subagents' transcripts lack the tool's structured answer. */
function rebuildResponse({ tool, path }: Call, { raw, text, previewed }: Output): unknown {
  if (raw) {
    const saved = previewed && {
      persistedOutputPath: /saved to: (.+)/.exec(text)?.[1],
      persistedOutputSize: raw.bytes,
    };
    return {
      stdout: raw.text.slice(0, HOOK_STDOUT_CHARS),
      stderr: '',
      interrupted: false,
      isImage: false,
      noOutputExpected: false,
      ...saved,
    };
  }
  if (tool !== 'Read') return text;
  const startLine = Number(/^ *(\d+)/.exec(text)?.[1] ?? 1);
  const numLines = countNewlines(text) + 1;
  const content = text.replace(/^ *\d+(\t|→)/gm, '');
  return { type: 'text', file: { filePath: path, content, numLines, startLine, totalLines: startLine - 1 + numLines } };
}

export function decideAfter(call: Call, event: HookEvent, output: Output, answers: Answer[]): Afterwards {
  const hookName = `${event}:${call.tool}`;
  const blocks = answers.filter(({ permission }) => permission === 'deny');
  const told = blocks.map(({ label, reason }) =>
    reminder(`${hookName} hook blocking error from command: "${label}": ${reason ?? ''}`),
  );
  const replacement = (output.isError ? [] : answers)
    .map((answer) => newOutput(call, answer))
    .map((updated) => (fitsTool(call, output, updated) ? replacementFrom(call, output, updated) : undefined))
    .findLast(Boolean);
  return {
    replacement,
    context: [...addedContext(call, answers, hookName), ...told].join('\n') || undefined,
    blocked: blocks.map(ownWords).at(-1),
  };
}

function isMcp({ tool }: Call): boolean {
  return tool.startsWith('mcp__');
}

function newOutput(call: Call, { updatedOutput, updatedMcpOutput }: Answer): unknown {
  return updatedOutput ?? (isMcp(call) ? updatedMcpOutput : undefined);
}

/** The client takes a new output only in the tool's own shape. */
function fitsTool(call: Call, output: Output, updated: unknown): boolean {
  if (updated === undefined || textOf(call.tool, updated) === undefined) return false;
  if (call.tool === 'Bash' || call.tool === 'Read' || isMcp(call)) return true;
  return Object.keys(asFields(output.response) ?? { none: 0 }).every((key) => key in (asFields(updated) ?? {}));
}

/** What is wrong with a hook's new output, if the client would ignore it. */
export function misfitOutput(call: Call, output: Output, answer: Answer): Problem | undefined {
  const updated = newOutput(call, answer);
  if (updated === undefined && answer.updatedMcpOutput !== undefined)
    return rejected('', 'Claude Code takes "updatedMCPToolOutput" only for an MCP tool. Use "updatedToolOutput".');
  // Where a tool's own answer was not recorded, its shape is not known.
  const known = call.tool === 'Bash' || call.tool === 'Read' || asFields(output.response) !== undefined;
  if (updated === undefined || output.isError || !known || fitsTool(call, output, updated)) return undefined;
  return rejected(
    JSON.stringify({ updatedToolOutput: updated }),
    'Claude Code ignores an "updatedToolOutput" that lacks the shape of "tool_response". Copy that object, and change its text.',
  );
}

function replacementFrom(call: Call, output: Output, updated: unknown): NewText | undefined {
  const [before, after] = [output.response ?? rebuildResponse(call, output), updated].map((response) =>
    textOf(call.tool, response),
  );
  if (after === undefined || after === before) return undefined;
  if (call.tool === 'Bash') {
    const stillSaved = output.previewed && asFields(updated)?.persistedOutputPath !== undefined;
    const shown = asClientShows(call, after, Buffer.byteLength(after), undefined, stillSaved ? 0 : undefined);
    return {
      ...shown,
      kind: 'text',
      reason: 'hook-replaced',
      estimated: false,
      lossy: !stillSaved && losesLines(output.text, shown.text),
    };
  }
  if (isMcp(call)) return mcpReplacement(call, output, after);
  // How the client words other tools' answers is not modelled, so the recorded text is scaled.
  const bytes = Math.round((output.bytes * Buffer.byteLength(after)) / Math.max(1, Buffer.byteLength(before ?? '')));
  return {
    kind: 'text',
    reason: 'hook-replaced',
    text: after,
    bytes,
    previewed: false,
    estimated: true,
    lossy: losesLines(before ?? '', after),
  };
}

/** The client measures a replacement afresh, so a shorter one can come inline where the original was only previewed. */
function mcpReplacement(call: Call, output: Output, text: string): NewText {
  const bytes = Buffer.byteLength(text);
  const shown = asClientShows(call, text, bytes, undefined, text.length > MCP_INLINE_CHARS ? 0 : Infinity);
  const lossy = !(shown.previewed && output.previewed) && losesLines(output.text, shown.text);
  return { ...shown, kind: 'text', reason: 'hook-replaced', estimated: false, lossy };
}

function textOf(tool: string, response: unknown): string | undefined {
  const fields = asFields(response);
  if (tool === 'Read') return asText(asFields(fields?.file)?.content);
  if (tool !== 'Bash')
    return (
      asText(response) ??
      (asList(response)
        .map((block) => asText(asFields(block)?.text) ?? '')
        .join('\n') ||
        JSON.stringify(response))
    );
  const [stdout, stderr] = [asText(fields?.stdout), asText(fields?.stderr)];
  if (stdout === undefined || stderr === undefined || typeof fields?.interrupted !== 'boolean') return undefined;
  return [stdout.trimEnd(), stderr.trim()].filter(Boolean).join('\n');
}
