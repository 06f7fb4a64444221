export const REACTIONS = ['targeted', 'window', 'delegate', 'page'] as const;
export type Reaction = (typeof REACTIONS)[number];
/** The headline pages only after a denial: after a lossy replacement, `targeted` already holds its share of paging. */
export type Conduct = Reaction | 'page-denied';
export type ByReaction<T> = Record<Reaction, T>;

export function byReaction<T>(of: (reaction: Reaction) => T): ByReaction<T> {
  return { targeted: of('targeted'), window: of('window'), delegate: of('delegate'), page: of('page') };
}

/** What replay cannot observe. */
export interface Assumptions {
  windowLines: number;
  /** The share of lossy replacements after which the model goes back for more. */
  refetch: number;
  /** The turns that `targeted` spends after a denial. */
  denialTurns: number;
  worker: string;
  /** The user chose the worker, so a plugin's own agent file does not. */
  workerGiven?: boolean;
  workerFloor: number;
  answerTokens: number;
  /** A user's hook leaks when a call prints more of files than either of these. */
  leakLines: number;
  leakBytes: number;
}

export const DEFAULT_ASSUMPTIONS: Assumptions = {
  windowLines: 120,
  refetch: 0.4,
  denialTurns: 4,
  worker: 'claude-haiku-5-5',
  workerFloor: 14_600,
  answerTokens: 500,
  leakLines: 350,
  leakBytes: 16_000,
};

export const DEFAULT_PAGE_SHARE = 1 / 4;
