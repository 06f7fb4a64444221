import { dearestFirst, sum } from '../../base/lists.ts';
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { CAUSES } from '../../breakdown/causes.ts';

export const TOOL_RESULTS = 'tool results';
export const THINKING = 'thinking';

/** JSON keeps the short names. A screen has room for plain ones. */
const PLAIN: Record<string, string> = {
  [TOOL_RESULTS]: 'Tool results',
  [THINKING]: 'Thinking',
  [CAUSES.standing]: 'System text and tools',
  [CAUSES.prompt]: 'Your prompts',
  [CAUSES.context]: 'CLAUDE.md, skills, notes',
  [CAUSES.output]: 'Writing replies',
  [CAUSES.history]: 'Re-sending past replies',
  [CAUSES.compaction]: 'Compaction summaries',
  [CAUSES.server]: 'Web search and advisors',
  [CAUSES.side]: "Claude Code's own calls",
  [CAUSES.remainder]: 'Not explained',
};

export function plainCause(cause: string): string {
  return PLAIN[cause] ?? cause;
}

type Cause = Pick<AuditReport['causes'][number], 'cause' | 'costUsd'>;

/** The causes, dearest first, with all tools as one, and thinking apart from the rest of the replies. */
export function broadCauses({ causes, thinking }: AuditReport): Cause[] {
  const thought: Record<string, number> = {
    [CAUSES.output]: thinking.writtenUsd,
    [CAUSES.history]: thinking.carriedUsd,
  };
  const toolUsd = sum(causes, ({ isTool, costUsd }) => (isTool ? costUsd : 0));
  const named = causes
    .filter(({ isTool }) => !isTool)
    .map(({ cause, costUsd }) => ({ cause, costUsd: costUsd - (thought[cause] ?? 0) }));
  return [...named, { cause: TOOL_RESULTS, costUsd: toolUsd }, { cause: THINKING, costUsd: thinking.costUsd }]
    .filter(({ costUsd }) => costUsd > 0)
    .sort(dearestFirst);
}
