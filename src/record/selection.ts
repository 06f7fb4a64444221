import { projectOf } from '../session/project.ts';
import type { Selection } from './plan.ts';
import type { Head } from './session-record.ts';

export function selectsAll(selection: Selection): boolean {
  return Object.values(selection).every((value) => value === undefined);
}

export function hasDates({ sinceMs, untilMs }: Selection): boolean {
  return sinceMs !== undefined || untilMs !== undefined;
}

/** The session ids of a record that the project and the id select. */
export function selectedIds(
  { sessions }: { sessions: { sessionId: string; project: string }[] },
  { project, session }: Selection,
): Set<string> {
  const selected = sessions.filter(
    (each) =>
      each.sessionId.startsWith(session ?? '') && (project === undefined || matchesProject(each.project, project)),
  );
  return new Set(selected.map(({ sessionId }) => sessionId));
}

export function selectsTime(selection: Selection, timeMs: number | null): boolean {
  const { sinceMs = -Infinity, untilMs = Infinity } = selection;
  return timeMs === null ? !hasDates(selection) : timeMs >= sinceMs && timeMs < untilMs;
}

/** How much of a record is selected. What is known of a whole record holds for any selection that takes it all. */
export function coverage(head: Head, selection: Selection): 'all' | 'some' | 'none' {
  const ids = selectedIds(head, selection);
  // Nothing of it could be read, which leaves a hole in any bill.
  if (head.sessions.length === 0) return 'all';
  if (ids.size === 0) return 'none';
  const { firstMs, lastMs, undated } = head;
  const inRange =
    selectsTime(selection, firstMs) && selectsTime(selection, lastMs) && !(undated && hasDates(selection));
  if (inRange) return ids.size === head.sessions.length ? 'all' : 'some';
  const outside = (lastMs ?? 0) < (selection.sinceMs ?? -Infinity) || (firstMs ?? 0) >= (selection.untilMs ?? Infinity);
  return outside && !undated ? 'none' : 'some';
}

/** Matches part of a project's path, also as Claude Code spells it in a folder's name. A whole path takes what is in it. */
function matchesProject(project: string, wanted: NonNullable<Selection['project']>): boolean {
  const dashed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '-');
  if (typeof wanted === 'string') return dashed(project).includes(dashed(wanted.replace(/(?<=.)[\\/]+$/, '')));
  return `${project}/`
    .replaceAll('\\', '/')
    .startsWith(`${projectOf(wanted.folder)}/`.replaceAll('\\', '/').replace(/\/+$/, '/'));
}
