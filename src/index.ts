// The package's public API. Importing it does nothing: the engine is loaded by the first `replay`.
import type { ReplayResult } from './library/replay.ts';
import type { ReplayOptions } from './library/replay-options.ts';

export type { PolicyResult } from './advice/policy-result.ts';
export type { Warning } from './base/warnings.ts';
export type { PolicyInput } from './library/choose-policy.ts';
export type { PhaseContext, PolicyDefinition, PolicyFiles } from './policy-contract/define-policy.ts';
export type { Install } from './policy-contract/install.ts';
export type { OptionSpec, Options } from './policy-contract/options.ts';
export type {
  Afterwards,
  Call,
  Decision,
  Host,
  Output,
  Thresholds,
  Traits,
  Wrapped,
} from './policy-contract/policy.ts';
export type { FileFacts, FileState, Printed } from './session/files.ts';
export type { RawOutput } from './session/raw-output.ts';
export type { CommandAnalysis, FileRead, Operand, Range, ShellShape } from './shell/analysis.ts';
export * from './user-policy/policy-api.ts';
export type { ReplayOptions, ReplayResult };

/** Replays transcripts through policies, and resolves to what `hookreplay report --json` prints. */
export async function replay(options: ReplayOptions = {}): Promise<ReplayResult> {
  return (await import('./library/replay.ts')).replay(options);
}
