import type { Assessment } from '../advice/assess.ts';
import { buildReport } from '../advice/report.ts';
import { dearestFirst, sum } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import { type CallSummary, describeCall } from '../record/calls/describe-call.ts';
import { selectsAll } from '../record/selection.ts';
import type { MissCause } from '../simulator/trace.ts';
import { CAUSES, isToolCause } from './causes.ts';
import { type AuditPart, auditQuestion } from './collect-audit.ts';
import { type CommonFile, commonFiles, mergeRereads, type Reread } from './files.ts';
import type { Grouping } from './groupings.ts';
import { mergeGroups } from './groups.ts';
import type { Miss } from './misses.ts';
import { nameMark } from './name-mark.ts';
import { Names } from './names.ts';
import { priceOtherTtl, type TtlSwitches } from './other-ttl.ts';
import { type PartCost, totalParts } from './prompt-parts.ts';
import { dearestPrompts, PROMPTS_QUESTION, type PromptCost } from './prompts.ts';
import { type Groups, regroup } from './regroup.ts';
import { type NamedSession, nameSessions, SESSIONS_QUESTION } from './sessions.ts';
import { type Thinking, totalThinking } from './thinking.ts';

export interface AuditArgs {
  by: Grouping;
  /** How many of the dearest calls to list. */
  top: number;
  /** Only this many rows of each list get their paths and titles, which have to be read again. By default all do. */
  shown?: number;
  /** The paths that were given. */
  paths?: string[];
  /** Advice on a part of the history comes from the plan's policies, and not from a search. */
  namedPolicies?: boolean;
}

export type Audit = Groups & {
  totalUsd: number;
  causes: { cause: string; costUsd: number; isTool: boolean }[];
  thinking: Thinking;
  promptParts: PartCost[];
  /** `outputRate` is today's list price, in dollars a million tokens. */
  models: { model: string; costUsd: number; outputRate: number }[];
  dearestSessions: NamedSession[];
  dearestPrompts: PromptCost[];
  top: CallSummary[];
  misses: Miss[];
  missesByCause: { cause: MissCause; count: number; costUsd: number }[];
  /** How many messages said that a usage limit was reached. */
  refusals: number;
  otherTtl: TtlSwitches;
  rereads: Reread[];
  commonFiles: CommonFile[];
};

const MIN_LISTED = 10;

export async function buildAudit(assessment: Assessment, args: AuditArgs): Promise<Audit> {
  const { history, pricer, bill } = assessment;
  const { by, top, shown = Infinity, paths = [], namedPolicies } = args;
  const listed = Math.max(top, MIN_LISTED);
  const names = new Names();
  const question = auditQuestion(top);
  // Each session gets all its questions at once, so that only one is held decoded.
  const parts = history.sessions.map((session) => {
    session.ask(SESSIONS_QUESTION);
    session.ask(PROMPTS_QUESTION);
    const part = session.ask(question);
    session.release();
    names.note(session, [
      ...part.causes.map(([cause]) => cause),
      ...part.fileReads.map(([name]) => nameMark(name)),
      ...part.rereads.map(({ path }) => path),
    ]);
    return part;
  });

  const causes = mergeGroups([
    ...parts.flatMap((part) => part.causes.map(([key, costUsd]) => ({ key, costUsd, count: 0 }))),
    { key: CAUSES.remainder, costUsd: 0, count: 0 },
  ]).sort(dearestFirst);
  const rereads = mergeRereads(parts.flatMap((part) => part.rereads));
  const common = commonFiles(parts.flatMap((part) => part.fileReads)).slice(0, listed);
  const misses = parts.flatMap((part) => part.misses).sort(dearestFirst);
  const named = await names.read([
    ...causes
      .map(({ key }) => key)
      .filter(isToolCause)
      .slice(0, shown),
    ...[...rereads.slice(0, shown), ...common].map(({ path }) => path),
  ]);
  return {
    totalUsd: bill.sums.costUsd,
    causes: causes.map(({ key, costUsd }) => ({ cause: named(key), costUsd, isTool: isToolCause(key) })),
    thinking: totalThinking(parts.map((part) => part.thinking)),
    promptParts: totalParts(
      parts.flatMap((part) => part.promptParts),
      pricer.facts.calledTools,
    ),
    models: Object.entries(bill.sums.modelUsd)
      .map(([model, costUsd]) => ({ model, costUsd, outputRate: history.prices.table.models[model]?.output ?? 0 }))
      .sort(dearestFirst),
    dearestSessions: (await nameSessions(history, listed)).slice(0, listed),
    dearestPrompts: await dearestPrompts(history, listed),
    ...(await regroup(by, {
      assessment,
      shown,
      paths,
      everything: async () => (selectsAll(history.plan.selection) ? assessment : assessment.selecting({})),
      advise: async (part) => (await buildReport(part, { search: !namedPolicies })).recommendation,
    })),
    top: await dearestCalls(history, parts, top),
    misses,
    missesByCause: mergeGroups(misses.map(({ cause, costUsd }) => ({ key: cause, costUsd, count: 1 })))
      .sort(dearestFirst)
      .map(({ key, count, costUsd }) => ({ cause: key as MissCause, count, costUsd })),
    refusals: sum(parts, (part) => part.refusals),
    otherTtl: await priceOtherTtl(
      assessment,
      parts.flatMap((part) => part.ttls),
    ),
    rereads: rereads.map((reread) => ({ ...reread, path: named(reread.path) })),
    commonFiles: common.map((file) => ({ ...file, path: named(file.path) })),
  };
}

function dearestCalls({ sessions }: History, parts: AuditPart[], top: number): Promise<CallSummary[]> {
  const calls = sessions.flatMap((session, at) =>
    (parts[at]?.top ?? []).map(([call, costUsd]) => ({ session, call, costUsd })),
  );
  return new Quoter(sessions).calls(
    calls
      .sort(dearestFirst)
      .slice(0, top)
      .map(({ session, call }) => describeCall(session.view, call)),
  );
}
