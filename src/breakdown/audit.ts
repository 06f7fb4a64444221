import type { Assessment } from '../advice/assess.ts';
import { dearestFirst } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import { type CallSummary, describeCall } from '../record/calls/describe-call.ts';
import type { MissCause } from '../simulator/trace.ts';
import { groupByBlock, type UsageBlock } from './blocks.ts';
import { CAUSES, isToolCause } from './causes.ts';
import { type AuditPart, auditQuestion } from './collect-audit.ts';
import { type CommonFile, commonFiles, mergeRereads, type Reread } from './files.ts';
import { coversBill, type Grouping } from './groupings.ts';
import { type Group, groupsQuestion, mergeGroups, type PlainGrouping, sortGroups } from './groups.ts';
import type { Miss } from './misses.ts';
import { Names, nameMark } from './names.ts';
import { priceOtherTtl, type TtlSwitches } from './other-ttl.ts';
import { type PartCost, totalParts } from './prompt-parts.ts';
import { type NamedSession, nameSessions, SESSIONS_QUESTION } from './sessions.ts';
import { groupBySource } from './sources.ts';

export interface AuditArgs {
  by: Grouping;
  /** How many of the dearest calls to list. */
  top: number;
  /** Only this many rows of each list get their paths and titles, which have to be read again. By default all do. */
  shown?: number;
  /** For `source`: the paths that were given. */
  paths?: string[];
  /** For `block`: the same transcripts with nothing left out, when the history is a selection. */
  everything?: History;
}

export type SessionGroup = Group & Pick<NamedSession, 'project' | 'title'>;

export type Groups =
  | { by: 'session'; groups: SessionGroup[] }
  | { by: 'block'; groups: UsageBlock[] }
  | { by: PlainGrouping; groups: Group[] };

export type Audit = Groups & {
  totalUsd: number;
  causes: { cause: string; costUsd: number; isTool: boolean }[];
  promptParts: PartCost[];
  /** `outputRate` is today's list price, in dollars a million tokens. */
  models: { model: string; costUsd: number; outputRate: number }[];
  dearestSessions: NamedSession[];
  groupsCoverBill: boolean;
  top: CallSummary[];
  misses: Miss[];
  missesByCause: { cause: MissCause; count: number; costUsd: number }[];
  otherTtl: TtlSwitches;
  rereads: Reread[];
  commonFiles: CommonFile[];
};

const MIN_LISTED = 10;

export async function buildAudit({ history, pricer, bill }: Assessment, args: AuditArgs): Promise<Audit> {
  const { by, top, shown = Infinity } = args;
  const listed = Math.max(top, MIN_LISTED);
  const names = new Names();
  const question = auditQuestion(top);
  const grouping = by === 'session' || by === 'block' ? undefined : groupsQuestion(by);
  // Each session gets all its questions at once, so that only one is held decoded.
  const parts = history.sessions.map((session) => {
    session.ask(SESSIONS_QUESTION);
    const part = { ...session.ask(question), groups: grouping ? session.ask(grouping) : [] };
    session.release();
    names.note(session, [
      ...part.causes.map(([cause]) => cause),
      ...part.fileReads.map(([name]) => nameMark(name)),
      ...part.rereads.map(({ path }) => path),
      ...part.groups.map(({ key }) => key),
    ]);
    return part;
  });

  const sessions = await nameSessions(
    history,
    by === 'block' ? Infinity : Math.max(listed, by === 'session' ? shown : 0),
  );
  const causes = mergeGroups([
    ...parts.flatMap((part) => part.causes.map(([key, costUsd]) => ({ key, costUsd, count: 0 }))),
    { key: CAUSES.remainder, costUsd: 0, count: 0 },
  ]).sort(dearestFirst);
  const rereads = mergeRereads(parts.flatMap((part) => part.rereads));
  const common = commonFiles(parts.flatMap((part) => part.fileReads)).slice(0, listed);
  const misses = parts.flatMap((part) => part.misses).sort(dearestFirst);
  const grouped = await groupsOf(history, args, sessions, mergeGroups(parts.flatMap((part) => part.groups)));
  const named = await names.read([
    ...[...causes.slice(0, shown), ...grouped.groups.slice(0, shown)].map(({ key }) => key),
    ...[...rereads.slice(0, shown), ...common].map(({ path }) => path),
  ]);
  for (const group of grouped.groups) group.key = named(group.key);
  return {
    totalUsd: bill.sums.costUsd,
    causes: causes.map(({ key, costUsd }) => ({ cause: named(key), costUsd, isTool: isToolCause(key) })),
    promptParts: totalParts(
      parts.flatMap((part) => part.promptParts),
      pricer.facts.calledTools,
    ),
    models: Object.entries(bill.sums.modelUsd)
      .map(([model, costUsd]) => ({ model, costUsd, outputRate: history.prices.table.models[model]?.output ?? 0 }))
      .sort(dearestFirst),
    dearestSessions: sessions.slice(0, listed),
    ...grouped,
    groupsCoverBill: coversBill(by),
    top: await dearestCalls(history, parts, top),
    misses,
    missesByCause: mergeGroups(misses.map(({ cause, costUsd }) => ({ key: cause, costUsd, count: 1 })))
      .sort(dearestFirst)
      .map(({ key, count, costUsd }) => ({ cause: key as MissCause, count, costUsd })),
    otherTtl: await priceOtherTtl(
      pricer,
      parts.flatMap((part) => part.ttls),
    ),
    rereads: rereads.map((reread) => ({ ...reread, path: named(reread.path) })),
    commonFiles: common.map((file) => ({ ...file, path: named(file.path) })),
  };
}

async function groupsOf(history: History, args: AuditArgs, sessions: NamedSession[], plain: Group[]): Promise<Groups> {
  const { by, paths = [], everything = history } = args;
  if (by === 'session') {
    const groups = sessions.map(({ sessionId, costUsd, requests, project, title }) => ({
      key: sessionId,
      costUsd,
      count: requests,
      project,
      title,
    }));
    return { by, groups };
  }
  if (by !== 'block') return { by, groups: sortGroups(by === 'source' ? groupBySource(plain, paths) : plain, by) };
  const titles = new Map(sessions.map(({ sessionId, title }) => [sessionId, title]));
  return { by, groups: await groupByBlock(history, everything, titles) };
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
