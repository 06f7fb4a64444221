import { addNumbers } from '../../base/number-trees.ts';
import type { Warning } from '../../base/warnings.ts';
import {
  type BreakEvenInputs,
  CARRY_QUESTION,
  type CarrySums,
  measuredInputs,
} from '../../features/breakeven/break-even.ts';
import {
  type BreakEvenReport,
  breakEvenPage,
  modelBreakEven,
  PUBLISHED_CURATOR_SHARE,
} from '../../features/breakeven/break-even-page.ts';
import { totalBill } from '../../history/total-bill.ts';
import type { Rates } from '../../pricing/prices.ts';
import type { Plan } from '../../record/plan.ts';
import { selectsAll } from '../../record/selection.ts';
import { makePlan, pricedModel } from '../../setup/make-plan.ts';
import { findTranscripts } from '../../setup/open-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';
import { readHistory } from '../read-history.ts';

type Flags = ReplayFlags & Partial<BreakEvenInputs> & { model?: string; tokens?: number };

const PUBLISHED = { turns: 12, hitRate: 0.9, ttl: '1h' } as const;
const PUBLISHED_WORKER = 'claude-haiku-4-5';

export async function run(paths: string[], flags: Flags): Promise<void> {
  const plan = await makePlan(flags, []);
  const { prices, assumptions } = plan;
  const named = flags.model === undefined ? undefined : [pricedModel(flags.model, '--model', prices)];
  const wantsHistory = paths.length > 0 || flags.demo || !selectsAll(plan.selection);
  const { measured, warnings, used } = wantsHistory
    ? await measure(paths, flags, plan)
    : { measured: {}, warnings: [], used: undefined };
  const names = named ?? Object.keys(prices.models).filter((model) => used?.includes(model) ?? true);

  const { workerFloor, answerTokens } = assumptions;
  const worker = flags.worker === undefined ? PUBLISHED_WORKER : assumptions.worker;
  const inputs: BreakEvenInputs = { ...PUBLISHED, ...measured, workerFloor, answerTokens };
  const from: BreakEvenReport['from'] = { turns: 'published', hitRate: 'published', ttl: 'published' };
  for (const key of ['turns', 'hitRate', 'ttl'] as const) {
    if (flags[key] !== undefined) Object.assign(inputs, { [key]: flags[key] });
    from[key] = flags[key] !== undefined ? 'flag' : key in measured ? 'measured' : 'published';
  }
  const ratesOf = (model: string): Rates => prices.models[model] as Rates;
  const models = names.map((model) => modelBreakEven(model, ratesOf(model), ratesOf(worker), inputs, flags.tokens));
  const report: BreakEvenReport = {
    ...(flags.model === undefined ? {} : models[0]),
    ...inputs,
    demo: flags.demo === true,
    from,
    tokens: flags.tokens ?? null,
    worker,
    publishedCuratorSummaryShare: PUBLISHED_CURATOR_SHARE,
    models,
  };
  await printResult(report, warnings, flags, breakEvenPage);
}

async function measure(
  paths: string[],
  flags: Flags,
  plan: Plan,
): Promise<{ measured: Partial<BreakEvenInputs>; warnings: Warning[]; used: string[] }> {
  const history = await readHistory(await findTranscripts(paths, flags), plan, { withCommands: false });
  const sums = history.ask(CARRY_QUESTION).reduce((total, more) => addNumbers(total, more), {} as CarrySums);
  return {
    measured: measuredInputs(sums),
    warnings: history.warnings.list(),
    used: Object.keys(totalBill(history).sums.modelUsd),
  };
}
