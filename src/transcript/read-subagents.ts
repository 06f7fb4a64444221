import { asCount, asText, type Fields } from '../base/fields.ts';
import { canonicalModel } from '../session/model.ts';
import {
  AGENT_TOOLS,
  COMPACTION_AGENT,
  type Launch,
  type Request,
  type Thread,
  type ToolCall,
} from '../session/session.ts';
import type { FileLog } from './file-log.ts';
import { tagged } from './read-quotes.ts';

// These run as sessions of their own, or on another machine.
const ELSEWHERE = /^(teammate_spawned|remote_launched)$/;

/** What a result says of the subagent that its call started, if it started one. */
export function readLaunch(tool: string, text: string, isError: boolean, detail?: Fields): Launch | undefined {
  const delegates = AGENT_TOOLS.includes(tool) || tool === 'Workflow';
  // A skill can run in a subagent too.
  if (!delegates && (tool !== 'Skill' || detail?.agentId === undefined)) return undefined;
  const agentId = asText(detail?.agentId) ?? /^agentId: (\w+)/m.exec(text)?.[1];
  if ((isError && agentId === undefined) || ELSEWHERE.test(asText(detail?.status) ?? '')) return undefined;
  const model = asText(detail?.resolvedModel);
  return {
    agentId,
    model: model && canonicalModel(model),
    lastPromptTokens: asCount(detail?.totalTokens) ?? tokensIn(text),
    logged: false,
  };
}

/** A subagent that ran in the background reports its size later, in a notification. */
export function readNotification(text: string | undefined, agentTokens: Map<string, number>): void {
  const tokens = text?.startsWith('<task-notification>') ? tokensIn(text) : undefined;
  if (text && tokens !== undefined) agentTokens.set(tagged(text, 'task-id'), tokens);
}

function tokensIn(text: string): number | undefined {
  return asCount(Number(/<usage>\s*<?(?:subagent|total)_tokens(?:>|: )(\d+)/.exec(text.slice(-400))?.[1]));
}

/** Ties each subagent's thread to the call that started it. That gives its type, and shows which left no log. */
export function linkSubagents(requests: Request[], calls: ToolCall[], logs: FileLog[]): void {
  const threads = new Set(requests.map(({ thread }) => thread).filter(({ agentId }) => agentId !== undefined));
  const launches = calls.filter((call) => call.result?.launch);
  if (threads.size + launches.length === 0) return;
  const callIds = new Map(logs.flatMap((log) => [...log.agentCallIds]));
  const tokens = new Map(logs.flatMap((log) => [...log.agentTokens]));
  const byAgentId = new Map(launches.map((call) => [call.result?.launch?.agentId, call]));
  const byCallId = new Map(calls.filter(({ tool }) => AGENT_TOOLS.includes(tool)).map((call) => [call.id, call]));

  const logged = new Set<ToolCall | string | undefined>();
  const unclaimed = new Set<string>();
  const starters = new Map<Thread, Request | undefined>();
  for (const thread of threads) {
    const { agentId = '' } = thread;
    const call = byAgentId.get(agentId) ?? byCallId.get(callIds.get(agentId) ?? '');
    if (agentId.startsWith('acompact-')) thread.agentType = COMPACTION_AGENT;
    else if (!call) unclaimed.add(agentId);
    thread.agentType ??= asText(call?.input.subagent_type);
    thread.modelAsked = asText(call?.input.model) || undefined;
    if (thread.agentType === 'fork') thread.fork = true;
    starters.set(thread, call?.request);
    logged.add(agentId).add(call);
  }
  let spare = unclaimed.size;
  for (const call of launches) {
    const launch = call.result?.launch as Launch;
    // Early clients named no agent in the result, so there it goes by count.
    launch.logged = logged.has(call) || (launch.agentId === undefined ? spare-- > 0 : logged.has(launch.agentId));
    launch.lastPromptTokens ??= tokens.get(launch.agentId ?? '');
  }
  inherit(requests, starters);
}

/** Gives a subagent's requests their prompt, and a fork its parent's conversation. */
function inherit(requests: Request[], starters: Map<Thread, Request | undefined>): void {
  const latestMain = new Map<string, Request>();
  for (const request of requests) {
    const { thread, previous } = request;
    if (thread.agentId === undefined) {
      latestMain.set(thread.sessionId, request);
      continue;
    }
    const main = latestMain.get(thread.sessionId);
    if (previous?.thread === thread) {
      // A further message to it comes from whatever its parent was doing then.
      const wasWoken = request.added.promptBytes > 0 && previous.calls.length === 0;
      request.setOffBy = ((wasWoken && main) || previous).setOffBy;
      continue;
    }
    const starter = starters.get(thread) ?? main;
    request.setOffBy = starter?.setOffBy;
    if (thread.fork && !previous && starter && starter.index < request.index) {
      request.previous = starter;
      request.forked = true;
    }
  }
}
