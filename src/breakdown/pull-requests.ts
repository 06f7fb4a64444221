import { countBefore, pushTo } from '../base/lists.ts';
import type { SessionView } from '../record/session-view.ts';
import { kindOf, type Turn } from '../simulator/trace.ts';

/** The moment at which a session first named a pull request, with the branch and the prompt in hand then. */
interface Link extends Partial<Pick<Turn, 'branch' | 'prompt'>> {
  name: string;
  timeMs: number;
}

const NONE = 'no pull request';

/**
 * Gives each request its pull request. The work comes first, so that is the next one that its session linked. The rest
 * of the prompt that linked one, and fixes on its branch, stay with it, unless the next one came from there as well.
 */
export function pullRequestsIn(view: SessionView): (index: number) => string {
  const bySession = linksBySession(view);
  return (index) => {
    const links = bySession.get(view.sessionIdOf(index)) ?? [];
    const turn = view.trace.turns[index] as Turn;
    const passed = countBefore(links, (link) => link.timeMs < (turn.timeMs ?? -Infinity));
    const [last, next] = [links[passed - 1], links[passed]];
    const stays = (['prompt', 'branch'] as const).some(
      (field) => last && turn[field] === last[field] && (!next || next[field] !== last[field]),
    );
    return (stays ? last : next)?.name ?? NONE;
  };
}

function linksBySession(view: SessionView): Map<string, Link[]> {
  const { trace, details } = view;
  const mainTurns = new Map<string, Turn[]>();
  trace.turns.forEach((turn, index) => {
    if (kindOf(trace, turn) === 'main') pushTo(mainTurns, view.sessionIdOf(index), turn);
  });
  const links = new Map<string, Link[]>();
  for (const { sessionId, repository, number, timeMs: linkedMs } of details.pullRequests) {
    const [name, timeMs] = [`${repository}#${number}`, linkedMs ?? Infinity];
    // The client writes the same link again and again.
    if (links.get(sessionId)?.some((link) => link.name === name)) continue;
    const own = mainTurns.get(sessionId) ?? [];
    const before = countBefore(own, (turn) => (turn.timeMs ?? -Infinity) <= timeMs);
    // One command may make the branch and the pull request, and then only the next request shows that branch.
    const [last, next] = [own[before - 1], own[before]];
    const { branch, prompt } = (next && (!last || next.prompt === last.prompt) ? next : last) ?? {};
    pushTo(links, sessionId, { name, timeMs, branch, prompt });
  }
  return links;
}
