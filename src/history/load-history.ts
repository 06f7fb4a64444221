import { dirname } from 'node:path';
import { compareText } from '../base/lists.ts';
import { Warnings } from '../base/warnings.ts';
import { choiceOf, isDefined, isUsersOwn, runsCommands, settingOf } from '../policies/parse-policy.ts';
import { stackParts } from '../policies/stack-parts.ts';
import { holesOfSearch } from '../pricing/holes.ts';
import { Prices, warnOfUnusedPrices } from '../pricing/prices.ts';
import { PolicyLoader } from '../record/load-policy.ts';
import type { Plan } from '../record/plan.ts';
import { BILL_QUESTION, UNANALYSED_QUESTION } from '../record/tally-bill.ts';
import { canonicalModel } from '../session/model.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import { endsBefore, groupFiles } from '../transcript/group-files.ts';
import { sessionFolder } from '../transcript/side-files.ts';
import { History, type HistoryOptions, type Shelf } from './history.ts';
import { joinBySharedIds } from './join-groups.ts';
import type { Reading } from './read-entry.ts';
import { SessionStore } from './session-store.ts';
import type { SessionFiles, StoredSession } from './stored-session.ts';

/** Reads every session in `files` and judges its calls. The result depends neither on their order nor on `jobs`.
 * `warnings` holds those of the search for the files. */
export async function loadHistory(
  files: TranscriptFile[],
  plan: Plan,
  warnings: Warnings,
  options: HistoryOptions = {},
): Promise<History> {
  const found = warnings.list();
  const shelf: Shelf = {
    store: new SessionStore(options),
    loader: new PolicyLoader(plan, warnings),
    selecting(selection) {
      // A user's own policies run only on what the user selected.
      const policies = plan.policies.filter((choice) => !isUsersOwn(choice));
      const { withCommands } = options;
      return readSelected(files, { ...plan, policies, selection }, Warnings.of(found), shelf, { withCommands });
    },
    async governed(sinceMs) {
      const { project, moreFiles } = options.governed ?? {};
      const all = new Map([...files, ...((await moreFiles?.()) ?? [])].map((file) => [file.path, file]));
      const month = { ...plan, policies: [], selection: { project } };
      return readSelected([...all.values()], month, new Warnings(), shelf, { withCommands: false }, sinceMs);
    },
    governsMore: options.governed !== undefined,
  };
  return readSelected(files, plan, warnings, shelf, options);
}

async function readSelected(
  files: TranscriptFile[],
  plan: Plan,
  warnings: Warnings,
  shelf: Shelf,
  { collector, args, withCommands = true }: HistoryOptions,
  /** Files that end before this are not read. */
  sinceMs = plan.selection.sinceMs,
): Promise<History> {
  const { store, loader } = shelf;
  const holes = holesOfSearch(warnings.list());
  const named = [];
  for (const choice of plan.policies) named.push(await loader.load(choice));
  // Each is priced alone and on top of the user's settings, and one of those may judge calls too.
  const inPlace = plan.inPlace?.filter((part) => !settingOf(part)) ?? [];
  const stacks = inPlace.length > 0 ? [[], ...plan.policies.map(({ parts }) => parts)] : [];
  const stacked = await Promise.all(stacks.map((parts) => loader.load(choiceOf(stackParts(inPlace, parts)))));
  const prices = new Prices(plan.prices);
  const policies = [...named, ...stacked];
  const parses = withCommands || policies.some(({ outcomesKey }) => outcomesKey !== undefined);
  const reading: Reading = { plan, prices, policies, collector, args, withCommands: parses };

  const all = groupFiles(files);
  const old = new Set(all.filter((group) => sinceMs !== undefined && group.every((file) => endsBefore(file, sinceMs))));
  // A user's hook may be slow and may keep state, so sessions are matched up first and each call meets it once.
  const matching = plan.policies.some(runsCommands);
  const scanning = matching ? { plan, prices, policies: [] } : reading;
  const scanned = await store.fetch(
    all.filter((group) => !old.has(group)),
    scanning,
  );
  const parents = await store.fetch(possibleParents([...old], scanned), scanning);

  const sets = joinBySharedIds([...scanned, ...parents].map((session) => ({ ids: session.known.entry.ids, session })));
  const isDone = (set: (typeof sets)[number]): boolean =>
    set.length === 1 && !(matching && set[0]?.session.coverage !== 'none');
  const together = sets
    .filter((set) => !isDone(set))
    .map((set) => set.flatMap(({ session }) => session.files).sort(byPath));
  const sessions = [
    ...sets.filter(isDone).flatMap((set) => set.map(({ session }) => session)),
    ...(await store.fetch(together, reading)),
  ];
  sessions.sort((a, b) => byPath(a.files[0], b.files[0]));
  for (const { head } of sessions) warnings.merge(head.warnings);
  const history = new History({ ...reading, policies: named }, sessions, shelf, warnings);
  history.holesOfSearch = holes;
  for (const bill of history.ask(BILL_QUESTION)) warnings.merge(bill.warnings);
  if (parses) for (const found of history.ask(UNANALYSED_QUESTION)) warnings.merge(found);
  warnOfPolicies(history);
  return history;
}

function warnOfPolicies({ plan, policies, sessions, read, warnings }: History): void {
  for (const { outcomesKey } of policies.filter(({ usersOwn }) => usersOwn)) {
    for (const { view } of sessions) {
      const { health, failedAt } = view.outcomes(outcomesKey ?? '');
      if (health && failedAt) warnings.add('hook-failed', failedAt, undefined, health.crashes + health.timeouts);
    }
  }
  const named = plan.policies.flatMap(({ parts }) =>
    parts.flatMap((part) => (isDefined(part) ? Object.values(part.options) : [])),
  );
  const met = [
    plan.assumptions.worker,
    ...named.map((value) => canonicalModel(String(value))),
    ...read.flatMap(({ head }) => head.models),
  ];
  warnOfUnusedPrices(plan.prices, new Set(met), warnings);
}

/** A fork's total includes its parent's, so a parent from before the date range is read after all. */
function possibleParents(old: SessionFiles[], later: StoredSession[]): SessionFiles[] {
  const projectOf = ([file]: SessionFiles): string => dirname(sessionFolder(file?.path ?? ''));
  const inheritsSinceMs = new Map<string, number>();
  for (const { files, head } of old.length > 0 ? later : []) {
    const project = projectOf(files);
    inheritsSinceMs.set(project, Math.min(inheritsSinceMs.get(project) ?? Infinity, head.inheritsSinceMs ?? Infinity));
  }
  return old.filter((group) =>
    group.some((file) => file.modifiedMs >= (inheritsSinceMs.get(projectOf(group)) ?? Infinity)),
  );
}

function byPath(a: TranscriptFile | undefined, b: TranscriptFile | undefined): number {
  return compareText(a?.path ?? '', b?.path ?? '');
}
