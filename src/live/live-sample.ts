import { compareText, sum } from '../base/lists.ts';
import type { Collector } from '../record/replay-session.ts';
import { digest } from '../redact/label.ts';

/** An output that would reach stage 2. */
export interface Sampled {
  /** Its place in the seeded order. */
  rank: string;
  model: string;
  text: string;
}

export interface SampleArgs {
  size: number;
  seed: number;
}

export interface Sample {
  /** How many outputs it was drawn from. */
  population: number;
  outputs: Sampled[];
}

export const sampleCollector: Collector<Sample, SampleArgs> = {
  name: 'sample',
  collect({ policies, billedSteps }, { size, seed }) {
    const found = new Map<string, Sampled>();
    for (const { outcomes } of policies) {
      for (const { recorded } of billedSteps) {
        const replacement = outcomes[recorded.index]?.replacement;
        if (replacement?.kind !== 'text' || !replacement.summary) continue;
        const { model, input } = replacement.summary;
        const rank = digest(`${seed} ${model} ${recorded.id}`, 16);
        if (!found.has(rank)) found.set(rank, { rank, model, text: input });
      }
    }
    return mergeSamples([{ population: found.size, outputs: [...found.values()] }], size);
  },
};

/** Keeping the lowest ranks gives the same sample however the sessions were split. */
export function mergeSamples(samples: Sample[], size: number): Sample {
  return {
    population: sum(samples, ({ population }) => population),
    outputs: samples
      .flatMap(({ outputs }) => outputs)
      .sort((a, b) => compareText(a.rank, b.rank))
      .slice(0, size),
  };
}
