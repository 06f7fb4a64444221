import { expect, test } from 'vitest';
import { contextChart, dayChart, split } from '../../src/render/drawings.ts';
import { toMarkdown } from '../../src/render/markdown.ts';
import { code, figures, labelled, line, strong, table } from '../../src/render/page.ts';

test('Markdown escapes what would end a cell, open a tag or make a link', () => {
  const rows = ['a \\| b', '`x` <b>[c](http://d) @e', 'plain *text*'].map((text) => ({ cells: [code(text)] }));
  expect(
    toMarkdown([table([{ title: 'Call' }], rows)])
      .split('\n')
      .slice(2, 5),
  ).toEqual(['| a \\\\\\| b |', '| \\`x\\` &lt;b&gt;\\[c\\](http\\://d) &#64;e |', '| `plain *text*` |']);
});

test('an empty label or an empty bold text leaves no marks', () => {
  expect(toMarkdown([labelled('', code('hookreplay apply')), line([strong(''), 'a'])])).toBe(
    '`hookreplay apply`\n\na\n',
  );
});

test('a paragraph does not become a list, a rule or code', () => {
  const texts = ['- a', '1. a', '---', '     a', '1.5% less', '+3'];
  expect(texts.map((text) => toMarkdown([line(text)]).trimEnd())).toEqual([
    '\\- a',
    '1\\. a',
    '\\---',
    'a',
    '1.5% less',
    '+3',
  ]);
});

test('figures and charts keep their numbers', () => {
  const page = [
    figures([{ label: 'Actual', amount: '3', share: 1, note: 'at least' }]),
    split([{ label: 'output', share: 0.25, tone: 'good' }]),
    dayChart('By day', [{ label: '2026-07-10', value: 1200 }]),
    contextChart('Context', [{ name: 'actual', tokens: [35_000, 455_000, 900] }], [{ at: 2, kind: 'compaction' }]),
  ];
  expect(toMarkdown(page).trimEnd().split('\n\n')).toEqual([
    '**Actual**: 3 · at least',
    'output 25%',
    '| By day |  |\n| --- | --: |\n| 2026-07-10 | \\$1,200.00 |',
    'Context: 3 requests · actual starts at 35.0k tokens and peaks at 455k · 1 compaction',
  ]);
});
