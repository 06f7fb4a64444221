// Everything that `audit --by` takes. The flag, its help, the JSON and the screen all follow from this table.
// `--help` loads it, so it imports only light code.
import { dayOf, mondayOf } from '../base/days.ts';
import type { TextKind } from '../redact/private-texts.ts';
import { promptTokens } from '../session/usage.ts';
import { type Turn, threadOf } from '../simulator/trace.ts';
import { toolKey } from './causes.ts';
import { byCharge, byRequest, byResult, byTime, type Group, inKeyOrder, type RowsOf } from './groups.ts';
import { nameMark } from './name-mark.ts';
import { pullRequestsIn } from './pull-requests.ts';

export interface Grouper {
  /** One session's rows. The few whose rows are more than sums have none, and `regroup` gathers them. */
  rowsOf?: RowsOf;
  /** The heading of its first column. */
  heading: string;
  /** What its keys are, where they are the user's own text and `--redact` has to hide them. */
  keyKind?: TextKind;
  /** It is listed in this order, and whole. Without one, the dearest rows come first. */
  order?: (a: Group, b: Group) => number;
  /** It counts calls, and covers only the cost of carrying their results. */
  resultsOnly?: boolean;
  note?: string;
}

const BANDS = new Map([
  ['up to 50k', 50_000],
  ['50k to 100k', 100_000],
  ['100k to 200k', 200_000],
  ['200k to 400k', 400_000],
  ['over 400k', Number.MAX_SAFE_INTEGER],
]);
const RESULTS = {
  resultsOnly: true,
  note: 'These are the costs of carrying results, which are only part of the bill.',
};

const TABLE = {
  session: { heading: 'Session' },
  prompt: {
    heading: 'Prompt',
    note: "A prompt's cost is all that it set off, subagents included. Context is the tokens that it started from.",
  },
  skill: {
    heading: 'Skill',
    keyKind: 'skill',
    rowsOf: byRequest(
      'skill',
      ({ details }) =>
        (at) =>
          details.requests[at]?.skill ?? 'no skill',
    ),
    note: 'A request belongs to the skill that Claude Code recorded with it.',
  },
  pr: {
    heading: 'Pull request',
    keyKind: 'pr',
    rowsOf: byRequest('pull request', pullRequestsIn),
    note: "A session's requests go to the next pull request that it linked. Later ones stay with it until the branch changes.",
  },
  effort: {
    heading: 'Effort',
    rowsOf: byRequest(
      'effort',
      ({ details }) =>
        (at) =>
          details.requests[at]?.effort ?? 'not recorded',
    ),
  },
  project: {
    heading: 'Project',
    keyKind: 'project',
    rowsOf: byCharge(({ sessionId }, view) => view.projectOf(sessionId)),
  },
  branch: {
    heading: 'Branch',
    keyKind: 'branch',
    rowsOf: byRequest(
      'branch',
      ({ details }) =>
        (at) =>
          details.requests[at]?.branch || 'no branch',
    ),
  },
  source: {
    heading: 'Source',
    keyKind: 'origin',
    note: "Each step and saving is an estimate from that source's own sessions.",
  },
  day: { heading: 'Day', order: inKeyOrder, rowsOf: byTime(dayOf) },
  week: { heading: 'Week from Monday', order: inKeyOrder, rowsOf: byTime(mondayOf) },
  month: { heading: 'Month', order: inKeyOrder, rowsOf: byTime((timeMs) => dayOf(timeMs).slice(0, -3)) },
  block: {
    heading: 'Five-hour block, and its sessions',
    order: inKeyOrder,
    note: "Shares within a block are of that block. All is by list price: the weights that a subscription's limits use are not published.",
  },
  model: { heading: 'Model', rowsOf: byCharge(({ model }) => model) },
  agent: {
    heading: 'Agent',
    keyKind: 'agent',
    rowsOf: byRequest('agent', ({ trace }) => (at) => {
      const { agentId, agentType } = threadOf(trace, trace.turns[at] as Turn);
      return agentId === undefined ? 'main' : (agentType ?? 'subagent');
    }),
  },
  context: {
    heading: 'Tokens in the prompt',
    order: (a, b) => (BANDS.get(a.key) ?? Infinity) - (BANDS.get(b.key) ?? Infinity),
    rowsOf: byRequest('context', ({ trace }) => (at) => {
      const tokens = promptTokens((trace.turns[at] as Turn).usage);
      return [...BANDS].find(([, upTo]) => tokens <= upTo)?.[0] ?? '';
    }),
  },
  tool: { heading: 'Tool', ...RESULTS, rowsOf: byResult((call) => [toolKey(call)]) },
  file: { heading: 'File', keyKind: 'file', ...RESULTS, rowsOf: byResult(({ files }) => files.map(nameMark)) },
} satisfies Record<string, Grouper>;

export type Grouping = keyof typeof TABLE;
export const GROUPERS: Record<Grouping, Grouper> = TABLE;
export const GROUPINGS = Object.keys(TABLE) as Grouping[];
