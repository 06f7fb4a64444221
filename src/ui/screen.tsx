import { Box, renderToString, Text, type TextProps } from 'ink';
import type { ReactElement } from 'react';
import type { Tone } from '../report/page.ts';
import type { Line } from './fit.ts';

const STYLES: Record<Tone, TextProps> = {
  strong: { bold: true },
  dim: { dimColor: true },
  good: { color: 'green' },
  bad: { color: 'red' },
  warn: { color: 'yellow' },
  accent: { color: 'cyan' },
  selected: { inverse: true },
};

/** Paints rows that are already laid out. */
export function Screen({ lines, colour = true }: { lines: Line[]; colour?: boolean }): ReactElement {
  return (
    <Box flexDirection="column">
      {lines.map((line, row) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row is its position
        <Text key={row} wrap="truncate">
          {line.length === 0 ? ' ' : null}
          {line.map(({ text, tone }, at) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a span is its position
            <Text key={at} {...(tone && colour ? STYLES[tone] : {})}>
              {text}
            </Text>
          ))}
        </Text>
      ))}
    </Box>
  );
}

export function toColouredText(lines: Line[], columns: number): string {
  return `${renderToString(<Screen lines={lines} />, { columns })}\n`;
}
