import { mapSideBySide } from '../../base/side-by-side.ts';
import { judgeCalls } from '../../record/calls/judge-calls.ts';
import { type Outcomes, recordOutcomes } from '../../record/calls/record-outcomes.ts';
import type { Step } from '../../record/calls/step.ts';
import type { LoadedPolicy } from '../../record/load-policy.ts';
import type { Picked } from './pick-calls.ts';

/** One session's sample, cut down to what every policy got through in time. */
export interface Replayed {
  steps: Step[];
  events: number;
  /** By policy. */
  outcomes: Outcomes[];
}

/** Replays sessions side by side, and each one's calls in order, until `isLate`. */
export async function replaySample(
  picked: Picked[],
  policies: LoadedPolicy[],
  jobs: number,
  isLate: () => boolean,
): Promise<Replayed[]> {
  const replayed = await mapSideBySide(picked, jobs, async ({ replay, steps, events }): Promise<Replayed | []> => {
    if (isLate()) return [];
    let [stepsDone, eventsDone] = [steps.length, events.length];
    const outcomes = await Promise.all(
      policies.map(async (loaded) => {
        const judged = await judgeCalls(loaded.policy, steps, events, undefined, isLate);
        stepsDone = Math.min(stepsDone, judged.done.steps);
        eventsDone = Math.min(eventsDone, judged.done.events);
        return recordOutcomes({ ...replay, steps: steps.slice(0, judged.done.steps) }, { ...loaded, ...judged });
      }),
    );
    return { steps: steps.slice(0, stepsDone), events: eventsDone, outcomes };
  });
  return replayed.flat();
}
