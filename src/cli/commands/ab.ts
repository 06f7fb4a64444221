import { UsageError } from '../../base/usage-error.ts';
import { Warnings } from '../../base/warnings.ts';
import { Ledger } from '../../experiment/ledger.ts';
import { type Campaign, judgeExperiment } from '../../features/ab/ab.ts';
import { abPage } from '../../features/ab/ab-page.ts';
import { type SessionSummary, summariseSessions } from '../../features/ab/sessions.ts';
import { makePlan } from '../../setup/make-plan.ts';
import { findTranscripts } from '../../setup/open-history.ts';
import { printAnswer } from '../experiment-answer.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';
import { readHistory } from '../read-history.ts';

export async function run(
  dir: string | undefined,
  flags: ReplayFlags & { control?: string[]; treatment?: string[] },
): Promise<void> {
  const { control = [], treatment = [] } = flags;
  if ((dir === undefined) === (control.length + treatment.length === 0)) {
    throw new UsageError(
      'ab takes the results of ab run, or else --control and --treatment. To set up an experiment: hookreplay ab init',
    );
  }
  if (dir === undefined) return judgeByHand({ ...flags, control, treatment });
  const selecting = (['since', 'until', 'last', 'project', 'session'] as const).find(
    (flag) => flags[flag] !== undefined,
  );
  if (selecting)
    throw new UsageError(`--${selecting} is for --control and --treatment. An experiment is judged whole.`);
  await printAnswer(await Ledger.read(dir), flags);
}

async function judgeByHand(flags: ReplayFlags & { control: string[]; treatment: string[] }): Promise<void> {
  if (flags.control.length !== flags.treatment.length) {
    throw new UsageError(
      '--control and --treatment come in pairs, one pair for each campaign. To pool runs, put them in one folder.',
    );
  }
  const plan = await makePlan(flags, []);
  const warnings = new Warnings();
  const runsIn = async (path: string): Promise<SessionSummary[]> => {
    const history = await readHistory(await findTranscripts([path], flags, true), plan, { withCommands: false });
    warnings.merge(history.warnings.list());
    return summariseSessions(history);
  };
  const campaigns: Campaign[] = [];
  for (const [index, control] of flags.control.entries()) {
    campaigns.push({ control: await runsIn(control), treatment: await runsIn(flags.treatment[index] as string) });
  }
  await printResult(judgeExperiment(campaigns), warnings.list(), flags, abPage);
}
