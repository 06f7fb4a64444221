// A run's life: started, ended, checked. The ledger has each step, so a later process can take up from any of them.
import { randomUUID } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import ndjson from 'ndjson';
import { asText } from '../base/fields.ts';
import type { Plan } from '../record/plan.ts';
import type { Arm } from './arm.ts';
import { converse } from './client.ts';
import { projectFoldersOf, takeOutOfHistory } from './client-files.ts';
import { ClientStream } from './client-stream.ts';
import { prepareCopy, putFiles, saveDiff, snapshot } from './copy.ts';
import { git } from './git.ts';
import { equip, type Kit } from './launch.ts';
import { type Ended, isLost, type Ledger, type Run } from './ledger.ts';
import type { Task } from './load-experiment.ts';
import { killStrays } from './processes.ts';
import { costOfRun } from './run-cost.ts';
import { inWorkplace, type Site, Workplace } from './workplace.ts';

export interface Campaign {
  site: Site;
  kit: Kit;
  ledger: Ledger;
  /** How transcripts are priced. */
  plan: Plan;
}

/** One of the runs that an experiment calls for. A lost run is made again for the same slot. */
export interface Slot {
  task: Task;
  arm: Arm;
  round: number;
}

export interface Attempt {
  run: Run;
  /** The client's own words, if the run was lost. */
  said: string;
  limitEndsMs: number | undefined;
}

const STREAM_FILE = 'stream.ndjson';
const MIN_FREE_BYTES = 1 << 20;

export function makeRun(campaign: Campaign, { task, arm, round }: Slot): Promise<Attempt> {
  const { site, kit, ledger } = campaign;
  return inWorkplace(site, async (place) => {
    await prepareCopy(place, task, commitFor(kit, task));
    const { plugins: _, ...launch } = await equip(place, kit, task, arm);
    const tree = await snapshot(place);
    site.stop.throwIfAborted();
    checkRoom(place.root);
    ledger.reserveRoom();
    const label = `${task.name}-${arm.name}`.replace(/[^\w-]+/g, '-');
    const id = `${String(ledger.runs.length + 1).padStart(3, '0')}-${label}`;
    const transcripts = ledger.transcriptsOf({ id });
    mkdirSync(transcripts, { recursive: true });
    ledger.append({ type: 'started', id, task: task.name, arm: arm.name, round, workplace: place.root, tree });
    place.note({ transcripts });

    const run = ledger.run(id);
    const startedMs = performance.now();
    const { stream, timedOut, stderr } = await converse(
      place,
      {
        ...launch,
        args: [...launch.args, '--session-id', randomUUID()],
        env: { ...launch.env, HOOKREPLAY_USAGE_LOG: join(transcripts, 'hook-calls.jsonl') },
      },
      task.prompts,
      { log: join(ledger.folderOf(run), STREAM_FILE) },
    );
    const ending = stream.ending(
      task.prompts.length,
      site.stop.aborted ? 'interrupted' : timedOut ? 'timeout' : undefined,
    );
    place.note({ unchecked: !isLost({ ending }) });
    ledger.append(await endingOf(campaign, run, stream, ending, (performance.now() - startedMs) / 1000));
    await putAway(campaign, run, task, place);
    return { run, said: asText(stream.last?.result) ?? stderr, limitEndsMs: stream.limitEndsMs };
  });
}

/** Finishes a run that an earlier process left open. Work that the model had finished is checked, and not paid for again. */
export async function recoverRun(campaign: Campaign, run: Run): Promise<void> {
  const { site, kit, ledger } = campaign;
  const task = kit.experiment.tasks.find(({ name }) => name === run.task) as Task;
  const survived = existsSync(join(run.workplace, 'snapshots'));
  const diff = join(ledger.folderOf(run), 'diff.patch');
  const place = new Workplace(site, run.workplace);
  try {
    place.note({ transcripts: ledger.transcriptsOf(run), unchecked: survived });
    killStrays(place.root);
    const ended = run.ended ?? (await endingOnDisk(campaign, run, task.prompts.length));
    if (!run.ended) ledger.append(ended);
    const hasWork = survived || (!isLost(ended) && (await rebuild(place, task, commitFor(kit, task), diff)));
    await putAway(campaign, run, hasWork ? task : undefined, place);
  } finally {
    place.close();
  }
}

/** Whether a run's work could be made again from its diff. */
async function rebuild(place: Workplace, task: Task, commit: string, diff: string): Promise<boolean> {
  if (!existsSync(diff)) return false;
  await prepareCopy(place, task, commit);
  try {
    if (statSync(diff).size > 0) await git(place.copy, ['apply', '--whitespace=nowarn', diff]);
    return true;
  } catch {
    place.site.stop.throwIfAborted();
    checkRoom(place.root);
    return false;
  }
}

/** How a run ended that nobody was left to record, by what it wrote. */
export async function endingOnDisk(
  campaign: Pick<Campaign, 'ledger' | 'plan'>,
  run: Run,
  prompts: number,
): Promise<Ended> {
  const stream = new ClientStream();
  const log = join(campaign.ledger.folderOf(run), STREAM_FILE);
  if (existsSync(log))
    for await (const event of createReadStream(log).pipe(ndjson.parse({ strict: false }))) stream.add(event);
  return endingOf(campaign, run, stream, stream.ending(prompts, 'interrupted'), null);
}

async function endingOf(
  { ledger, plan }: Pick<Campaign, 'ledger' | 'plan'>,
  run: Run,
  stream: ClientStream,
  ending: string,
  seconds: number | null,
): Promise<Ended> {
  const cost = await costOfRun(stream, ending, [...projectFoldersOf(run.workplace), ledger.transcriptsOf(run)], plan);
  const clientVersion = asText(stream.init?.claude_code_version) ?? null;
  return { type: 'ended', id: run.id, ending, ...cost, seconds, clientVersion };
}

/** Saves what a run left, and checks its work. Without `task` there is no work left to check. */
async function putAway({ ledger }: Campaign, run: Run, task: Task | undefined, place: Workplace): Promise<void> {
  takeOutOfHistory(place.root, ledger.transcriptsOf(run));
  let passed: boolean | null = null;
  if (task && run.ended && !isLost(run.ended)) {
    const folder = ledger.folderOf(run);
    mkdirSync(place.copy, { recursive: true });
    if (!existsSync(join(folder, 'diff.patch'))) await saveDiff(place, run.tree, join(folder, 'diff.patch'));
    putFiles(place.copy, task.hidden);
    const { exitCode, timedOut } = await place.command('check', task.check, join(folder, 'check.txt'));
    passed = exitCode === 0 && !timedOut;
    // A full disk fails any check, and that is not the arm's doing.
    if (!passed) [place.root, folder].forEach(checkRoom);
  }
  ledger.append({ type: 'checked', id: run.id, passed });
  place.note({ unchecked: false });
}

function commitFor({ experiment, commits }: Kit, task: Task): string {
  return commits[experiment.tasks.indexOf(task)] ?? '';
}

function checkRoom(folder: string): void {
  const { bavail, bsize, blocks } = statfsSync(folder);
  if (blocks > 0 && bavail * bsize < MIN_FREE_BYTES) throw new Error(`The disk that holds ${folder} is full.`);
}
