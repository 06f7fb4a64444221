// A denied tool leaves no trace of its size, so its reverse takes the sizes that `apply` kept.

import type { Before } from '../../applied/before.ts';
import { toolTokensIn } from '../../applied/tool-tokens.ts';
import { sum } from '../../base/lists.ts';
import { count, counted } from '../../render/format.ts';
import type { Edit } from '../../simulator/edit.ts';
import { isCompactionCall, kindOf, threadOf } from '../../simulator/trace.ts';
import type { Lever } from './lever.ts';

// Their definitions in Claude Code 2.1.358, for a history that recorded none.
const USUAL_CHARS = new Map([
  ['Workflow', 5745],
  ['ScheduleWakeup', 4668],
  ['ReportFindings', 2510],
  ['ListAgents', 1963],
]);
const CHARS_A_TOKEN = 3.5;

export function toolsLever(setting: string, names: string[], before: Before | null): Lever {
  const kept = before?.main.toolTokens ?? undefined;
  const usual = names.every((name) => USUAL_CHARS.has(name))
    ? { front: Math.round(sum(names, (name) => USUAL_CHARS.get(name) ?? 0) / CHARS_A_TOKEN), end: 0 }
    : undefined;
  const tokens = { main: kept ?? usual, subagents: before?.subagents.toolTokens ?? undefined };
  const origin = kept
    ? 'as your sessions before it recorded them'
    : 'their usual size, since no earlier session has it';
  return {
    setting,
    label: `Drop ${counted(names.length, 'tool')}`,
    identity: [names, tokens],
    basis: tokens.main
      ? `Compared with ${count(tokens.main.front + tokens.main.end)} tokens more in each prompt, ${origin}.`
      : 'No earlier session recorded the size of these tools.',
    unseen: 'these transcripts do not record which tools were sent',
    inForce: (requests) => `${counted(requests, 'request')} went without them`,
    notInForce: (requests) => `${counted(requests, 'request')} still sent them`,
    signs(trace, prices) {
      const tokensOf = toolTokensIn(trace, names, prices);
      return (turn) => {
        // A subagent may never have had them.
        const sent = kindOf(trace, turn) === 'main' ? tokensOf(turn) : undefined;
        return sent && sent.front === 0;
      };
    },
    ...(tokens.main && {
      reverse(trace, { prices }) {
        const tokensOf = toolTokensIn(trace, names, prices);
        return {
          before(turn): Edit[] | undefined {
            const back = tokens[kindOf(trace, turn)];
            if (!back || isCompactionCall(trace, turn) || tokensOf(turn)?.front) return undefined;
            if (!kept && threadOf(trace, turn).olderClient) return undefined;
            return [
              { kind: 'resize-standing', tokens: back.front, front: true },
              { kind: 'resize-standing', tokens: back.end, front: false },
            ];
          },
        };
      },
    }),
    actsUnseen: true,
    estimated: true,
  };
}
