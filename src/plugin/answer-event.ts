import { homedir } from 'node:os';
import { asFields, asText, type Fields } from '../base/fields.ts';
import { findBuiltIn } from '../policies/registry.ts';
import { combine } from '../policy-contract/combine.ts';
import { instantiate } from '../policy-contract/define-policy.ts';
import type { Call, Host, PolicyRun } from '../policy-contract/policy.ts';
import { READER_AGENT, readerAgent } from '../session/marker.ts';
import { contextWindowOf } from '../session/model.ts';
import { resolvePath } from '../shell/paths.ts';
import { resolveCall } from '../shell/resolve-call.ts';
import { ownPolicy } from '../user-policy/own-policy.ts';
import { clean } from './clean.ts';
import { diskFiles } from './disk-files.ts';
import { diskHost } from './disk-host.ts';
import type { Exported } from './exportable.ts';

/** The live hook's answer to one event, or undefined to stay out of the way. It never answers `allow`. */
export async function answerEvent(
  event: Fields,
  { name: plugin, parts }: Exported,
  summarise?: Host['summarise'],
): Promise<Fields | undefined> {
  const call = toCall(event);
  if (!call) return undefined;
  const host = diskHost(plugin, call.sessionId, asText(event.transcript_path), summarise);
  const run = combine(
    parts.flatMap(({ name, options, source }) => {
      if (source) return ownPolicy({ name, options, source });
      const definition = findBuiltIn(name);
      return definition ? instantiate(definition, options) : [];
    }),
  ).start(host);
  const hookEventName = event.hook_event_name;
  if (hookEventName !== 'PreToolUse' && hookEventName !== 'PostToolUse') return undefined;
  const answer = await (hookEventName === 'PreToolUse'
    ? decide(run, call, plugin)
    : clean(run, call, event.tool_response, host));
  return answer && Object.values(answer).some((value) => value !== undefined)
    ? { hookEventName, ...answer }
    : undefined;
}

async function decide(run: PolicyRun, call: Call, plugin: string): Promise<Fields> {
  const { decision, message, context, rewrite } = (await run.before?.(call, diskFiles)) ?? {};
  const additionalContext = context || undefined;
  // A policy names the reader as the default plugin has it.
  const permissionDecisionReason = message?.replaceAll(READER_AGENT, readerAgent(plugin));
  if (decision === 'deny') return { permissionDecision: 'deny', permissionDecisionReason, additionalContext };
  return { updatedInput: typeof rewrite === 'object' ? { ...call.input, ...rewrite } : undefined, additionalContext };
}

function toCall(event: Fields): Call | undefined {
  const tool = asText(event.tool_name);
  const input = asFields(event.tool_input);
  if (tool === undefined || !input) return undefined;
  const cwd = resolvePath('/', asText(event.cwd) ?? process.cwd());
  const home = resolvePath('/', homedir());
  // Replay passes the time of the recorded call.
  const replayedMs = Number(process.env.HOOKREPLAY_NOW || Number.NaN);
  return {
    id: asText(event.tool_use_id) ?? '',
    tool,
    input,
    sessionId: asText(event.session_id) ?? '',
    agentId: asText(event.agent_id),
    agentType: asText(event.agent_type),
    model: asText(event.model),
    contextWindow: contextWindowOf(asText(event.model) ?? ''),
    timeMs: Number.isFinite(replayedMs) ? replayedMs : Date.now(),
    project: cwd,
    cwd,
    home,
    ...resolveCall(tool, input, cwd, home),
  };
}
