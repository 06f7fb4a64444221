import type { BuiltInPart, PolicyChoice } from '../policies/parse-policy.ts';
import type { PriceTable } from '../pricing/prices.ts';
import type { Assumptions } from '../simulator/assumptions.ts';
import type { HookSettings } from '../user-hooks/hook-source.ts';

export const SUMMARY_COST_USD = 2;

/** Which requests are billed. The others still count as context. */
export interface Selection {
  sinceMs?: number;
  /** The first moment that is left out. */
  untilMs?: number;
  /** Text that the project's path holds, or the folder that it is in. */
  project?: string | { folder: string };
  session?: string;
}

/** Everything that decides a replay's result. It is plain data, so that workers can be sent it. */
export interface Plan {
  policies: PolicyChoice[];
  assumptions: Assumptions;
  prices: PriceTable;
  selection: Selection;
  hooks: HookSettings;
  /** Summary lengths that `--live` measured, by model. */
  summaryTokens: Record<string, number>;
  /** The best settings and hooks are to be searched for. */
  searches?: boolean;
  /** What the user's settings amount to. Savings are counted on top of these. */
  inPlace?: BuiltInPart[];
  /** Where the user has said how often the model pages through a denied file. */
  pageShare?: number;
  /** What an added summary must save before a smaller window is advised. */
  summaryCostUsd?: number;
}
