// Savings that only the user or an experiment can judge.
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { compact, count, money } from '../../render/format.ts';
import { code, dim, labelled, oneLine, type Page, strong } from '../../render/page.ts';
import { promptText } from '../../sections/audit/prompts-page.ts';
import { idBeside } from '../../sections/audit/sessions-page.ts';
import { LABEL_WIDTH } from '../../sections/report/headline.ts';

export function habitLines({ habits, actual }: Pick<AuditReport, 'habits' | 'actual'>): Page {
  const lines = habits.flatMap(({ label, advice, savingUsd, times, example }, at) => {
    const asked = promptText(example);
    const id = actual.sessions > 1 && idBeside(asked, example.sessionId);
    const which = times > 1 ? `Dearest of ${count(times)}, ${money(example.savingUsd)}` : 'Once,';
    const told = `${which} at ${compact(example.contextTokens)}${id ? ` in ${id}` : ''}: ${asked.text}`;
    return [
      labelled(at === 0 ? 'Habits' : '', [strong(`Up to ${money(savingUsd)}`), `: ${label}. ${advice}.`], LABEL_WIDTH),
      oneLine(labelled('', dim(told), LABEL_WIDTH)),
    ];
  });
  const caution = 'Upper bounds: you may have needed that context. If so, /compact.';
  return [...lines, lines.length > 0 && labelled('', dim(caution), LABEL_WIDTH)];
}

export function thinkingLines({ thinking: { costUsd, estimated, step } }: Pick<AuditReport, 'thinking'>): Page {
  const cost = strong(`${estimated ? 'About ' : ''}${money(costUsd)}`);
  return [step !== null && labelled('Thinking', [cost, '. Try less: ', code(step, 'accent')], LABEL_WIDTH)];
}
