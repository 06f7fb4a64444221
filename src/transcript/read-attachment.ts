import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import { isOurReader } from '../session/marker.ts';
import { callFor, type FileLog } from './file-log.ts';
import { attachmentBytes } from './read-added-text.ts';
import { partsOfAttachment, type StandingPrompt } from './read-prompt-parts.ts';
import { readNotification } from './read-subagents.ts';
import type { Position } from './row-chain.ts';

/** Notes what an attachment row says of the session, and gives the context with its text added. */
export function readAttachment(row: Fields, at: Position, log: FileLog, standing: StandingPrompt): Position {
  const attachment = asFields(row.attachment) ?? {};
  const type = asText(attachment.type) ?? '';
  if (asList(attachment.addedTypes).some(isOurReader)) log.withShunt.add(at.thread.sessionId);
  if (type === 'hook_success' && /"updated(Input|ToolOutput)"/.test(asText(attachment.stdout) ?? '')) {
    const call = callFor(log, asText(attachment.toolUseID), at.responseId);
    if (call) log.hookedCalls.add(call);
  } else if (type === 'prompt_snapshot') standing.readSnapshot(attachment);
  else if (type === 'queued_command') readNotification(asText(attachment.prompt), log.agentTokens);

  const bytes = attachmentBytes(row);
  const toolsChanged = at.toolsChanged || /^(deferred_tools|mcp_instructions)_delta$/.test(type);
  if (bytes === 0 && toolsChanged === at.toolsChanged) return at;
  const added = { ...at.added, contextBytes: at.added.contextBytes + bytes };
  const parts = partsOfAttachment(attachment, bytes);
  if (parts.length > 0) added.parts = [...(added.parts ?? []), ...parts];
  return { ...at, added, toolsChanged };
}
