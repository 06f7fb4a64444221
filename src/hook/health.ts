import type { HookHealth } from '../policy/policy.ts';

const EXAMPLE_CHARS = 2000;

export function noHealth(): HookHealth {
  return { runs: 0, calls: 0, totalMs: 0, crashes: 0, timeouts: 0, rejected: 0, stops: 0, examples: [] };
}

export function noteProblem(health: HookHealth, example: HookHealth['examples'][number]): void {
  health[({ crash: 'crashes', timeout: 'timeouts', rejected: 'rejected' } as const)[example.problem]]++;
  if (health.examples.some(({ problem }) => problem === example.problem)) return;
  health.examples.push({ ...example, output: example.output.slice(0, EXAMPLE_CHARS) });
}
