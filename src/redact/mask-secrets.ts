import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { findLikelySecrets } from './secret-patterns.ts';

/** One plain word, so that a masked command still parses as it did. */
const MASK = 'MASKED_SECRET';

const BATCH_CHARS = 200_000;
const SEPARATOR = '\n\n';

// A comment in a transcript must not be able to switch the masking off.
const config = {
  rules: rules.filter(({ meta }) => !meta.id.endsWith('filter-comments')).map((rule) => ({ id: rule.meta.id, rule })),
} as Parameters<typeof lintSource>[0]['options']['config'];

/** Masks secrets in each text, by secretlint's recommended rules and our own patterns. */
export async function maskSecrets(texts: string[]): Promise<string[]> {
  const masked: string[] = [];
  // secretlint is slow to start on each source, so many texts share one.
  for (let next = 0; next < texts.length; ) {
    const batch: string[] = [];
    for (let chars = 0; next < texts.length && chars < BATCH_CHARS; chars += batch.at(-1)?.length ?? 0)
      batch.push(texts[next++] ?? '');
    const source = {
      content: SEPARATOR + batch.join(SEPARATOR),
      filePath: 'text.txt',
      ext: '.txt',
      contentType: 'text',
    } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    let offset = SEPARATOR.length;
    for (const text of batch) {
      const found = messages.map(({ range }): [number, number] => [
        Math.max(0, range[0] - offset),
        Math.min(text.length, range[1] - offset),
      ]);
      masked.push(maskRanges(text, [...found.filter(([start, end]) => start < end), ...findLikelySecrets(text)]));
      offset += text.length + SEPARATOR.length;
    }
  }
  return masked;
}

function maskRanges(text: string, ranges: [number, number][]): string {
  let masked = '';
  let done = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
