import { basename, dirname } from 'node:path';
import { compareText, sum } from '../../base/lists.ts';
import type { Warnings } from '../../base/warnings.ts';
import type { Plan, Selection } from '../../record/plan.ts';
import { prepareReplay, type Replay } from '../../record/replay-session.ts';
import { hasDates, selectedIds, selectsTime } from '../../record/selection.ts';
import type { TranscriptFile } from '../../transcript/find-files.ts';
import { groupFiles, timesAtEnds } from '../../transcript/group-files.ts';
import { readSession } from '../../transcript/read-session.ts';
import { sessionFolder } from '../../transcript/side-files.ts';
import { drawInOrder } from './draw.ts';

/** How much of a history was read. */
export interface Reach {
  sessions: number;
  sessionsRead: number;
  /** Those among them of which only the start was read. */
  sessionsCut: number;
  bytes: number;
  bytesRead: number;
}

export interface ReadLimits {
  bytes: number;
  sessions: number;
}

/** About a second's reading. */
export const READ_LIMITS: ReadLimits = { bytes: 32e6, sessions: 300 };
// Of a history that does not fit, one session may take this share.
const SESSION_SHARE = 1 / 8;
const GZIP_RATIO = 8;
const MAX_DATE_CHECKS = 5000;

/** Reads a seeded choice of sessions, however large the history is. The larger are likelier, as they hold more calls. */
export async function readSome(
  files: TranscriptFile[],
  plan: Plan,
  { seed, keepText, limits }: { seed: number; keepText: boolean; limits: ReadLimits },
  warnings: Warnings,
): Promise<{ replays: Replay[]; reach: Reach }> {
  const groups = groupFiles(files);
  const drawn = drawInOrder(
    groups,
    seed,
    ([file]) => file?.path ?? '',
    (group) => 1 + sum(group, textBytes),
  );
  const likely = new Set(drawn.filter((group) => looksSelected(group, plan.selection)));
  const total = sum(files, textBytes);
  const most =
    total <= limits.bytes ? total : limits.bytes * Math.max(SESSION_SHARE, 1 / (likely.size || groups.length));
  const reach: Reach = {
    sessions: groups.length,
    sessionsRead: 0,
    sessionsCut: 0,
    bytes: sum(files, ({ bytes }) => bytes),
    bytesRead: 0,
  };
  const replays: Replay[] = [];
  let left = limits.bytes;
  for (const group of [...likely, ...drawn.filter((each) => !likely.has(each))].slice(0, MAX_DATE_CHECKS)) {
    if (left <= 0 || replays.length >= limits.sessions) break;
    if (group.every((file) => liesOutside(file, plan.selection))) continue;
    const start = startOf(group, Math.min(left, most), limits.sessions);
    replays.push(await prepareReplay(await readSession(start, warnings, keepText), plan));
    left -= sum(start, (file) => file.upTo ?? textBytes(file));
    reach.sessionsRead++;
    reach.sessionsCut += Number(start.length < group.length || start.some(({ upTo }) => upTo !== undefined));
    reach.bytesRead += sum(start, (file) =>
      Math.round(file.bytes * (file.upTo === undefined ? 1 : file.upTo / textBytes(file))),
    );
  }
  return { replays, reach };
}

function textBytes({ bytes, path }: TranscriptFile): number {
  return path.endsWith('.gz') ? bytes * GZIP_RATIO : bytes;
}

/** The first `bytes` of a session: its main thread, and then its subagents. */
function startOf(group: TranscriptFile[], bytes: number, maxFiles: number): TranscriptFile[] {
  let left = bytes;
  const mainFirst = group.toSorted((a, b) => Number(isSubagent(a)) - Number(isSubagent(b)));
  const kept = mainFirst.slice(0, maxFiles).flatMap((file) => {
    const upTo = Math.floor(left);
    left -= textBytes(file);
    return left >= 0 ? file : upTo > 0 ? { ...file, upTo } : [];
  });
  return kept.toSorted((a, b) => compareText(a.path, b.path));
}

function isSubagent({ path }: TranscriptFile): boolean {
  return basename(path).startsWith('agent-');
}

/** Claude Code names folders after projects and files after sessions, so most of a selection shows without reading. */
function looksSelected(group: TranscriptFile[], { project, session, sinceMs = -Infinity }: Selection): boolean {
  const folder = sessionFolder(group[0]?.path ?? '');
  const sessions = [{ sessionId: basename(folder), project: dirname(folder) }];
  const named = selectedIds({ sessions }, { session, project: typeof project === 'object' ? project.folder : project });
  return named.size > 0 && group.some(({ modifiedMs }) => modifiedMs >= sinceMs);
}

function liesOutside(file: TranscriptFile, selection: Selection): boolean {
  const times = hasDates(selection) ? timesAtEnds(file) : undefined;
  if (!times || times.some((time) => selectsTime(selection, time))) return false;
  return new Set(times.map((time) => time < (selection.sinceMs ?? -Infinity))).size === 1;
}
