import { PLAIN_INTEGER, withoutPaint } from '../policy-contract/output-lines.ts';

/**
 * Drops paint, and folds exact repeats and runs of integers. It never grows the text, and all else can be rebuilt from
 * what it leaves, line ends included.
 */
export function cleanOutput(text: string): string {
  const lines = withoutPaint(text).split('\n');
  const cleaned: string[] = [];
  for (let start = 0; start < lines.length; ) {
    const { count, folded } = runAt(lines, start);
    const run = count > 1 ? lines.slice(start, start + count).join('\n') : folded;
    cleaned.push(count > 1 && Buffer.byteLength(folded) < Buffer.byteLength(run) ? folded : run);
    start += count;
  }
  return cleaned.join('\n');
}

function runAt(lines: string[], start: number): { count: number; folded: string } {
  const line = lines[start] as string;
  const [body, end] = line.endsWith('\r') ? [line.slice(0, -1), '\r'] : [line, ''];
  let count = 1;
  while (lines[start + count] === line) count++;
  if (count > 1) return { count, folded: `${body} [×${count}]${end}` };
  if (!PLAIN_INTEGER.test(body)) return { count, folded: line };
  const first = Number(body);
  while (lines[start + count] === `${first + count}${end}` && PLAIN_INTEGER.test(`${first + count}`)) count++;
  return { count, folded: count > 1 ? `[${count} sequential integers ${first}..${first + count - 1}]${end}` : line };
}
