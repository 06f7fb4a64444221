import { breathe } from '../base/breathe.ts';
import type { Session } from '../session/session.ts';
import { buildTrace } from '../simulator/build-trace.ts';
import type { Layout } from '../simulator/lay-out-blocks.ts';
import { sizeTokens, type TokenSizes } from '../simulator/token-sizes.ts';
import type { Trace } from '../simulator/trace.ts';
import { Workspace } from '../workspace/workspace.ts';
import { type Judged, judgeCalls } from './calls/judge-calls.ts';
import { type EventStep, prepareSteps, type Step } from './calls/step.ts';
import type { LoadedPolicy } from './load-policy.ts';
import type { Plan } from './plan.ts';

export interface PolicyReplay extends LoadedPolicy, Judged {}

/** One session laid out for the simulator. It still holds the session's text. */
export interface Traced {
  plan: Plan;
  session: Session;
  sizes: TokenSizes;
  trace: Trace;
  layouts: Layout[];
}

/** The same with its commands parsed and its files followed, and its calls judged by some policies. */
export interface Replay extends Traced {
  workspace: Workspace;
  steps: Step[];
  events: EventStep[];
  policies: PolicyReplay[];
}

/** Takes what a command needs of a session's text before it is dropped. The result must be plain data. */
export interface Collector<Collected, Args = undefined> {
  /** Workers look it up by this. */
  name: string;
  needsText?: boolean;
  /** `billedSteps` are those that the dates, project and session select. */
  collect(replay: Replay & { billedSteps: Step[] }, args: Args): Collected;
}

export function traceSession(session: Session, plan: Plan): Traced {
  const sizes = sizeTokens(session);
  return { plan, session, sizes, ...buildTrace(session, sizes) };
}

/** Makes a session ready for any policy. None has judged it yet. */
export async function prepareReplay(session: Session, plan: Plan): Promise<Replay> {
  const traced = traceSession(session, plan);
  await breathe();
  const workspace = new Workspace(session, plan.assumptions.windowLines);
  await breathe();
  return { ...traced, workspace, ...prepareSteps(session, workspace), policies: [] };
}

export async function judgeSession(
  { steps, events }: Replay,
  loaded: LoadedPolicy[],
  onProgress?: (share: number) => void,
): Promise<PolicyReplay[]> {
  const onCall = onProgress && (() => onProgress(1 / (steps.length * loaded.length)));
  const policies: PolicyReplay[] = [];
  const byKey = new Map<string | undefined, Judged>();
  for (const each of loaded) {
    // Policies that differ only in their settings judge alike.
    const judged = byKey.get(each.outcomesKey) ?? (await judgeCalls(each.policy, steps, events, onCall));
    byKey.set(each.outcomesKey, judged);
    policies.push({ ...each, ...judged });
  }
  return policies;
}
