import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../base/usage-error.ts';
import { type Closing, type Progress, runCampaign, slotsLeft } from '../../experiment/campaign.ts';
import type { Ledger } from '../../experiment/ledger.ts';
import { loadExperiment } from '../../experiment/load-experiment.ts';
import type { Campaign } from '../../experiment/one-run.ts';
import { ledgerFor, makeResultsFolder, prepare } from '../../experiment/prepare.ts';
import { besideFile } from '../../experiment/write-draft.ts';
import { planOf, planPage, type RunPlan } from '../../features/ab/plan-page.ts';
import { pauseLine, progressPage, runLine } from '../../features/ab/progress.ts';
import { printable, printableLines } from '../../render/printable.ts';
import { confirm } from '../../setup/confirm.ts';
import { makePlan } from '../../setup/make-plan.ts';
import { packagePath } from '../../setup/package-path.ts';
import { openUsd, printAnswer } from '../experiment-answer.ts';
import { onSite } from '../experiment-site.ts';
import type { ReplayFlags } from '../flags.ts';
import { printPage, printResult, usesColour } from '../print.ts';

type RunFlags = ReplayFlags & { out: string; claude: string; jobs: number; dryRun?: boolean };

const EXIT_UNFINISHED = 3;
const CLEAR_LINE = '\r\x1b[K';

export async function run(file: string, typed: Omit<RunFlags, 'out'> & { out?: string }): Promise<void> {
  const flags = { out: besideFile(file, 'results'), ...typed };
  const plan = await makePlan({ prices: flags.prices }, []);
  const experiment = await loadExperiment(file, plan.prices);
  const earlier = await ledgerFor(flags.out, experiment);
  const answer = (ledger: Ledger): Promise<void> => printAnswer(ledger, { ...flags, yes: true });
  if (earlier.status === 'complete' && slotsLeft(experiment, earlier.runs).length === 0) return answer(earlier);

  const program = /[\\/]/.test(flags.claude) ? resolve(flags.claude) : flags.claude;
  const given = { experiment, program, scriptsFolder: packagePath('dist/plugin') };
  const { kit, head } = await onSite(experiment, (site) =>
    prepare(site, given, earlier.head, (step) => showStep(`Proving ${step}…`)).finally(() => showStep('')),
  );
  const shown = planOf(kit, head, earlier.runs, earlier.spentUsd + (await openUsd(earlier, flags)));
  // Whatever else is printed, stdout stays one JSON or Markdown document.
  const screen = flags.json || flags.markdown ? process.stderr : process.stdout;
  if (!(await agreed(shown, flags, screen))) return;

  makeResultsFolder(earlier.folder);
  const { ledger, failure } = await onSite(
    experiment,
    async (site) => {
      const locked = await ledgerFor(flags.out, experiment);
      if (!locked.head) locked.append(head);
      else if (!isDeepStrictEqual(locked.head, head))
        throw new UsageError(`Another ab run began in ${flags.out} meanwhile.`);
      return { ledger: locked, ...(await runShown({ site, kit, ledger: locked, plan }, flags.jobs, screen)) };
    },
    earlier.path,
  );
  process.exitCode = failure === undefined ? 0 : EXIT_UNFINISHED;
  if (failure !== undefined) process.stderr.write(`hookreplay: Stopped. ${printableLines(failure)}\n`);
  await answer(ledger);
}

function showStep(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`${CLEAR_LINE}${printable(text)}`);
}

async function agreed(shown: RunPlan, flags: RunFlags, screen: NodeJS.WriteStream): Promise<boolean> {
  const refusal = flags.dryRun ? 'dry-run' : flags.yes || process.stdin.isTTY ? null : 'not-confirmed';
  if (refusal) {
    await printResult({ ...shown, status: refusal }, [], { ...flags, html: undefined }, planPage);
    return false;
  }
  // A reader that closes the pipe ends us, and that must not look like a finished campaign.
  process.exitCode = EXIT_UNFINISHED;
  await printPage(planPage(shown), screen);
  screen.write('\n');
  if (flags.yes || (await confirm(' Run it?'))) return true;
  screen.write(' Nothing was spent.\n');
  process.exitCode = 0;
  return false;
}

async function runShown(campaign: Campaign, jobs: number, screen: NodeJS.WriteStream): Promise<Closing> {
  const { ledger, site, kit } = campaign;
  const { experiment } = kit;
  const say = (text: string): void => void screen.write(` ${printable(text)}\n`);
  const startedMs = Date.now();
  let [progress, finishedHere]: [Progress, number] = [{ running: [], waiting: 0, pausedUntilMs: 0 }, 0];
  const pageOf = (rows: number) =>
    progressPage(
      { ...progress, experiment, ledger, finishedHere, elapsedMs: Date.now() - startedMs, stopping: site.stop.aborted },
      rows,
    );
  // Where Ink believes that it is in CI, it draws only its last frame.
  const { TERM, CI, CONTINUOUS_INTEGRATION } = process.env;
  const redraws = screen.isTTY && TERM !== 'dumb' && (CI ?? CONTINUOUS_INTEGRATION) === undefined;
  const live = redraws
    ? (await import('../../features/ab/live.tsx')).showLive(pageOf, screen, usesColour())
    : undefined;
  try {
    return await runCampaign(campaign, jobs, (now) => {
      if (now.finished) finishedHere++;
      if (!live && now.finished) say(runLine(now.finished, { experiment, ledger }));
      if (!live && now.pausedUntilMs > progress.pausedUntilMs) say(pauseLine(now.pausedUntilMs));
      progress = now;
      live?.redraw();
    });
  } finally {
    live?.close();
    if (site.stop.aborted) say('Stopped. Every finished run is kept, and the same command resumes.');
    else if (!live) screen.write('\n');
  }
}
