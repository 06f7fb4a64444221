import { dirname, resolve } from 'node:path';
import type { Recommendation } from '../advice/recommend.ts';
import { once } from '../base/lists.ts';
import { byCharge, type Group, groupsQuestion, mergeGroups } from './groups.ts';
import type { GroupScope } from './regroup.ts';

export interface SourceGroup extends Group, Pick<Recommendation, 'step' | 'savingUsd'> {
  /** What the report would say of this path alone. Null for a path with no request. */
  recommendation: Recommendation | null;
}

// The paths that a run was given are no part of a session, so the answer goes by transcript.
const FILES_QUESTION = groupsQuestion(
  'source',
  byCharge(({ source }) => source.file),
);

/** A transcript belongs to the innermost of the given paths that holds it. A path with no request shows too. */
export async function groupBySource({ assessment, paths, advise }: GroupScope): Promise<SourceGroup[]> {
  const names = paths.map((path) => (path === '-' ? 'stdin' : path));
  const given = new Map(names.map((name) => [resolve(name), name]));
  const found = new Map<string, string>();
  const sourceOf = (file: string): string =>
    once(found, file, () => {
      let path = resolve(file);
      while (!given.has(path) && path !== dirname(path)) path = dirname(path);
      return given.get(path) ?? dirname(file);
    });
  const { history } = assessment;
  const rows = history.ask(FILES_QUESTION).map((files) => files.map((file) => ({ ...file, key: sourceOf(file.key) })));
  const groups: SourceGroup[] = [];
  for (const group of mergeGroups([
    ...rows.flat(),
    ...[...given.values()].map((key) => ({ key, costUsd: 0, count: 0 })),
  ])) {
    const own = assessment.narrowed((session) => sourceOf(session.files[0]?.name ?? '') === group.key);
    const recommendation = group.count > 0 ? await advise(own) : null;
    const { step = 'nothing', savingUsd = 0 } = recommendation ?? {};
    groups.push({ ...group, step, savingUsd, recommendation });
  }
  return groups;
}
