import type { Usage } from '../session/usage.ts';
import type { ContextView, Resize } from './edit.ts';

/** One recorded request as it would have been under some rules. */
export interface SimulatedRequest extends ContextView {
  model: string;
  /** It runs on another model than it did. */
  moved: boolean;
  usage: Usage;
  /** Its cost, and that of the requests put before it, less its recorded cost. */
  deltaUsd: number;
  extraTurns: number;
  compaction: 'added' | 'removed' | undefined;

  /** How far the conversation's size is from the recorded one, standing text aside. */
  offsetTokens: number;
  /** The same for the standing text, at its front and at its end. */
  frontTokens: number;
  endTokens: number;
  resizes: readonly Resize[];
  /** The turn at which this conversation last gained or lost a compaction, or -1. */
  partedAt: number;
  /** Requests since its last added compaction, and how many of those in a row came too soon after the one before. */
  sinceCompaction: number;
  rapidRefills: number;
  /** Re-reading that a removed compaction caused, and that later turns have yet to shed. */
  unneededTokens: number;
  unneededTurnsPerToken: number;
}
