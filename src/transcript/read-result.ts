import { asFields, asList, asText } from '../base/fields.ts';
import { MARKER } from '../session/marker.ts';
import { type ToolCall, type ToolResult, WRITING_TOOLS } from '../session/session.ts';
import { countLines } from '../session/text-size.ts';
import type { ResultRow } from './file-log.ts';
import { readFileChange } from './read-file-change.ts';
import { readFileError, readFileView } from './read-file-view.ts';
import { readShortened } from './read-shortened.ts';
import { readLaunch } from './read-subagents.ts';

const HOOK_DENIAL =
  /^(<tool_use_error>)?(Error: )?(PreToolUse:\S+ hook (blocking )?error|\S+ operation blocked by hook|Hook PreToolUse:|Blocked by hook)/;
const NEVER_RAN =
  /^(<tool_use_error>|The user doesn't want|\[Request interrupted|Permission (to|for) |Claude requested permissions|This (Bash )?command (requires|contains|uses)|Command contains|Contains \w+|.{0,200}(was blocked|requires approval))/;
// Some clients record a hook's bare reason. No error of Read itself tells the model to take a window in these words.
const BARE_DENIAL = /\b\d[\d,]* lines\b.*\b(offset|limit|threshold|delegate)\b/is;

export function readResult(call: ToolCall, from: ResultRow, keepText: boolean): ToolResult {
  const { block, row } = from;
  const { text, attachments } = readContent(block.content);
  const response = row.toolUseResult ?? row.tool_use_result;
  const detail = asFields(response);
  const isError = block.is_error === true;
  const opening = isError ? text.slice(0, 600) : '';
  const view = call.tool === 'Read' && isError ? readFileError(call.input, opening) : undefined;
  const permission = asFields(row.permissionDecision);
  const denied =
    isError &&
    (HOOK_DENIAL.test(opening) ||
      opening.startsWith(MARKER) ||
      (permission?.source === 'hook' && permission.decision === 'reject') ||
      (call.tool === 'Read' && !view && BARE_DENIAL.test(opening)));
  const changed = row.executedInput !== undefined || (call.tool === 'Bash' && !isError && text.startsWith(MARKER));

  const result: ToolResult = {
    text: keepText || isError || call.tool === 'Bash' ? text : '',
    bytes: Buffer.byteLength(text),
    lines: 0,
    attachments,
    isError,
    ran: !denied && !(isError && !view && (permission?.decision === 'reject' || NEVER_RAN.test(opening))),
    hook: denied ? 'denied' : changed ? 'changed' : undefined,
    view: denied ? undefined : view,
    shortened: readShortened(call.tool, text, detail, from.path),
    change: undefined,
    response: keepText ? response : undefined,
    source: from.source,
    launch: readLaunch(call.tool, text, isError, detail),
  };
  if (call.tool === 'Read' && !isError) {
    result.view = attachments > 0 ? { kind: 'binary' } : readFileView(call.input, text, detail);
  } else if (WRITING_TOOLS.has(call.tool) && !isError) {
    result.change = readFileChange(call.tool, call.input, detail, keepText);
  }
  result.lines = result.view?.kind === 'text' && !result.shortened ? result.view.lines : countLines(text);
  return result;
}

function readContent(content: unknown): { text: string; attachments: number } {
  if (typeof content === 'string') return { text: content, attachments: 0 };
  const texts: string[] = [];
  let attachments = 0;
  for (const item of asList(content)) {
    const text = asText(asFields(item)?.text);
    if (text === undefined) attachments++;
    else texts.push(text);
  }
  return { text: texts.join('\n'), attachments };
}
