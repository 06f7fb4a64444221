import type { PolicyResult } from '../../advice/policy-result.ts';
import type { Report } from '../../advice/report.ts';
import type { Tried } from '../../advice/tried.ts';
import { rangeBar } from '../../render/drawings.ts';
import { counted, sentenceList } from '../../render/format.ts';
import { code, dim, fold, heading, line, type Page, type Row, right, strong, table, toned } from '../../render/page.ts';
import { policyNotes } from '../../sections/report/policy-notes.ts';
import { effect, isSmall, partition } from './amounts.ts';
import { nothingIsJudged } from './answer.ts';

const FEW_CENTS_USD = 0.1;

/** What each setting and hook would do. Those that barely move the bill are folded away, unless the user named them. */
export function changeSections(report: Report): Page {
  const { searched, baseline } = report;
  if (nothingIsJudged(report)) return [];
  const matters = (savingUsd: number | null): boolean =>
    savingUsd === null || (Math.abs(savingUsd) >= FEW_CENTS_USD && !isSmall(savingUsd, baseline.costUsd));
  const [settings, smallSettings] = partition(
    report.settings.filter(({ status }) => status !== 'default'),
    ({ status, savingUsd }) => status === 'recommended' || matters(savingUsd),
  );
  const [policies, smallPolicies] = partition(
    report.policies.filter(({ reference }) => !(searched && reference)),
    ({ worstSavingUsd, bestSavingUsd }) => !searched || matters(worstSavingUsd) || matters(bestSavingUsd),
  );
  const title = searched ? 'Hook' : 'Change';
  return [
    heading('What each change would do', 'These are estimates, from the same work replayed with the change in place.'),
    settings.length > 0 &&
      line([
        strong('Settings'),
        ' are lines in Claude Code’s settings.json. Their savings overlap, so only the recommended ones add up.',
      ]),
    settingsTable(settings),
    fold(`${counted(smallSettings.length, 'setting')} with little effect`, [settingsTable(smallSettings)]),
    searched &&
      policies.length > 0 &&
      line([
        strong('Hooks'),
        ' are scripts that refuse large file reads or shorten output. The model then needs other steps, and those cost money too.',
      ]),
    policyTable(policies, title),
    policies.some(hasRange) &&
      line(
        'The dot is the expected effect, and the upright line is no change. The range depends on how the model reacts.',
        'small',
      ),
    fold(`${counted(smallPolicies.length, 'hook')} with little effect`, [policyTable(smallPolicies, title)]),
    !searched &&
      fold(
        'The verdicts in detail',
        policies.flatMap((policy) => policyNotes(policy, report, 0)),
      ),
  ];
}

function hasRange({ verdict, worstSavingUsd, bestSavingUsd }: PolicyResult): boolean {
  return verdict !== null && effect(worstSavingUsd ?? 0).text !== effect(bestSavingUsd ?? 0).text;
}

function settingsTable(settings: Tried[]): Page[number] {
  const rows = settings.map(
    ({ label, status, savingUsd, worstSavingUsd, objection, onTopOf, catch: drawback }): Row => {
      const chosen = status === 'recommended';
      const verdict = chosen
        ? toned('good', 'Recommended: ')
        : status === 'your-call'
          ? 'Your call: '
          : 'Not recommended: ';
      // Green is kept for the saving that can safely be had.
      const expected = savingUsd > 0 && !chosen ? effect(savingUsd).text : effect(savingUsd);
      return {
        cells: [chosen ? strong(label) : label, expected, dim(effect(worstSavingUsd).text)],
        note: [
          verdict,
          objection ?? drawback,
          onTopOf !== null && `. Counted on top of the recommended ${chosen ? 'rows above' : 'change'}.`,
        ],
      };
    },
  );
  return rows.length > 0 && table([{ title: 'Setting' }, right('Expected'), right('At worst')], rows);
}

function policyTable(policies: PolicyResult[], title: string): Page[number] {
  const ranged = policies.filter(hasRange);
  const ends = ranged.flatMap(({ worstSavingUsd, bestSavingUsd }) => [worstSavingUsd ?? 0, bestSavingUsd ?? 0]);
  const rows = policies.map((result): Row => {
    const [savingUsd, worst, best] = [result.savingUsd, result.worstSavingUsd ?? 0, result.bestSavingUsd ?? 0];
    const marks = { expected: savingUsd ?? 0, from: effect(worst).text, to: effect(best).text };
    return {
      cells: [
        code(result.policy, 'strong'),
        savingUsd === null
          ? dim(result.guard ? 'not judged' : 'unknown')
          : { ...effect(savingUsd), ...(result.reference && { tone: 'dim' }) },
        hasRange(result) ? rangeBar(worst, best, Math.min(...ends), Math.max(...ends), marks) : '',
      ],
      note: whatItDoes(result),
    };
  });
  return (
    rows.length > 0 &&
    table(
      [{ title }, right('Expected'), ...(ranged.length > 0 ? [{ title: 'From worst to best', drawingWidth: 30 }] : [])],
      rows,
    )
  );
}

function whatItDoes(result: PolicyResult): string {
  const { denials, blocksReads, leaks, replaced, blocks, addedContexts, notes, verdictReason } = result;
  const acts = [
    denials > 0 && `refuses ${counted(denials, blocksReads ? 'large read' : 'call')}`,
    leaks > 0 && `lets ${counted(leaks, denials > 0 ? 'other' : 'large read')} through`,
    replaced > 0 && `shortens ${counted(replaced, 'output')}`,
    blocks > 0 && `blocks ${counted(blocks, 'prompt or result', 'prompts or results')}`,
    addedContexts > 0 && `adds text ${counted(addedContexts, 'time')}`,
  ].filter((act) => act !== false);
  const sentences = [
    ...notes.map((note) => `${note.label}: ${note.catch}.`),
    acts.length > 0 ? `It ${sentenceList(acts)}.` : notes.length === 0 && 'It finds nothing to act on.',
    verdictReason !== null && `No verdict: ${verdictReason}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
