import { axis, bar, contextChart, dayChart, rangeBar, split, stripPlot } from '../../src/render/drawings.ts';
import {
  code,
  dim,
  figures,
  fold,
  GAP,
  heading,
  labelled,
  line,
  oneLine,
  right,
  strong,
  table,
  toned,
} from '../../src/render/page.ts';

export const HOSTILE = '</script></style></title><img src=x onerror=alert(1)>"\'&amp; \x1b[2J\u202e';

export function days(length) {
  return Array.from({ length }, (_, at) => ({
    label: new Date(Date.UTC(2026, 6, 10 + at)).toISOString().slice(0, 10),
    value: 4 + ((at * 37) % 23),
  })).filter((_, at) => at % 7 !== 1);
}

/** A context that grows to 455k and is compacted, against one compacted at 200k. */
export function longSession(title, requests) {
  const grown = (limit) =>
    Array.from({ length: requests }, (_, at) => 35_000 + (Math.round((at * 560_000) / requests) % (limit - 35_000)));
  const [actual, simulated] = [grown(455_000), grown(200_000)];
  const drops = (tokens, kind) => tokens.flatMap((size, at) => (size < tokens[at - 1] ? { at, kind } : []));
  const every = (step, kind) => actual.flatMap((_, at) => (at % step === step - 1 ? { at, kind } : []));
  return contextChart(
    title,
    [
      { name: 'actual', tokens: actual },
      { name: 'simulated', tokens: simulated },
    ],
    [
      ...drops(actual, 'compaction'),
      ...drops(simulated, 'simulated compaction'),
      ...every(130, 'miss'),
      ...every(90, 'denial'),
      ...every(170, 'leak'),
    ],
  );
}

/** A made-up page with every kind of section and drawing. `text` stands wherever a transcript's words could. */
export function samplePage(text = 'shop') {
  const runs = (...values) => values.map((value) => ({ value, failed: value === 9 }));
  return [
    { kind: 'title', text: 'hookreplay', detail: `24 sessions · 10 Jul – 1 Aug 2026 · ${text}` },
    GAP,
    figures([
      { label: 'Actual', amount: '$354', share: 1, note: toned('warn', 'at least: 61 subagents left no log') },
      { label: 'Simulated', amount: '$239', share: 239 / 354, tone: 'good', note: 'with the changes below' },
    ]),
    labelled('Why', '54% went on requests of over 200k tokens, and 17% on cache misses'),
    labelled(toned('accent', 'Do this'), strong('Install no hook. Compact at 200k to save about $63 (18%):')),
    labelled('', code('hookreplay apply', 'accent')),
    GAP,
    heading('Where the money went', 'at API list prices'),
    split([
      { label: 'cache read', share: 0.61, tone: 'accent' },
      { label: 'cache write', share: 0.27, tone: 'warn' },
      { label: 'output', share: 0.12, tone: 'good' },
    ]),
    dayChart('Cost by day', [...days(5), { label: 'undated', value: 2 }]),
    GAP,
    heading('What would change it'),
    table(
      [
        { title: 'Hook', cut: 'start' },
        right('Denied'),
        right('Leaked'),
        { ...right('Cleaned'), optional: true },
        right('Bill'),
        { title: 'Change' },
        { title: '', drawingWidth: 24 },
      ],
      [
        { cells: [code('haiku-shunt'), '41', '6', '–', '$357.10', toned('bad', 'costs 0.9%'), rangeBar(-3, 1, -3, 2)] },
        { cells: [code('curator'), '–', '–', '23', '$351.30', toned('good', 'saves 0.8%'), rangeBar(0.5, 2, -3, 2)] },
      ],
    ),
    oneLine(labelled('Leaks', `loop $0.61 (4) · glob $0.12 (2) · xargs $0.08 (1) · pipe $0.02 (1) · ${text}`)),
    GAP,
    table(
      [{ title: 'Setting' }, right('Saves'), right('At worst'), { title: 'The catch', wrap: true }],
      [
        { cells: ['Update Claude Code', '$52', '$49', 'none'] },
        { cells: ['Compact at 200k', '$63', '$39', '14 more summaries, and each of them loses some detail'] },
      ],
    ),
    GAP,
    heading('The dearest session', text),
    longSession(`Context of ${text}`, 400),
    GAP,
    table(
      [right('Cost'), { title: '', drawingWidth: 20 }, { title: 'Call', cut: 'end' }],
      [
        {
          cells: ['$0.62', bar(1), code(`git ls-files src | xargs tail -n +1 # ${text}`)],
          source: `${text}/a.jsonl:38`,
        },
        { cells: ['$0.11', bar(0.18), ['Read ', { ...code(`/srv/${'deep/'.repeat(14)}pricing.ts`), keepEnd: true }]] },
      ],
    ),
    GAP,
    table(
      [{ title: '' }, { title: '', drawingWidth: 100 }],
      [
        { cells: ['control', stripPlot(runs(4, 6, 6, 9), 1, 9, 'accent')] },
        { cells: ['treatment', stripPlot(runs(1, 3, 5), 1, 9, 'good')] },
        { cells: ['', axis('$1.00', '$9.00')] },
      ],
    ),
    line(dim('× a failed run; it stays in the test')),
    fold('Method', [line('List prices only.')]),
  ];
}
