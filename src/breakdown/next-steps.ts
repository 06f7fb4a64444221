import type { Advice } from '../advice/recommend.ts';

export interface NextStep {
  step: string;
  evidence: string;
  savingUsd: number;
  /** The figure is all that is at stake. A step that was simulated never is. */
  atMost: boolean;
}

/** The report's recommendation as steps. Their savings add up to its gap between the actual and the simulated bill. */
export function nextSteps({ recommendation }: Advice): NextStep[] {
  const { policy, step, why, savingUsd, defaultsSavingUsd } = recommendation;
  const update = {
    step: 'claude update',
    evidence: "Today's Claude Code compacts sooner than the version that ran these sessions.",
    savingUsd: defaultsSavingUsd,
    atMost: false,
  };
  return [
    ...(policy === null ? [] : [{ step, evidence: why, savingUsd, atMost: false }]),
    ...(defaultsSavingUsd > 0 ? [update] : []),
  ];
}
