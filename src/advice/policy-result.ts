import { compareText, sum } from '../base/lists.ts';
import { addNumbers } from '../base/number-trees.ts';
import type { History } from '../history/history.ts';
import { choiceOf } from '../policies/parse-policy.ts';
import { joinHealth } from '../policy-contract/combine.ts';
import type { HookHealth } from '../policy-contract/policy.ts';
import type { SettingNotes } from '../policy-contract/setting.ts';
import type { LeakShape } from '../record/calls/judge-calls.ts';
import type { Count, PolicySums } from '../record/calls/tally-policy.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import { type ByReaction, byReaction, REACTIONS } from '../simulator/assumptions.ts';
import { PUBLISHED_NOISE, runsToConfirm } from '../stats/power.ts';
import type { Assessment } from './assess.ts';
import { Comparison, compare } from './compare.ts';
import { type Remarks, remarksOf } from './remarks.ts';
import { healthReason, unmeasuredCouldDecide, type Verdict, verdictOf } from './verdict.ts';

export type SettingNote = Omit<SettingNotes, 'title'> & { label: string };

export interface PolicyResult extends Remarks {
  policy: string;
  denials: number;
  leaks: number;
  replaced: number;
  undetermined: number;
  /** It only restates its assumptions. */
  reference: boolean;
  verdict: Verdict | null;
  /** Why there is no verdict. */
  verdictReason: string | null;
  /** Why it is not recommended, if the user named it. */
  objection: string | null;
  /** The baseline less the bill with it: expected, and at each extreme. Null where dollars cannot judge it. */
  savingUsd: number | null;
  worstSavingUsd: number | null;
  bestSavingUsd: number | null;
  savingByReactionUsd: ByReaction<number>;
  /** The recorded bill with this alone changed. */
  expectedUsd: number;
  /** The lowest and the highest bill, over every reaction and outlook. */
  rangeUsd: { best: number; worst: number };
  /** For a hook that rewrites commands: what it would save if every rewritten output vanished. */
  maxSavingUsd: number | null;
  /** It stops calls for reasons other than their size, so dollars do not judge it. */
  guard: boolean;
  /** It has a script that was named by itself, and so met every tool, but only PreToolUse. */
  loneScript: boolean;
  /** It has code of the user's that ran in this process, where no sandbox confines it. */
  inProcess: boolean;
  /** For a guard: what the text that it adds costs, its denials aside. */
  addedTextUsd: number | null;
  /** Calls and events at which it added text; and at which it blocked, other than before a call. */
  addedContexts: number;
  blocks: number;
  /** How many more compactions there would have been. */
  extraCompactions: number;
  /** For each setting in it: what it is, and its catch. */
  notes: SettingNote[];
  tippingPoint: number | null;
  simulatedUsd: ByReaction<number>;
  blocksReads: boolean;
  leakUsd: number;
  leaksByShape: ({ shape: LeakShape } & Count)[];
  possibleLeaks: number;
  possibleLeakUsd: number;
  needlessDenials: number;
  undeterminedUsd: number;
  estimatedReplacements: number;
  summaries: number;
  alreadyHooked: number;
  unpricedRewrites: number;
  /** Of the results it acted on: their tokens, and how many of those stay out under `targeted`. */
  tokens: { affected: number; keptOut: number; measuredShare: number | null };
  harm: {
    otherDenials: number;
    deniedFiles: number;
    deniedFilesEdited: number;
    extraTurns: ByReaction<number>;
    extraSeconds: ByReaction<number> | null;
    hiddenErrorLines: number;
    summarisedErrorLines: number;
  };
  /** The top session's part of what the sessions that save, save. */
  topSessionShare: number | null;
  runsToConfirm: number | null;
  health: (HookHealth & { msPerCall: number; msPerSession: number }) | null;
}

export async function policyResult(assessment: Assessment, loaded: LoadedPolicy): Promise<PolicyResult> {
  const { pricer, bill, history } = assessment;
  const { costUsd } = bill.sums;
  const sums = pricer.sums(loaded).reduce<PolicySums>((total, more) => addNumbers(total, more), {});
  const effects = byReaction((reaction) => pricer.effect(loaded, 'expected', reaction));
  const comparison = await compare(assessment, loaded.choice.parts);
  const { savingUsd, worstSavingUsd, bestSavingUsd, baselineUsd } = comparison;
  const [targeted, paged] = [comparison.savingUnder('targeted'), comparison.savingUnder('page-denied')];
  const leaksByShape = Object.entries(sums.leaks ?? {})
    .map(([shape, leaks]) => ({ shape: shape as LeakShape, ...leaks }))
    .sort((a, b) => b.costUsd - a.costUsd || compareText(a.shape, b.shape));
  const { denials = 0, blocks = 0, unpricedRewrites = 0, affectedTokens = 0 } = sums;
  const health = healthOf(history, loaded);
  const extraCompactions = Math.round(comparison.extraCompactions);
  const notes = settingNotes(assessment, loaded, extraCompactions);
  const blocksReads = loaded.policy.thresholds !== undefined;
  const idleGuard =
    history.plan.hooks.blocksReads === false && Boolean(health?.runs) && denials + blocks === 0 && !sums.contexts;
  const guard =
    loaded.usersOwn && !blocksReads && (denials + blocks > 0 || idleGuard) && !sums.replaced && unpricedRewrites === 0;
  const saves = savingUsd > 0 && baselineUsd > 0;

  const unhealthy = healthReason(health);
  const untried = [...new Set(loaded.policy.untried)];
  const reasons: [applies: unknown, reason: string | undefined][] = [
    [loaded.policy.reference, 'it only restates its assumptions'],
    [unhealthy, unhealthy],
    [untried.length > 0, `replay cannot try ${untried.join(', or ')}`],
    [unpricedRewrites > 0, 'what its rewritten commands would print is unknown'],
    [guard, `it is a guard, and ${idleGuard ? 'it stops no call in this history' : 'dollars do not judge one'}`],
    ...notes.map(({ unknown }): [unknown, string | undefined] => [unknown, unknown]),
    [
      unmeasuredCouldDecide(bill.sums, -savingUsd, -worstSavingUsd),
      'too many requests have no price or no token counts',
    ],
  ];
  const verdictReason = reasons.find(([applies]) => applies)?.[1] ?? null;
  const priced = verdictReason === null || loaded.policy.reference === true;
  return {
    policy: loaded.choice.name,
    denials,
    leaks: sum(leaksByShape, ({ calls }) => calls),
    replaced: sums.replaced ?? 0,
    undetermined: sums.undetermined?.calls ?? 0,
    reference: loaded.policy.reference === true,
    verdict: verdictReason === null ? verdictOf(costUsd, -savingUsd, -worstSavingUsd) : null,
    verdictReason,
    objection: null,
    ...new Comparison(assessment, await history.load(choiceOf([])), loaded).bills,
    savingUsd: priced ? savingUsd : null,
    worstSavingUsd: priced ? worstSavingUsd : null,
    bestSavingUsd: priced ? bestSavingUsd : null,
    savingByReactionUsd: byReaction((reaction) => comparison.savingUnder(reaction)),
    maxSavingUsd:
      unpricedRewrites > 0
        ? Math.max(0, ...REACTIONS.map((reaction) => -pricer.effect(loaded, 'expected', reaction, 'bounds').deltaUsd))
        : null,
    tippingPoint: targeted > 0 && paged < 0 ? targeted / (targeted - paged) : null,
    simulatedUsd: byReaction((reaction) => costUsd + effects[reaction].deltaUsd),
    blocksReads,
    guard,
    inProcess: loaded.choice.parts.some(({ kind }) => kind === 'own'),
    loneScript: loaded.policy.loneScript === true,
    addedTextUsd: guard ? pricer.effect(loaded, 'expected', 'targeted', 'all-but-denials').deltaUsd : null,
    addedContexts: sums.contexts ?? 0,
    blocks,
    extraCompactions,
    notes,
    leakUsd: sum(leaksByShape, (leaks) => leaks.costUsd),
    leaksByShape,
    possibleLeaks: sums.possibleLeaks?.calls ?? 0,
    possibleLeakUsd: sums.possibleLeaks?.costUsd ?? 0,
    needlessDenials: sums.needlessDenials?.calls ?? 0,
    undeterminedUsd: sums.undetermined?.costUsd ?? 0,
    estimatedReplacements: sums.estimated ?? 0,
    summaries: sums.summaries ?? 0,
    alreadyHooked: sums.alreadyHooked ?? 0,
    unpricedRewrites,
    tokens: {
      affected: Math.round(affectedTokens),
      keptOut: Math.round(0 - effects.targeted.netTokens),
      measuredShare: affectedTokens > 0 ? (sums.measuredTokens ?? 0) / affectedTokens : null,
    },
    harm: {
      otherDenials: sums.otherDenials ?? 0,
      deniedFiles: sums.deniedFiles ?? 0,
      deniedFilesEdited: sums.deniedFilesEdited ?? 0,
      extraTurns: byReaction((reaction) => effects[reaction].extraTurns),
      extraSeconds: extraSeconds(assessment, loaded),
      hiddenErrorLines: sums.hiddenErrorLines ?? 0,
      summarisedErrorLines: sums.summarisedErrorLines ?? 0,
    },
    topSessionShare: saves ? topSessionShare(comparison) : null,
    runsToConfirm: saves ? runsToConfirm(PUBLISHED_NOISE, savingUsd / baselineUsd) : null,
    health: health && {
      ...health,
      msPerCall: health.totalMs / (health.calls || 1),
      msPerSession: health.totalMs / (bill.sums.sessions || 1),
    },
    ...(await remarksOf(history, loaded)),
  };
}

export function settingNotes({ pricer }: Assessment, loaded: LoadedPolicy, compactions: number): SettingNote[] {
  return pricer.scenario(loaded, 'expected', 'targeted').settings.map(({ setting, options }, at) => {
    const circumstances = pricer.circumstances(loaded.settings[at]?.given ?? [], 'expected');
    const { title, ...notes } = setting.describe(options, { ...circumstances, compactions });
    return { label: title, ...notes };
  });
}

export function healthOf(history: History, { outcomesKey, usersOwn }: LoadedPolicy): HookHealth | null {
  if (!usersOwn || outcomesKey === undefined) return null;
  const each = history.sessions.map(({ view }) => view.outcomes(outcomesKey).health ?? undefined);
  return each.reduce(joinHealth, undefined) ?? null;
}

/** The extra turns' time at each session's own pace. Undated sessions are taken to have the pace of the dated ones. */
function extraSeconds({ pricer, bill }: Assessment, loaded: LoadedPolicy): ByReaction<number> | null {
  let unpaced = false;
  const seconds = byReaction((reaction) => {
    const { extraTurns, sessions } = pricer.effect(loaded, 'expected', reaction);
    let [pacedTurns, extraMs] = [0, 0];
    sessions.forEach((effect, at) => {
      const paceMs = bill.sessions[at]?.paceMs ?? null;
      if (!effect || paceMs === null) return;
      pacedTurns += effect.extraTurns ?? 0;
      extraMs += (effect.extraTurns ?? 0) * paceMs;
    });
    unpaced ||= extraTurns > 0 && pacedTurns === 0;
    return (extraMs * extraTurns) / (pacedTurns || 1) / 1000;
  });
  return unpaced ? null : seconds;
}

function topSessionShare({ bySession }: Comparison): number {
  const savings = [...bySession.values()].map((savingUsd) => Math.max(0, savingUsd));
  return savings.reduce((a, b) => Math.max(a, b), 0) / sum(savings, Number);
}
