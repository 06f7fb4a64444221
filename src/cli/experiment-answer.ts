import { existsSync } from 'node:fs';
import { sum } from '../base/lists.ts';
import { UsageError } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import { type Answer, answerOf } from '../experiment/answer.ts';
import { type Head, isJudged, type Ledger } from '../experiment/ledger.ts';
import { endingOnDisk } from '../experiment/one-run.ts';
import { orUnknown, type Prediction, policyBetween, predict } from '../experiment/predict.ts';
import { answerHtmlPage, answerPage } from '../features/ab/answer-page.ts';
import { parsePolicy } from '../policies/parse-policy.ts';
import { findBuiltIn } from '../policies/registry.ts';
import { makePlan } from '../setup/make-plan.ts';
import { assessHistory } from './assess-history.ts';
import type { ReplayFlags } from './flags.ts';
import { printResult } from './print.ts';

export async function printAnswer(ledger: Ledger, flags: ReplayFlags): Promise<void> {
  const { head } = ledger;
  if (!head)
    throw new UsageError(
      `${ledger.folder} holds no results of ab run. For runs that you made yourself, use --control and --treatment.`,
    );
  const warnings = new Warnings();
  if (ledger.tornLine) warnings.add('bad-line', `${ledger.path}:${ledger.tornLine}`);
  const predictions: Prediction[] = [];
  for (const arm of head.arms) predictions.push(await predictArm(ledger, head, arm, flags, warnings));
  const answer = answerOf(ledger, head, predictions, await openUsd(ledger, flags));
  await printResult(flags.redact ? unnamed(answer) : answer, warnings.list(), flags, answerPage, answerHtmlPage);
}

/** What the runs cost whose end a killed process did not record. */
export async function openUsd(ledger: Ledger, flags: ReplayFlags): Promise<number> {
  const plan = await makePlan({ prices: flags.prices }, []);
  const open = ledger.runs.filter(({ ended }) => !ended);
  return sum(
    await Promise.all(open.map((run) => endingOnDisk({ ledger, plan }, run, Infinity))),
    ({ costUsd }) => costUsd,
  );
}

async function predictArm(
  ledger: Ledger,
  head: Head,
  arm: Head['arms'][number],
  flags: ReplayFlags,
  warnings: Warnings,
): Promise<Prediction> {
  const [control = arm] = head.arms;
  const policy = policyBetween(control, arm);
  if (typeof policy !== 'string') return policy;
  // Results may come from someone else, and reading them must not run what they name.
  if (!flags.yes && !policy.split('+').every(isBuiltIn))
    return { unknown: 'it is your own code, which only --yes replays' };
  const runs = ledger.runs.filter(isJudged).filter((run) => run.arm === control.name);
  const folders = runs.map((run) => ledger.transcriptsOf(run)).filter(existsSync);
  if (folders.length === 0) return { unknown: 'the control has no transcripts' };
  return orUnknown(async () => {
    const choice = parsePolicy(policy);
    const replayFlags = { prices: flags.prices, yes: flags.yes, redact: flags.redact, cache: false };
    const assessment = await assessHistory(folders, replayFlags, await makePlan(replayFlags, [choice]), {
      withCommands: false,
    });
    warnings.merge(assessment.history.warnings.list());
    return predict(assessment, choice.parts);
  });
}

function isBuiltIn(part: string): boolean {
  return findBuiltIn(part.replace(/:.*/s, '')) !== undefined && !/[\\/]|\.policy\./.test(part);
}

/** Tasks are named after the user's work, and a step or a failure may hold a path. */
function unnamed(answer: Answer): Answer {
  const label = (task: string): string => `task-${answer.tasks.indexOf(task) + 1}`;
  return {
    ...answer,
    tasks: answer.tasks.map(label),
    arms: answer.arms.map((arm) =>
      /[\\/]/.test(arm.whyNotPredicted ?? '') ? { ...arm, whyNotPredicted: 'replay failed' } : arm,
    ),
    step: answer.step?.replace(/--policy .*[\\/].*/, '--policy YOUR-POLICY') ?? null,
    runs: answer.runs.map((run) => ({ ...run, id: run.id.replace(/-.*/, ''), task: label(run.task) })),
  };
}
