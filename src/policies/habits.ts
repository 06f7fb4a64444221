// Habits: what the user could have typed to leave an old context behind. Each takes that context to be unneeded, so its
// saving is an upper bound, and none is ever recommended.
import { HOUR_MS } from '../base/days.ts';
import { pushTo } from '../base/lists.ts';
import { definePolicy, type PolicyDefinition } from '../policy-contract/define-policy.ts';
import type { Edit, Rule } from '../simulator/edit.ts';
import { firstPromptTokens } from '../simulator/prompt-cache.ts';
import { kindOf, type Trace, type Turn } from '../simulator/trace.ts';
import { COST_OPTIONS, type CostOptions, costsOf, resolveCosts } from './compaction-costs.ts';

export interface Habit {
  definition: PolicyDefinition;
  /** What cost money, in a few words. */
  label: string;
  /** What to type instead. */
  advice: string;
  /** The first turns of the prompts at which it could be taken up, whatever the size of their contexts. */
  occasions(trace: Trace): Set<number>;
}

type HabitOptions = CostOptions & { minTokens: number };

export const LARGE_TOKENS = 100_000;
const MAX_CHORE_REQUESTS = 15;

/** The turns of each prompt that came into a main conversation at rest, by the index of the first. */
function laterPrompts(trace: Trace): Map<number, Turn[]> {
  const firsts = new Map<number, number>();
  const prompts = new Map<number, Turn[]>();
  trace.turns.forEach((turn, index) => {
    if (!firsts.has(turn.prompt)) firsts.set(turn.prompt, index);
    pushTo(prompts, firsts.get(turn.prompt) as number, turn);
  });
  const atRest = (turn: Turn): boolean =>
    turn.prompt >= 0 &&
    turn.parent >= 0 &&
    !turn.compaction &&
    kindOf(trace, turn) === 'main' &&
    !turn.added.some(({ cause }) => cause === 'result');
  return new Map([...prompts].filter(([index]) => atRest(trace.turns[index] as Turn)));
}

function promptsWhere(trace: Trace, holds: (turns: Turn[], first: Turn) => boolean): Set<number> {
  const found = [...laterPrompts(trace)].filter(([, turns]) => holds(turns, turns[0] as Turn));
  return new Set(found.map(([index]) => index));
}

function followsBreak(first: Turn): boolean {
  return (first.gapMs ?? 0) > HOUR_MS;
}

function isChore(turns: Turn[]): boolean {
  return (
    turns.length <= MAX_CHORE_REQUESTS && turns.some(({ commits }) => commits) && !turns.some(({ edits }) => edits)
  );
}

/** A branch that is made only to commit work already done starts nothing new. */
function onNewBranch(trace: Trace): Set<number> {
  const met = new Set<string>();
  const moves = new Set<Turn>();
  for (const turn of trace.turns) {
    if (turn.branch === undefined || kindOf(trace, turn) !== 'main') continue;
    if (met.has(`${turn.root}`) && !met.has(`${turn.root} ${turn.branch}`)) moves.add(turn);
    met.add(`${turn.root}`).add(`${turn.root} ${turn.branch}`);
  }
  return promptsWhere(trace, (turns) => {
    const decisive = turns.find((turn) => moves.has(turn) || turn.edits || turn.commits);
    return decisive !== undefined && moves.has(decisive) && !isChore(turns);
  });
}

function clearing(_trace: Trace, occasions: Set<number>, options: HabitOptions): Rule {
  const clear: Edit[] = [{ kind: 'clear' }];
  // By turn, once its conversation has been cleared.
  const since: (Edit[] | undefined)[] = [];
  return {
    before(turn, index, context) {
      const clears = occasions.has(index) && (context?.tokens ?? 0) >= options.minTokens;
      since[index] = since[turn.parent] ?? (clears ? [] : undefined);
      // A window that filled in the recording now fills later, if at all.
      if (since[index] && turn.compaction?.auto) {
        const atTokens = turn.compaction.uncompactedTokens;
        since[index] = [{ kind: 'compact', ...costsOf(options), atTokens, replaces: false, early: false }];
      }
      return clears ? clear : since[index];
    },
  };
}

/** A chore's requests go without the conversation, which then goes on as it did. */
function settingAside(trace: Trace, occasions: Set<number>, { minTokens }: HabitOptions): Rule {
  const chores = new Set([...occasions].map((index) => trace.turns[index]?.prompt));
  const stillWarmAfter = new Set(
    trace.turns.flatMap(({ parent, prompt, miss }) => {
      const before = trace.turns[parent]?.prompt;
      return before !== prompt && miss === null ? [before] : [];
    }),
  );
  const without: (Edit[] | undefined)[] = [];
  return {
    before(turn, index, context) {
      if (!chores.has(turn.prompt) || turn.compaction || kindOf(trace, turn) !== 'main') return undefined;
      without[index] = without[turn.parent];
      if (!without[index] && occasions.has(index) && context && context.tokens >= minTokens)
        without[index] = [
          { kind: 'resize-standing', tokens: firstPromptTokens(trace, turn) - context.tokens, front: false },
        ];
      // Then the next prompt would have paid for this miss.
      return turn.miss && stillWarmAfter.has(turn.prompt) ? undefined : without[index];
    },
  };
}

function defineHabit(
  name: string,
  title: string,
  habit: Omit<Habit, 'definition'>,
  rule: (trace: Trace, occasions: Set<number>, options: HabitOptions) => Rule,
): Habit {
  const definition = definePolicy<HabitOptions>({
    name,
    about: `A habit, against ${habit.label}. Its saving is an upper bound.`,
    options: { minTokens: { default: LARGE_TOKENS, about: 'Only a context of at least this size' }, ...COST_OPTIONS },
    traits: () => ({ reference: true }),
    install: () => ({ kind: 'none', why: 'it is a habit', elsewhere: title }),
    setting: {
      resolve: resolveCosts,
      touches: ({ peakTokens }, { minTokens }) => peakTokens >= minTokens,
      rule: (trace, options) => rule(trace, habit.occasions(trace), options),
      describe: () => ({ title, catch: 'an upper bound: the old context may have been needed' }),
      advisable: () => false,
    },
  });
  return { ...habit, definition };
}

export const HABITS: Habit[] = [
  defineHabit(
    'clear-after-break',
    'Type /clear after a break',
    {
      label: 'a large context kept after a break',
      advice: 'Type /clear',
      occasions: (trace) => promptsWhere(trace, (_, first) => followsBreak(first)),
    },
    clearing,
  ),
  defineHabit(
    'clear-on-branch',
    'Type /clear before a new branch',
    {
      label: 'a new branch in an old context',
      advice: 'Type /clear first',
      occasions: onNewBranch,
    },
    clearing,
  ),
  defineHabit(
    'chores-apart',
    'Ask for commits in a new session',
    {
      label: 'commits at a large context',
      advice: 'Ask in a new session',
      // One that follows a break is the other habit's.
      occasions: (trace) => promptsWhere(trace, (turns, first) => isChore(turns) && !followsBreak(first)),
    },
    settingAside,
  ),
];
