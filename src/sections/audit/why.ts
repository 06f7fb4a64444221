import { sum } from '../../base/lists.ts';
import { lastName } from '../../base/short-names.ts';
import type { AuditReport } from '../../breakdown/audit-report.ts';
import type { CommonFile } from '../../breakdown/files.ts';
import type { PartCost } from '../../breakdown/prompt-parts.ts';
import { compact, count, counted, money, percent, shareOf } from '../../render/format.ts';
import { code, type Text, toSpans } from '../../render/page.ts';
import { whyLine } from '../report/headline.ts';

interface Driver {
  text: Text;
  costUsd: number;
}

const NOTABLE_SHARE = 0.05;
const NOTABLE_GROWTH = 1.5;
// Below this, nobody would expect a compaction.
const LARGE_TOKENS = 150_000;
const FILES_NAMED = 2;
const MAX_FILE_CHARS = 24;

/** Two or three sentences on what drove the bill. The first is the report's own. */
export function whySentences(audit: AuditReport): Text[] {
  const [largest] = [dearestSession(audit), commonFiles(audit), unusedParts(audit)]
    .filter((driver) => driver !== undefined)
    .filter(({ costUsd }) => costUsd > audit.totalUsd * NOTABLE_SHARE)
    .sort((a, b) => b.costUsd - a.costUsd);
  const reported = whyLine(audit.actual).flatMap((each) => (each && each.kind === 'text' ? [each.text] : []));
  return [...reported, modelMix(audit), largest?.text].flatMap((text) => (text ? [[...toSpans(text), '.']] : []));
}

function modelMix({ models, totalUsd }: AuditReport): Text | undefined {
  const [first, second] = models.filter(({ costUsd }) => costUsd > 0);
  if (!first) return undefined;
  if (!second) return ['All of it ran on ', code(first.model)];
  const share = (costUsd: number): string => percent(shareOf(costUsd, totalUsd));
  const rates = models.map(({ outputRate }) => outputRate).filter((rate) => rate > 0);
  const isDearest = first.outputRate === Math.max(...rates) && first.outputRate > Math.min(...rates);
  const rest =
    isDearest && first.costUsd > totalUsd / 2
      ? [', the dearest model used']
      : [`, and ${share(second.costUsd)} on `, code(second.model)];
  return [`${share(first.costUsd)} ran on `, code(first.model), ...rest];
}

function dearestSession({ dearestSessions: [session], actual }: AuditReport): Driver | undefined {
  if (!session || session.peakTokens <= session.firstTokens * NOTABLE_GROWTH) return undefined;
  const { costUsd, firstTokens, peakTokens, compactions } = session;
  const subject = actual.sessions === 1 ? 'Its context' : `The dearest session (${money(costUsd)})`;
  const uncompacted = peakTokens >= LARGE_TOKENS ? ' without a compaction' : '';
  const compacted = compactions === 0 ? uncompacted : ` with ${counted(compactions, 'compaction')}`;
  return {
    costUsd,
    text: `${subject} grew from ${compact(firstTokens)} to ${compact(peakTokens)} tokens${compacted}`,
  };
}

/** The two dearest of the files that are read in session after session. */
export function dearestFiles({ commonFiles: all }: AuditReport): { files: CommonFile[]; costUsd: number } {
  const files = all.slice(0, FILES_NAMED);
  return { files, costUsd: sum(files, ({ costUsd }) => costUsd) };
}

export function fileNames(files: CommonFile[]): Exclude<Text, string | { text: string }> {
  return files.flatMap(({ path }, at) => {
    const name = [...lastName(path)];
    return [
      at > 0 && ' and ',
      code(name.length > MAX_FILE_CHARS ? `…${name.slice(-MAX_FILE_CHARS).join('')}` : name.join('')),
    ];
  });
}

function commonFiles(audit: AuditReport): Driver | undefined {
  const { files, costUsd } = dearestFiles(audit);
  if (files.length === 0) return undefined;
  const sessions = files.map((file) => count(file.sessions)).join(' and ');
  return {
    costUsd,
    text: [
      `${percent(shareOf(costUsd, audit.totalUsd))} went on `,
      ...fileNames(files),
      `, read in ${sessions} sessions`,
    ],
  };
}

export function unusedUsd(parts: PartCost[]): number {
  return sum(parts, ({ unused, costUsd }) => (unused ? costUsd : 0));
}

function unusedParts({ promptParts, totalUsd }: AuditReport): Driver {
  const costUsd = unusedUsd(promptParts);
  return { costUsd, text: `${percent(shareOf(costUsd, totalUsd))} went on describing tools that were never used` };
}
