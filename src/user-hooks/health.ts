import type { Decision, HookHealth, ProgramHealth } from '../policy-contract/policy.ts';

const EXAMPLE_CHARS = 2000;

export type Health = Required<HookHealth>;

export interface Problem {
  problem: 'crash' | 'timeout' | 'rejected';
  output: string;
  notStarted?: boolean;
}

export const GIVEN_UP: Decision = { decision: 'undetermined', reason: 'hook-given-up' };

export function noHealth(programCount: number): Health {
  const counts = { crashes: 0, timeouts: 0, rejected: 0, stops: 0, notStarted: 0, skipped: 0 };
  const programs = Array.from({ length: programCount }, () => ({ runs: 0, failures: 0, notStarted: 0 }));
  return { runs: 0, calls: 0, totalMs: 0, ...counts, programs, notGiven: [], examples: [] };
}

/** Counts one run of the program at this place. */
export function noteRun(health: Health, place: number, problem: Problem | undefined, toolUseId: string): void {
  const program = health.programs[place] as ProgramHealth;
  health.runs++;
  program.runs++;
  if (!problem) return;
  if (problem.problem !== 'rejected') program.failures++;
  if (problem.notStarted) program.notStarted++;
  noteProblem(health, problem, toolUseId);
}

function noteProblem(health: Health, { problem, output, notStarted }: Problem, toolUseId: string): void {
  health[({ crash: 'crashes', timeout: 'timeouts', rejected: 'rejected' } as const)[problem]]++;
  if (notStarted) health.notStarted++;
  if (health.examples.some((example) => example.problem === problem)) return;
  health.examples.push({ problem, toolUseId, output: output.slice(0, EXAMPLE_CHARS) });
}
