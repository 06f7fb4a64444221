import type { Question } from '../record/session-view.ts';
import { carriedUsd } from '../simulator/carrying-costs.ts';
import { splitByCause } from './causes.ts';
import { type FileReads, findFileReads, findRereads, type Reread } from './files.ts';
import { type Miss, missAt } from './misses.ts';
import { countTtls, type TtlCount } from './other-ttl.ts';
import { type SessionPart, splitPrompt } from './prompt-parts.ts';
import { type SessionThinking, tallyThinking } from './thinking.ts';
import { limitsIn } from './timeline.ts';

/** What an audit needs of each session, however it is grouped. */
export interface AuditPart {
  causes: [cause: string, costUsd: number][];
  promptParts: SessionPart[];
  top: [call: number, costUsd: number][];
  misses: Miss[];
  rereads: Reread[];
  fileReads: FileReads[];
  ttls: TtlCount[];
  thinking: SessionThinking;
  refusals: number;
}

// One cached answer then serves any short list.
const MIN_TOP = 10;

export function auditQuestion(top: number): Question<AuditPart> {
  const kept = Math.max(MIN_TOP, top);
  return {
    key: `audit ${kept}`,
    answer: (view) => ({
      causes: [...splitByCause(view)],
      promptParts: splitPrompt(view),
      top: [...view.costs.calls]
        .map(([call, carried]): [number, number] => [call, carriedUsd(carried)])
        .filter(([, costUsd]) => costUsd > 0)
        .sort(([a, ofA], [b, ofB]) => ofB - ofA || a - b)
        .slice(0, kept),
      misses: view.trace.turns.flatMap((_, index) => missAt(view, index) ?? []),
      rereads: findRereads(view),
      fileReads: findFileReads(view),
      ttls: countTtls(view),
      thinking: tallyThinking(view),
      refusals: limitsIn(view).length,
    }),
  };
}
