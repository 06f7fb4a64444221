// Savings that only the user or an experiment can judge.
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { compact, count, money } from '../../render/format.ts';
import { code, dim, labelled, oneLine, type Page, strong } from '../../render/page.ts';
import { LABEL_WIDTH } from '../report/headline.ts';
import { promptText } from './prompts-page.ts';
import { shortId } from './sessions-page.ts';

export function habitLines({ habits, actual }: Pick<AuditReport, 'habits' | 'actual'>): Page {
  const lines = habits.flatMap(({ label, advice, savingUsd, times, example }, at) => [
    labelled(at === 0 ? 'Habits' : '', [strong(`Up to ${money(savingUsd)}`), `: ${label}. ${advice}.`], LABEL_WIDTH),
    oneLine(
      labelled(
        '',
        [
          dim(times > 1 ? `Dearest of ${count(times)}, ${money(example.savingUsd)}` : 'Once,'),
          dim(
            ` at ${compact(example.contextTokens)}${actual.sessions > 1 ? ` in ${shortId(example.sessionId)}` : ''}: `,
          ),
          { ...promptText(example), tone: 'dim' },
        ],
        LABEL_WIDTH,
      ),
    ),
  ]);
  const caution = 'Upper bounds: you may have needed that context. If so, /compact.';
  return [...lines, lines.length > 0 && labelled('', dim(caution), LABEL_WIDTH)];
}

export function thinkingLines({ thinking: { costUsd, estimated, step } }: Pick<AuditReport, 'thinking'>): Page {
  const cost = strong(`${estimated ? 'About ' : ''}${money(costUsd)}`);
  return [step !== null && labelled('Thinking', [cost, '. Try less: ', code(step, 'accent')], LABEL_WIDTH)];
}
