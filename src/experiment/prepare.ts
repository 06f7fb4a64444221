// From an experiment and a folder for its results to a campaign that is proved, and has cost nothing yet.
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { errorText, UsageError } from '../base/usage-error.ts';
import { choiceOf } from '../policies/parse-policy.ts';
import type { Arm } from './arm.ts';
import { configFolder } from './environment.ts';
import { inField } from './experiment-file.ts';
import { commitOf } from './git.ts';
import type { Kit } from './launch.ts';
import { type Head, Ledger } from './ledger.ts';
import { leversOf } from './levers.ts';
import type { Experiment } from './load-experiment.ts';
import { type Proof, preflight } from './preflight.ts';
import { askPresent } from './present.ts';
import { stepFor } from './step.ts';
import type { Site } from './workplace.ts';

/** The folder's ledger, if this experiment may be written to it. */
export async function ledgerFor(folder: string, { digests }: Experiment): Promise<Ledger> {
  if (`${resolve(folder)}${sep}`.startsWith(join(configFolder(), 'projects', sep)))
    throw new UsageError(`--out: ${folder} is in Claude Code's own history. Name another folder.`);
  const ledger = await Ledger.read(resolve(folder));
  const earlier = ledger.head?.digests;
  if (!earlier) {
    const isOurs = (name: string): boolean => /^(ledger\.ndjson|\.gitignore$)/.test(name);
    if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).every(isOurs)))
      throw new UsageError(`--out: ${folder} exists, and holds no results of ab run. Name a new or empty folder.`);
    return ledger;
  }
  const changed = Object.keys({ ...earlier, ...digests }).filter((field) => earlier[field] !== digests[field]);
  if (changed.length === 0) return ledger;
  throw new UsageError(
    `The experiment has changed since the runs in ${folder} (${changed.join(', ')}), so new runs cannot join them. Change it back, or give --out a new folder.`,
  );
}

/** Transcripts hold the user's code and prompts, so they are kept from other users and from git. */
export function makeResultsFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!existsSync(join(folder, '.gitignore'))) writeFileSync(join(folder, '.gitignore'), '*\n');
  } catch (error) {
    throw new UsageError(`Cannot write ${folder}: ${errorText(error)}`);
  }
}

/** A resumed campaign keeps the commits and the start that it began with, wherever the user has moved since. */
export async function prepare(
  site: Site,
  given: Omit<Kit, 'commits' | 'present'>,
  earlier: Head | undefined,
  onStep: (step: string) => void,
): Promise<{ kit: Kit; head: Head }> {
  const { tasks, arms, repo, digests, runs } = given.experiment;
  const commits: string[] = [];
  for (const [at, { ref, refField }] of tasks.entries())
    commits.push(await inField(refField, () => commitOf(repo, earlier?.tasks[at]?.commit ?? ref)));
  const present = await askPresent(site, given.program);
  const kit = { ...given, commits, present: { ...present, start: earlier?.start ?? present.start } };
  const proofs = await preflight(site, kit, onStep);
  const proved = arms.map((arm, at): [Arm, Proof] => [arm, proofs[at] as Proof]);
  const head: Head = {
    type: 'experiment',
    digests,
    runs,
    start: kit.present.start,
    tasks: tasks.map(({ name }, at) => ({ name, commit: commits[at] ?? '' })),
    arms: proved.map(([arm, proof]) => ({
      name: arm.name,
      model: proof.model,
      effort: proof.effort,
      window: proof.window,
      policy: arm.parts.length > 0 ? choiceOf(arm.parts).name : null,
      step: stepFor(arm, arms[0] as Arm),
      byHand: (arm.entry.settings ?? arm.entry.claudeMd) !== undefined,
      levers: leversOf([arm, proof], proved[0] as [Arm, Proof]),
    })),
  };
  for (const [at, { name, model }] of head.arms.entries()) {
    const was = earlier?.arms[at]?.model ?? model;
    if (was !== model)
      throw new UsageError(
        `arms[${at}].model: "${name}" ran on ${was}, and would now run on ${model}. Give --out a new folder.`,
      );
  }
  return { kit, head: earlier ?? head };
}
