import { compareText, once, pushTo, sum } from '../../base/lists.ts';
import { mapSideBySide } from '../../base/side-by-side.ts';
import { type Case, callId } from '../../cases/case.ts';
import type { CaseRunner } from '../../cases/case-runner.ts';
import { asMet, type Detail, differences } from '../../cases/expectations.ts';
import type { CaseRun } from '../../cases/run-case.ts';
import { digest } from '../../redact/label.ts';
import { findSecrets } from '../../redact/mask-secrets.ts';
import { type Candidate, type Candidates, SAMPLED } from './collect-cases.ts';
import { drafter } from './draft.ts';
import { reproduce } from './reproduce.ts';

export interface Captured {
  added: Case[];
  /** Calls that were already in the file, or met twice. */
  repeats: number;
  /** Calls that mean something else, or get another decision, once they stand alone and are masked. */
  notReproduced: number;
  /** Calls on which a hook gave no valid answer. */
  crashed: number;
}

export interface CaptureOptions {
  nearMisses: number;
  /** How many to keep of each sampled kind. */
  examples: number;
  jobs: number;
}

/** Makes cases that are safe to commit, of the candidates that reproduce on their own. */
export async function captureCases(
  found: Candidates[],
  runner: CaseRunner,
  options: CaptureOptions,
): Promise<Captured> {
  const acted = found.flatMap(({ candidates }) => candidates);
  const subjects = new Set(acted.map(({ subject }) => subject));
  const all = [...acted, ...found.flatMap(({ leftAlone }) => leftAlone.filter(({ subject }) => subjects.has(subject)))];
  const draftOf = await drafter(
    all.flatMap(({ case: item, earlier, branch, windowsCwd }) => [item, { branch, cwd: windowsCwd }, ...earlier]),
    found.flatMap(({ userNames }) => userNames),
  );
  const quotas = new Map([
    ...['rejected', ...SAMPLED].map((kind) => [kind, options.examples] as const),
    ['near-miss', options.nearMisses],
  ]);
  // Filler may make two denials look alike that a hook tells apart, so those are compared as they were recorded.
  const faults = firstOfEach(
    all.filter((candidate) => !quotas.has(candidate.case.kind ?? '')),
    ({ case: item }) => `${item.expect} ${callId({ ...item, version: 3, repeat: item.shape === 'deny-cap' ? 2 : 1 })}`,
  );
  const chosen = [...faults.values()];
  let distinct = faults.size;
  for (const [kind, quota] of quotas) {
    const outlines = firstOfEach(
      all.filter((candidate) => candidate.case.kind === kind),
      ({ case: item }) => callId({ ...item, ...draftOf(item).write(), version: 3 }),
    );
    distinct += outlines.size;
    chosen.push(...sample(outlines, quota));
  }

  const runs = new Map<string, Promise<CaseRun>>();
  const runOnce = (item: Case): Promise<CaseRun> =>
    once(runs, digest(JSON.stringify(item), 32), () => runner.run(item));
  const actions = new Set(acted.map((candidate) => candidate.case.kind));
  const results = await mapSideBySide(chosen, options.jobs, async (candidate) => {
    const item = await reproduce(candidate, draftOf, runOnce);
    return typeof item === 'string' ? item : withDetails(item, detailsFor(item, actions), runner, runOnce);
  });
  const having = (result: string): number => results.filter((each) => each === result).length;
  return {
    added: results.flatMap((item) => (typeof item === 'string' ? [] : { ...item, id: callId(item) })),
    repeats: all.length - distinct,
    notReproduced: having('not-reproduced'),
    crashed: having('crashed') + sum(found, ({ crashed }) => crashed),
  };
}

/** One of each subject before a second of any. Ordering by hash gives the same sample from run to run. */
function sample(byHash: Map<string, Candidate>, size: number): Candidate[] {
  const bySubject = new Map<string, Candidate[]>();
  for (const [, candidate] of [...byHash].sort(([a], [b]) => compareText(a, b)))
    pushTo(bySubject, candidate.subject, candidate);
  const ranked = [...bySubject.values()].flatMap((alike) => alike.map((candidate, rank) => ({ candidate, rank })));
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, size)
    .map(({ candidate }) => candidate);
}

/** What a case pins beside the decision. A near miss must be spared what the hook does to others. */
function detailsFor({ kind, event }: Case, actions: Set<string | undefined>): Detail[] {
  const pinned = { rewrite: 'expectInput', approval: 'expectApproved', context: 'expectContext' } as const;
  return Object.entries(pinned).flatMap(([action, detail]) =>
    kind === action || (kind === 'near-miss' && !event && actions.has(action)) ? detail : [],
  );
}

/** Details come from the masked case's own run, so they quote no transcript. They must hold twice, and hold no secret. */
async function withDetails(
  bare: Case,
  details: Detail[],
  runner: CaseRunner,
  runOnce: (item: Case) => Promise<CaseRun>,
): Promise<Case | 'not-reproduced'> {
  if (details.length === 0) return bare;
  const item: Case = { ...bare, version: 3 };
  const [first, second] = [await runOnce(item), await runner.run(item)];
  const met = asMet(details, item, first);
  const secrets = await findSecrets([met.expectContext, ...Object.values(met.expectInput ?? {})].map(String));
  const isSteady = !second.error && differences({ ...item, ...met }, second).length === 0;
  return isSteady && secrets.flat().length === 0 ? runner.portable({ ...item, ...met }) : 'not-reproduced';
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
