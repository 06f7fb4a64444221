// What a run cost: the client's own total, and what that total leaves out.
import { existsSync } from 'node:fs';
import { sum } from '../base/lists.ts';
import { Warnings } from '../base/warnings.ts';
import { loadHistory } from '../history/load-history.ts';
import type { Plan } from '../record/plan.ts';
import type { SessionView } from '../record/session-view.ts';
import { isCompactionCall, kindOf, modelOf, tariffOf } from '../simulator/trace.ts';
import { findFiles } from '../transcript/find-files.ts';
import type { ClientStream } from './client-stream.ts';
import type { Ended } from './ledger.ts';
import type { Seen } from './levers.ts';

/** `folders` hold the run's transcripts. A session that the stream does not name is a hook's own. */
export async function costOfRun(
  stream: ClientStream,
  ending: string,
  folders: string[],
  plan: Plan,
): Promise<Pick<Ended, 'costUsd' | 'hooksUsd' | 'lowerBound' | 'seen'>> {
  const warnings = new Warnings();
  const history = await loadHistory(await findFiles(folders.filter(existsSync), warnings), plan, warnings, {
    jobs: 1,
    withCommands: false,
  });
  const answers = history.ask({
    key: 'run',
    answer: (view) => ({ charges: view.charges, signs: signsIn(view) }),
  });
  const isOwn = ({ sessionId }: { sessionId: string }): boolean => stream.sessionIds.has(sessionId);
  const charges = answers.flatMap((answer) => answer.charges);
  const ofHooks = stream.sessionIds.size > 0 ? charges.filter((charge) => !isOwn(charge)) : [];
  const hooksUsd = sum(ofHooks, ({ costUsd }) => costUsd);
  const loggedUsd = sum(charges, ({ costUsd }) => costUsd) - hooksUsd;
  // The total of a run that was cut off can lack a subagent's last requests, or be missing.
  const ownUsd = ending === 'completed' ? stream.totalUsd : Math.max(stream.totalUsd, loggedUsd);

  const logged: Seen = {};
  for (const { sign } of answers.flatMap(({ signs }) => signs).filter(isOwn)) logged[sign] = (logged[sign] ?? 0) + 1;
  const seen: Seen = { ...stream.seen, request: stream.responses.size };
  for (const [sign, times] of Object.entries(logged)) seen[sign] = Math.max(seen[sign] ?? 0, times);
  return {
    costUsd: ownUsd + hooksUsd,
    hooksUsd,
    lowerBound: !stream.last || ofHooks.some(({ priced }) => !priced),
    seen,
  };
}

/** What the requests show of the settings. The stream leaves out much of a subagent's work. */
function signsIn(view: SessionView): { sessionId: string; sign: string }[] {
  const { trace } = view;
  return trace.turns.flatMap((turn, at) => {
    const kind = kindOf(trace, turn);
    const signs = [
      'request',
      turn.compaction?.auto && 'compaction',
      tariffOf(trace, turn).fast && 'fast',
      turn.usage.write1h > 0 && `${kind}-cache:1h`,
      turn.usage.write5m > 0 && `${kind}-cache:5m`,
      kind === 'subagents' && !isCompactionCall(trace, turn) && `subagent-model:${modelOf(trace, turn)}`,
    ];
    return signs.flatMap((sign) => (sign ? { sessionId: view.sessionIdOf(at), sign } : []));
  });
}
