import type { Assessment } from '../advice/assess.ts';
import { type Comparison, compare } from '../advice/compare.ts';
import { WORTHWHILE_SHARE } from '../advice/verdict.ts';
import { sum } from '../base/lists.ts';
import { Quoter } from '../history/quote.ts';
import { HABITS, type Habit, LARGE_TOKENS } from '../policies/habits.ts';
import { builtInPart, type PolicyPart } from '../policies/parse-policy.ts';
import { scenarioQuestion } from '../record/scenario.ts';
import type { Question } from '../record/session-view.ts';
import { type Prompt, readPrompts, tallyPrompts, type Unread } from './prompts.ts';
import { savingByRequest } from './request-savings.ts';

export interface HabitCost extends Pick<Habit, 'label' | 'advice'> {
  /** Its name for `--policy`. */
  habit: string;
  /** An upper bound, on top of the recommendation and of the habit before it. */
  savingUsd: number;
  times: number;
  example: Occasion;
}

type Occasion = Prompt & { savingUsd: number };

const MOST_HABITS = 2;

/** The habits that cost most. They overlap, so each is priced on top of `recommended` and of those before it. */
export async function priceHabits(assessment: Assessment, recommended: PolicyPart[]): Promise<HabitCost[]> {
  const { history, bill } = assessment;
  const below = [...recommended];
  const found: HabitCost[] = [];
  let left = HABITS.map((habit) => ({ habit, part: builtInPart(habit.definition, {}) }));
  while (found.length < MOST_HABITS) {
    const priced = await Promise.all(
      left.map(async (each) => ({ ...each, comparison: await compare(assessment, [each.part], below) })),
    );
    const [best, ...others] = priced
      .filter(({ comparison }) => comparison.savingUsd > bill.sums.costUsd * WORTHWHILE_SHARE)
      .sort((a, b) => b.comparison.savingUsd - a.comparison.savingUsd);
    if (!best) break;
    const { habit, part, comparison } = best;
    const question = occasionsQuestion(habit, comparison);
    const answers = history.sessions.flatMap((session, at) =>
      comparison.savingIn([at]) === 0 ? [] : session.ask(question),
    );
    const dearest = answers.flatMap((answer) => answer.dearest).sort((a, b) => b.savingUsd - a.savingUsd);
    const [example] = await readPrompts(new Quoter(history.sessions), dearest.slice(0, 1));
    const { label, advice } = habit;
    const times = sum(answers, (answer) => answer.times);
    if (example) found.push({ habit: part.name, label, advice, savingUsd: comparison.savingUsd, times, example });
    below.push(part);
    left = others;
  }
  return found;
}

/** An occasion has the saving of the requests that continue from it, up to the next. */
function occasionsQuestion(
  habit: Habit,
  comparison: Comparison,
): Question<{ times: number; dearest: Unread<Occasion>[] }> {
  const { key, fleeting } = scenarioQuestion(comparison.scenario('after'));
  return {
    key: `occasions ${key}`,
    fleeting,
    answer(view) {
      const requests = savingByRequest(view, comparison);
      const occasions = habit.occasions(view.trace);
      const owners: (number | undefined)[] = [];
      const savings = new Map<number, number>();
      view.trace.turns.forEach(({ parent, prompt }, index) => {
        const acts = occasions.has(index) && (requests[parent]?.tokens ?? 0) >= LARGE_TOKENS;
        const owner = acts ? prompt : owners[parent];
        owners.push(owner);
        const savingUsd = requests[index]?.savingUsd ?? 0;
        if (owner !== undefined && view.billed[index]) savings.set(owner, (savings.get(owner) ?? 0) + savingUsd);
      });
      const { prompts } = tallyPrompts(view);
      const dearest = [...savings].sort(([, a], [, b]) => b - a).slice(0, 1);
      return {
        times: savings.size,
        dearest: dearest.map(([prompt, savingUsd]) => {
          const { costUsd: _cost, count: _count, ...asked } = prompts[prompt] as (typeof prompts)[number];
          return { ...asked, savingUsd };
        }),
      };
    },
  };
}
