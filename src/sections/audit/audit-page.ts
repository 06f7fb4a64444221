import type { AuditReport } from '../../breakdown/audit-report.ts';
import type { Page } from '../../render/page.ts';
import { LABEL_WIDTH } from '../report/headline.ts';
import { doThis } from '../report/report-page.ts';

export function stepLines({ recommendation }: AuditReport): Page {
  return doThis(recommendation, LABEL_WIDTH, 'Next steps');
}
