import { pushTo, sum } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import { DENY_RULE } from '../policy-contract/policy.ts';
import { type CallSummary, describeCall, type Unquoted } from '../record/calls/describe-call.ts';
import type { HookRemark } from '../record/calls/record-outcomes.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import type { SessionView } from '../record/session-view.ts';

type Example = Pick<CallSummary, 'tool' | 'source' | 'command' | 'path'>;

/** What a hook would have stopped for one reason. */
export interface Stopped {
  hookReason: string;
  /** Before the call; or after it, or at a session event. */
  when: 'before' | 'after';
  count: number;
  examples: Example[];
}

/** Lines that a cleaner dropped from one output. */
export interface Loss {
  source: string;
  count: number;
  lines: { output: string }[];
}

export interface Remarks {
  stopped: Stopped[];
  losses: Loss[];
}

const LOSSES_KEPT = 20;

/** What a user's own policy stopped, by its reason, and what it lost. */
export async function remarksOf(history: History, { outcomesKey, usersOwn }: LoadedPolicy): Promise<Remarks> {
  if (!usersOwn || outcomesKey === undefined) return { stopped: [], losses: [] };
  const placed = history.sessions.flatMap(({ view }) =>
    view
      .outcomes(outcomesKey)
      .remarks.filter(({ turn }) => view.billed[turn])
      .map((remark) => ({ remark, view })),
  );
  const stops = placed.filter(({ remark }) => remark.kind !== 'lost');
  const calls = await new Quoter(history.sessions).calls(stops.map(({ remark, view }) => callOf(remark, view)));
  const groups = new Map<string, { remark: HookRemark; example: Example }[]>();
  stops.forEach(({ remark }, at) => {
    const { tool, source, command, path } = calls[at] as CallSummary;
    const example = { tool, source, command, path };
    pushTo(groups, `${remark.kind} ${gistOf(remark.texts[0] ?? '', example)}`, { remark, example });
  });
  const stopped = [...groups.values()].map(
    (group): Stopped => ({
      hookReason: group[0]?.remark.texts[0] ?? '',
      when: group[0]?.remark.kind === 'denied' ? 'before' : 'after',
      count: sum(group, ({ remark }) => remark.count),
      examples: group.map(({ example }) => example),
    }),
  );
  const losses = placed
    .filter(({ remark }) => remark.kind === 'lost')
    .map(({ remark: { source, count, texts } }) => ({ source, count, lines: texts.map((output) => ({ output })) }));
  return {
    stopped: stopped.sort((a, b) => b.count - a.count),
    losses: losses.sort((a, b) => b.count - a.count).slice(0, LOSSES_KEPT),
  };
}

function callOf({ call, on, source }: HookRemark, view: SessionView): Unquoted {
  if (call !== null) return describeCall(view, call);
  return {
    toolUseId: '',
    sessionId: '',
    tool: on,
    source,
    quoteAt: null,
    tokens: 0,
    tokensMeasured: false,
    turns: 0,
    costUsd: 0,
  };
}

/** A reason without what differs from call to call: the call itself, paths and numbers. */
function gistOf(reason: string, { command = '' }: Example): string {
  if (reason.startsWith(DENY_RULE)) return reason;
  const general = command === '' ? reason : reason.replaceAll(command.trim(), '');
  const lines = general.split('\n').filter((line) => !/^\W*(command|segment|file|path)\W*:/i.test(line));
  return lines
    .join(' ')
    .replace(/\S*[/\\]\S*|\S+\.\w{1,4}\b|\d+/g, '')
    .slice(0, 300);
}
