import { distinctRefusals, isAlike } from '../policy-contract/combine.ts';
import type { Decision, HealthExample, HookHealth, ProgramHealth, Refusal } from '../policy-contract/policy.ts';

const EXAMPLE_CHARS = 2000;

export type Health = Required<HookHealth>;

export interface Problem extends Omit<HealthExample, 'toolUseId'> {
  notStarted?: boolean;
}

export const GIVEN_UP: Decision = { decision: 'undetermined', reason: 'hook-given-up' };

export function noHealth(programCount: number): Health {
  const counts = { crashes: 0, timeouts: 0, rejected: 0, meantAllow: 0, stops: 0, notStarted: 0, skipped: 0 };
  const each = { runs: 0, failures: 0, notStarted: 0, misread: 0, confined: 0 };
  const programs = Array.from({ length: programCount }, () => ({ ...each }));
  return { runs: 0, calls: 0, totalMs: 0, ...counts, programs, notGiven: [], refusals: [], examples: [] };
}

/** Counts one run of the program at this place. */
export function noteRun(
  health: Health,
  place: number,
  toolUseId: string,
  problem: Problem | undefined,
  refusal?: Refusal,
): void {
  const program = health.programs[place] as ProgramHealth;
  const failed = problem !== undefined && problem.problem !== 'rejected';
  health.runs++;
  program.runs++;
  if (refusal) health.refusals = distinctRefusals([...health.refusals, refusal]);
  // A hook that cannot write its log, and goes on, has still decided.
  if (refusal && (failed || refusal.wanted === 'network')) program.confined++;
  if (!problem) return;
  if (failed) program.failures++;
  else if (problem.meantAllow) health.meantAllow++;
  else program.misread++;
  if (problem.notStarted) program.notStarted++;
  noteProblem(health, problem, toolUseId);
}

function noteProblem(health: Health, { notStarted, ...example }: Problem, toolUseId: string): void {
  health[({ crash: 'crashes', timeout: 'timeouts', rejected: 'rejected' } as const)[example.problem]]++;
  if (notStarted) health.notStarted++;
  if (health.examples.some((earlier) => isAlike(earlier, example))) return;
  health.examples.push({ ...example, toolUseId, output: example.output.slice(0, EXAMPLE_CHARS) });
}
