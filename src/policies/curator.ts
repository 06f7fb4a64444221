// Models the curator of "Claude! Stop Burning Tokens on Your Agent's Tool Output!". A hook wraps each Bash command, so it
// sees the raw output: stage 1 folds repeats, and stage 2 has a cheap model summarise what is still large.
import { definePolicy } from '../policy-contract/define-policy.ts';
import type { OptionSpecs } from '../policy-contract/options.ts';
import type { Wrapped } from '../policy-contract/policy.ts';
import type { RawOutput } from '../session/raw-output.ts';
import { curatorStage1 } from './curator-stage1.ts';

export type CuratorOptions = {
  rawThreshold: number;
  llmThreshold: number;
  stage2: boolean;
  model: string;
  summaryTokens: number;
};

export const CURATOR_OPTIONS: OptionSpecs<CuratorOptions> = {
  rawThreshold: { default: 8000, about: 'Leave output of at most this many bytes alone' },
  llmThreshold: { default: 8000, about: 'Summarise when more bytes than this remain' },
  stage2: { default: true, about: 'Use the summarising stage' },
  model: { default: 'claude-haiku-4-5', isModel: true, about: 'The model that summarises' },
  summaryTokens: { default: 500, about: 'Assumed length of a summary' },
};

export const curator = definePolicy<CuratorOptions>({
  name: 'curator',
  about: 'The published curator: wraps Bash, folds repeats in large output, then summarises it with a cheap model.',
  options: CURATOR_OPTIONS,
  install: ({ rawThreshold }) => ({
    kind: 'none',
    why: 'it rewrites each command, which gets around your permission rules',
    elsewhere: "Set up the article's wrapper",
    nearest: rawThreshold === 8000 ? 'curator-plus' : `curator-plus:rawThreshold=${rawThreshold}`,
  }),
  wrap: (_call, raw, { options }) => curate(raw, options),
});

function curate(raw: RawOutput, options: CuratorOptions): Wrapped | undefined {
  if (raw.bytes <= options.rawThreshold) return undefined;
  const cleaned = curatorStage1(raw.text);
  const scale = raw.complete ? 1 : raw.bytes / Math.max(1, Buffer.byteLength(raw.text));
  const bytes = Math.round(Buffer.byteLength(cleaned) * scale);
  const header = `[output curated to save context: ${raw.bytes} bytes came in, ${bytes} are left]\n`;
  const estimated = !raw.complete;
  if (!options.stage2 || bytes <= options.llmThreshold)
    return { reason: 'cleaned', text: header + cleaned, bytes: header.length + bytes, lossy: false, estimated };

  const { model, summaryTokens: assumedTokens } = options;
  const summary = { model, input: cleaned, inputBytes: bytes, assumedTokens, startsClient: true };
  return { reason: 'summarised', text: header, bytes: header.length, lossy: true, estimated, summary };
}
