import { compareText, sum } from '../../base/lists.ts';
import { mapSideBySide } from '../../base/side-by-side.ts';
import { type Case, callId } from '../../cases/case.ts';
import { type CaseRun, runCase } from '../../cases/run-case.ts';
import type { Policy } from '../../policy-contract/policy.ts';
import { digest } from '../../redact/label.ts';
import type { Candidate, Candidates } from './collect-cases.ts';
import { drafter } from './draft.ts';
import { reproduce } from './reproduce.ts';

export interface Captured {
  added: Case[];
  /** Calls that were already in the file, or met twice. */
  repeats: number;
  /** Calls that mean something else, or get another decision, once they stand alone and are masked. */
  notReproduced: number;
  /** Calls on which a hook crashed or timed out. */
  crashed: number;
}

export interface CaptureOptions {
  nearMisses: number;
  jobs: number;
}

/** Makes cases that are safe to commit, of the candidates that reproduce on their own. */
export async function captureCases(found: Candidates[], policy: Policy, options: CaptureOptions): Promise<Captured> {
  const all = found.flatMap(({ candidates }) => candidates);
  const draftOf = await drafter(
    all.flatMap((candidate) => [candidate.case, ...candidate.earlier]),
    found.flatMap(({ userNames }) => userNames),
  );
  // Filler may make two denials look alike that a hook tells apart, so those are compared as they were recorded.
  const faults = firstOfEach(
    all.filter((candidate) => candidate.case.kind !== 'near-miss'),
    ({ case: item }) => `${item.expect} ${callId(item.shape === 'deny-cap' ? { ...item, repeat: 2 } : item)}`,
  );
  const near = firstOfEach(
    all.filter((candidate) => candidate.case.kind === 'near-miss'),
    ({ case: item }) => callId({ ...item, ...draftOf(item).write() }),
  );
  // Ordering near misses by their hash gives a sample that stays the same from run to run.
  const sample = [...near].sort(([a], [b]) => compareText(a, b)).slice(0, options.nearMisses);

  const runs = new Map<string, Promise<CaseRun>>();
  const runOnce = (item: Case): Promise<CaseRun> => {
    const key = digest(JSON.stringify(item), 32);
    const run = runs.get(key) ?? runCase(policy, item);
    runs.set(key, run);
    return run;
  };
  const results = await mapSideBySide([...faults, ...sample], options.jobs, ([, candidate]) =>
    reproduce(candidate, draftOf, runOnce),
  );
  const having = (result: string): number => results.filter((each) => each === result).length;
  return {
    added: results.flatMap((item) => (typeof item === 'string' ? [] : { ...item, id: callId(item) })),
    repeats: all.length - faults.size - near.size,
    notReproduced: having('not-reproduced'),
    crashed: having('crashed') + sum(found, ({ crashed }) => crashed),
  };
}

/** Leaves out the cases that a file already holds, and those that came out alike. */
export function withoutRepeats(captured: Captured, existing: Case[]): Captured {
  const taken = new Set(existing.flatMap((item) => [item.id, callId(item)]));
  const added = captured.added.filter(({ id }) => !taken.has(id) && taken.add(id));
  return { ...captured, added, repeats: captured.repeats + captured.added.length - added.length };
}

function firstOfEach(candidates: Candidate[], keyOf: (candidate: Candidate) => string): Map<string, Candidate> {
  const firsts = new Map<string, Candidate>();
  for (const candidate of candidates) {
    const key = keyOf(candidate);
    if (!firsts.has(key)) firsts.set(key, candidate);
  }
  return firsts;
}
