import type { Assessment } from '../advice/assess.ts';
import type { Report } from '../advice/report.ts';
import type { AuditReport } from '../breakdown/audit-report.ts';
import { sharePage } from '../features/share/share-page.ts';
import { buildSharedReport } from '../features/share/shared-report.ts';
import type { Page } from '../render/page.ts';
import { scrubFor } from '../setup/privacy.ts';
import type { OutputFlags } from './flags.ts';

/** The page of `--html`, for `printResult`. It shows more than the command's own result, and is scrubbed as a whole. */
export async function pageToShare(
  assessment: Assessment,
  report: Report,
  flags: OutputFlags & { by?: string; top?: number },
  audit?: AuditReport,
): Promise<() => Page> {
  const safe = await scrubFor(await buildSharedReport(assessment, report, flags.top, audit), flags);
  return () => sharePage(safe, flags);
}
