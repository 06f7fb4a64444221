import type { Assessment } from '../advice/assess.ts';
import type { Recommendation } from '../advice/recommend.ts';
import { dearestFirst } from '../base/lists.ts';
import type { TextKind } from '../redact/private-texts.ts';
import { groupByBlock } from './blocks.ts';
import { GROUPERS, type Grouping } from './groupings.ts';
import { type Group, groupsQuestion, mergeGroups, type RowsOf } from './groups.ts';
import { Names } from './names.ts';
import { groupByPrompt } from './prompts.ts';
import { groupBySession } from './sessions.ts';
import { groupBySource } from './sources.ts';

export interface GroupScope {
  assessment: Assessment;
  /** Only this many of the dearest rows get their paths and titles, which have to be read again. */
  shown: number;
  /** The paths that were given. */
  paths: string[];
  /** The same transcripts with nothing left out. */
  everything(): Promise<Assessment>;
  /** What the report would recommend. */
  advise(assessment: Assessment): Promise<Recommendation>;
}

const GATHERERS = { session: groupBySession, prompt: groupByPrompt, source: groupBySource, block: groupByBlock };
type Gathered = keyof typeof GATHERERS;

export type Groups = { keyKind: TextKind | undefined; groupsCoverBill: boolean } & (
  | { [By in Gathered]: { by: By; groups: Awaited<ReturnType<(typeof GATHERERS)[By]>> } }[Gathered]
  | { by: Exclude<Grouping, Gathered>; groups: Group[] }
);

export async function regroup(by: Grouping, scope: GroupScope): Promise<Groups> {
  const { rowsOf, order = dearestFirst, keyKind, resultsOnly } = GROUPERS[by];
  const groups: Group[] = await (rowsOf ? sumRows(scope, by, rowsOf) : GATHERERS[by as Gathered](scope));
  return { by, keyKind, groups: groups.sort(order), groupsCoverBill: !resultsOnly } as Groups;
}

async function sumRows({ assessment: { history }, shown }: GroupScope, by: Grouping, rowsOf: RowsOf): Promise<Group[]> {
  const answers = history.ask(groupsQuestion(by, rowsOf));
  const names = new Names();
  history.sessions.forEach((session, at) => {
    names.note(session, answers[at]?.map(({ key }) => key) ?? []);
  });
  const groups = mergeGroups(answers.flat()).sort(dearestFirst);
  const named = await names.read(groups.slice(0, shown).map(({ key }) => key));
  return groups.map((group) => ({ ...group, key: named(group.key) }));
}
