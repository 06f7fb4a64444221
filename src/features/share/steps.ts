import type { Report } from '../../advice/report.ts';
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { UPDATE_STEP } from '../../policies/client-update.ts';
import { count } from '../../render/format.ts';
import { code, heading, line, type Page, right, strong, table } from '../../render/page.ts';
import { promptText } from '../../sections/audit/prompts-page.ts';
import { dollars, effect } from './amounts.ts';
import { recommended } from './answer.ts';

// An experiment itself costs dollars.
const WORTH_TESTING_USD = 5;
const COMPACTING =
  'To compact is to replace a long conversation with a summary, so that later requests send less. Each summary means a wait, and an instruction that was given only in chat can be lost, so it belongs in CLAUDE.md.';

export function nextSteps(report: Report): Page {
  const { why, step, policy, worstSavingUsd, updateSavingUsd, extraCompactions } = report.recommendation;
  const notes = report.searched ? recommended(report) : report.policies.find((each) => each.policy === policy)?.notes;
  // `why` already gives the added summaries and their minutes.
  const catches = (notes ?? []).flatMap((each) => (/more summar/.test(each.catch) ? [] : each.catch)).join('; ');
  const worst = effect(worstSavingUsd);
  const command = (text: string): Page[number] => line(code(text), 'command');
  const yourCall = report.settings.find(
    ({ status, savingUsd }) => status === 'your-call' && savingUsd >= WORTH_TESTING_USD,
  );
  const updates = updateSavingUsd > 0;
  return [
    heading('What to do'),
    line([
      strong(why),
      policy !== null && ` At worst, it ${worst.tone === 'dim' ? 'changes nothing' : worst.text}.`,
      catches !== '' && ` The catch: ${catches}.`,
    ]),
    step.startsWith('hookreplay ') ? command(step) : policy !== null && line(`${step}.`),
    extraCompactions > 0 && line(COMPACTING, 'small'),
    updates &&
      line([
        step !== UPDATE_STEP && strong('Update Claude Code. '),
        `The latest session ran an older version. Updating saves about ${dollars(updateSavingUsd)}, which “Today” already counts.`,
      ]),
    updates && command(UPDATE_STEP),
    yourCall &&
      line([
        strong(`Your call: ${yourCall.label}.`),
        ` By itself it would save about ${dollars(yourCall.savingUsd)}, but it could change the quality of the work. This sets up an experiment to find out:`,
      ]),
    yourCall && command(yourCall.step),
  ];
}

/** What no setting can do. */
export function habitSections({ habits }: AuditReport): Page {
  if (habits.length === 0) return [];
  const rows = habits.map(({ label, advice, savingUsd, times, example }) => ({
    cells: [label.replace(/^./, (first) => first.toUpperCase()), count(times), dollars(savingUsd)],
    note: `${advice}. The dearest time, at most ${dollars(example.savingUsd)}: ${promptText(example).text}`,
  }));
  return [
    heading(
      'Habits that cost money',
      'These savings come on top of the recommendation. They are upper bounds: only whoever did the work knows whether the old conversation was still needed.',
    ),
    table([{ title: 'Habit' }, right('Times'), right('Saves at most')], rows),
  ];
}
