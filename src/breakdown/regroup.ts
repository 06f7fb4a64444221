import type { Assessment } from '../advice/assess.ts';
import type { Recommendation } from '../advice/recommend.ts';
import { dearestFirst } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import type { TextKind } from '../redact/private-texts.ts';
import type { UsageBlock } from './blocks.ts';
import { GROUPERS, type Grouping } from './groupings.ts';
import { type Group, groupsQuestion, mergeGroups, type RowsOf } from './groups.ts';
import { Names } from './names.ts';
import type { PromptGroup } from './prompts.ts';
import type { SessionGroup } from './sessions.ts';
import type { SourceGroup } from './sources.ts';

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

interface RichRows {
  session: SessionGroup;
  prompt: PromptGroup;
  source: SourceGroup;
  block: UsageBlock;
}

export type Groups = { keyKind: TextKind | undefined; groupsCoverBill: boolean } & (
  | { [By in keyof RichRows]: { by: By; groups: RichRows[By][] } }[keyof RichRows]
  | { by: Exclude<Grouping, keyof RichRows>; groups: Group[] }
);

export async function regroup(by: Grouping, scope: GroupScope): Promise<Groups> {
  const grouper = GROUPERS[by];
  const groups =
    'gather' in grouper
      ? await grouper.gather(scope)
      : await sumRows(scope.assessment.history, by, grouper.rowsOf, scope.shown);
  groups.sort(grouper.order ?? dearestFirst);
  return { by, keyKind: grouper.keyKind, groups, groupsCoverBill: !grouper.resultsOnly } as Groups;
}

async function sumRows(history: History, by: Grouping, rowsOf: RowsOf, shown: number): Promise<Group[]> {
  const answers = history.ask(groupsQuestion(by, rowsOf));
  const names = new Names();
  history.sessions.forEach((session, at) => {
    names.note(session, answers[at]?.map(({ key }) => key) ?? []);
  });
  const groups = mergeGroups(answers.flat()).sort(dearestFirst);
  const named = await names.read(groups.slice(0, shown).map(({ key }) => key));
  return groups.map((group) => ({ ...group, key: named(group.key) }));
}
