// A tool that `permissions.deny` names outright is not sent to the model, so its definition leaves every prompt.
import { asList, valueAt } from '../base/fields.ts';
import { once, sum } from '../base/lists.ts';
import type { ClientSetting, KeyChange, Watch } from '../policy-contract/lifecycle.ts';
import type { Edit, ResizeStanding, Rule } from '../simulator/edit.ts';
import type { Facts } from '../simulator/facts.ts';
import { isCompactionCall, kindOf, type ThreadKind, type Trace, type Turn } from '../simulator/trace.ts';

type ToolOptions = {
  names: string;
  /** For a reverse: the sizes that come back, as `watch` shows them, joined by |. */
  restores?: string;
};

/** Large tools that ordinary coding never needs. */
const OPTIONAL_TOOLS = ['Workflow', 'ScheduleWakeup', 'ReportFindings', 'ListAgents'];
/** Among other names, it stands for the default. */
const UNUSED = '(unused)';
/** An empty list. No names at all would mean every optional tool. */
const NONE = '|';
/** Denying these also takes their listing out of the first message. */
const LISTINGS: Record<string, string> = { Skill: 'skills', Agent: 'agents' };
// Without Skill, the client puts a guide of 17,812 characters in the definition of Workflow.
const WORKFLOW_GUIDE_TOKENS = 5100;
const ABSENT = 'none';
// Sizes are estimates that vary a little between sessions, and each distinct one is simulated.
const SIZE_STEP_TOKENS = 20;

export const dropTools: ClientSetting<ToolOptions> = {
  name: 'drop-tools',
  about: 'A setting: deny tools that you never use, which takes their definitions out of every prompt.',
  options: {
    names: {
      default: '',
      sweep: OPTIONAL_TOOLS,
      about: 'Joined by |. By default the optional tools that were never called.',
    },
  },
  install: ({ names }) => ({
    kind: 'settings',
    settings: { permissions: { deny: names ? listOf(names) : OPTIONAL_TOOLS } },
  }),
  setting: {
    resolve({ names, ...rest }, { history }) {
      const list = listOf(names || UNUSED).flatMap((name) => (name === UNUSED ? unusedTools(history) : name));
      return { ...rest, names: [...new Set(list)].join('|') || NONE };
    },
    touches: ({ definedTools }, { names, restores }) =>
      restores !== undefined || listOf(names).some((name) => definedTools.some((tool) => denies(name, tool))),
    rule: (trace, { names, restores }) =>
      restores ? restoring(trace, listOf(names), listOf(restores)) : { before: dropping(trace, listOf(names)) },
    describe({ names }, { history }) {
      const list = listOf(names);
      const among = (tools: string[]): string[] => list.filter((name) => tools.some((tool) => denies(name, tool)));
      const [called, defined] = [among(history.calledTools), among(history.definedTools)];
      let unknown: string | undefined;
      if (list.length === 0) unknown = 'the history has no optional tool that it never called';
      else if (called.length > 0)
        unknown = 'the history called some of these tools, and the work without them is unknown';
      else if (history.definedTools.length === 0) unknown = 'these transcripts do not record the definitions of tools';
      return {
        title:
          list.length === 0 ? 'Keep every tool' : `Drop ${list.length} unused ${list.length === 1 ? 'tool' : 'tools'}`,
        catch:
          list.includes('Skill') && !list.includes('Workflow')
            ? 'without Skill, Workflow grows'
            : 'the model cannot call them',
        basis: `Counted only where a transcript records the definitions (${defined.length} of ${list.length} found)`,
        unknown,
      };
    },
    candidates: (history) =>
      history.definedTools.length > 0 && unusedTools(history).length > 0
        ? [{ names: unusedTools(history).join('|') }]
        : [],
  },
  lifecycle: {
    read({ values }) {
      // A rule with a pattern denies some calls, and leaves the tool in the prompt.
      const whole = asList(valueAt(values, ['permissions', 'deny'])).filter(
        (rule) => typeof rule === 'string' && /^[\w-]+(__\*)?$/.test(rule),
      );
      return whole.length > 0 ? { names: whole.join('|') } : undefined;
    },
    merge: (earlier, later) => ({
      names: [...new Set([earlier, later].flatMap(({ names }) => listOf(names || UNUSED)))].join('|'),
    }),
    keys: [{ name: 'permissions.deny', watch }],
  },
};

function listOf(names: string): string[] {
  return names
    .split('|')
    .map((name) => name.trim())
    .filter(Boolean);
}

/** A rule that names an MCP server denies all its tools. */
function denies(name: string, tool: string): boolean {
  return tool === name || tool.startsWith(`${name.replace(/__\*$/, '')}__`);
}

/** A history that records no definitions is taken to have had them all. */
function unusedTools({ definedTools, calledTools }: Facts): string[] {
  const had = (tool: string): boolean => definedTools.length === 0 || definedTools.includes(tool);
  return OPTIONAL_TOOLS.filter((tool) => had(tool) && !calledTools.includes(tool));
}

/** A denied tool leaves no trace of its size, so a request that sends the tools shows it: `main 4280 0`. */
function watch({ to }: KeyChange): Watch<ToolOptions> {
  const names = asList(to).map(String);
  return {
    label: `Drop ${names.length} ${names.length === 1 ? 'tool' : 'tools'}`,
    shows({ trace }) {
      const dropped = dropping(trace, names);
      return (turn) => {
        if (turn.standing < 0) return undefined;
        const kind = kindOf(trace, turn);
        const [front, end] = dropped(turn).map(
          ({ tokens }) => Math.round(-tokens / SIZE_STEP_TOKENS) * SIZE_STEP_TOKENS,
        );
        return front === 0 && kind === 'main' ? ABSENT : `${kind} ${front} ${end}`;
      };
    },
    // A subagent may never have had them.
    follows: (value) => (value.startsWith('subagents') ? undefined : value === ABSENT),
    inForce: ['request', 'went without them'],
    against: ['request', 'still sent them'],
    unseen: 'these transcripts do not record which tools were sent',
    actsUnseen: true,
    describe: (value) =>
      value === ABSENT ? 'not sent' : `${sum(sizesIn(value), Number).toLocaleString('en-US')} tokens in each prompt`,
    reverse(value, { before }) {
      const [usual] = Object.keys(before)
        .filter((each) => each.startsWith('subagents'))
        .sort((a, b) => (before[b] ?? 0) - (before[a] ?? 0));
      return { names: names.join('|'), restores: `${value}|${usual ?? ''}` };
    },
  };
}

function sizesIn(value: string): number[] {
  return value.split(' ').slice(1).map(Number);
}

function restoring(trace: Trace, names: string[], restores: string[]): Rule {
  const dropped = dropping(trace, names);
  const editsFor = (kind: ThreadKind): Edit[] =>
    sizesIn(restores.find((value) => value.startsWith(kind)) ?? '').map((tokens, at) => ({
      kind: 'resize-standing',
      tokens,
      front: at === 0,
    }));
  const edits = { main: editsFor('main'), subagents: editsFor('subagents') };
  return {
    before: (turn) =>
      isCompactionCall(trace, turn) || dropped(turn)[0]?.tokens ? undefined : edits[kindOf(trace, turn)],
  };
}

/** What denying the tools takes out of each request: at its front, and at its end. */
function dropping(trace: Trace, names: string[]): (turn: Turn) => ResizeStanding[] {
  const edits = new Map<string, ResizeStanding[]>();
  return (turn) => once(edits, `${turn.standing} ${turn.root}`, () => editsOf(trace, turn, names));
}

function editsOf({ standings, parts, turns }: Trace, turn: Turn, names: string[]): ResizeStanding[] {
  const tools = (standings[turn.standing] ?? []).flatMap(({ part, tokens }) =>
    parts[part]?.kind === 'tool' ? { name: parts[part].name, tokens } : [],
  );
  const dropped = tools.filter((tool) => names.some((name) => denies(name, tool.name)));
  const has = (list: typeof tools, name: string): boolean => list.some((tool) => tool.name === name);
  const grows = has(dropped, 'Skill') && has(tools, 'Workflow') && !has(dropped, 'Workflow');
  const listings = dropped.map(({ name }) => LISTINGS[name]);
  const listed = (turns[turn.root] as Turn).added.filter(
    ({ cause, item }) => cause === 'context' && item >= 0 && listings.includes(parts[item]?.kind),
  );
  return [
    {
      kind: 'resize-standing',
      tokens: (grows ? WORKFLOW_GUIDE_TOKENS : 0) - sum(dropped, ({ tokens }) => tokens),
      front: true,
    },
    { kind: 'resize-standing', tokens: -sum(listed, ({ tokens }) => tokens), front: false },
  ];
}
