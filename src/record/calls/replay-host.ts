import type { Host } from '../../policy-contract/policy.ts';

/** Stands in for the live plugin's disk during one session. */
export function replayHost(): Host {
  const states = new Map<string, unknown>();
  return {
    advance<State>(key: string, timeMs: number, step: (state: State | undefined, timeMs: number) => State): State {
      const next = step(states.get(key) as State | undefined, timeMs);
      states.set(key, next);
      return next;
    },
    // Only its length matters.
    keptPath: ({ home, project, sessionId }) =>
      `${home}/.claude/projects/${project.replace(/[^A-Za-z0-9]/g, '-')}/${sessionId}/tool-results/hookreplay-0000000000000000.txt`,
  };
}
