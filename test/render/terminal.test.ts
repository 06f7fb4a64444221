import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test, vi } from 'vitest';
import { contextChart, dayChart } from '../../src/render/drawings.ts';
import { loadScreens } from '../../src/render/load-screens.ts';
import { code, GAP, labelled, line, oneLine, right, table } from '../../src/render/page.ts';
import { startProgress } from '../../src/render/progress.ts';
import { renderScreen } from '../../src/render/terminal/screens.tsx';
import { ROOT } from '../support/cli.ts';
import { HOSTILE, longSession, samplePage } from './sample-page.ts';

vi.hoisted(() => {
  process.env.FORCE_COLOR = '1';
  process.env.TERM = 'xterm';
});

const rowsOf = (page, columns = 80) => renderScreen(page, columns, false).split('\n').slice(0, -1);

test('a page is plain data, and every kind of section is drawn', async () => {
  const page = JSON.parse(JSON.stringify(samplePage()));
  expect(page).toEqual(samplePage());
  await expect(renderScreen(page, 80, false)).toMatchFileSnapshot(`${ROOT}snapshots/every-section.txt`);
});

test.each([40, 60, 71, 100, 160])('every kind of section fits %i columns, and holds no control', (columns) => {
  const rows = rowsOf(samplePage(HOSTILE), columns);
  expect(rows.filter((row) => stringWidth(row) > columns || /[\p{Cc}\u202e]/u.test(row))).toEqual([]);
});

test('each tone has its ECMA-48 code, and ends with its text', () => {
  const tones = ['strong', 'dim', 'good', 'bad', 'warn', 'accent', 'selected', undefined];
  const page = tones.map((tone) => line([{ text: 'a', tone }, 'b']));
  expect(renderScreen(page, 80, true).replaceAll('\x1b', '').trim().split('\n ')).toEqual([
    '[1ma[22mb',
    '[2ma[22mb',
    '[32ma[39mb',
    '[31ma[39mb',
    '[33ma[39mb',
    '[36ma[39mb',
    '[7ma[27mb',
    'ab',
  ]);
  expect(rowsOf(page)).toEqual(tones.map(() => ' ab'));
});

test('wide characters do not break columns', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', ' ', '漢', '😀', 'e\u0301', '\x1b', '\n', '👩‍💻'),
    minLength: 1,
    maxLength: 90,
  });
  fc.assert(
    fc.property(
      fc.array(text, { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 60, max: 160 }),
      fc.constantFrom('start', 'end'),
      (texts, columns, cut) => {
        const rows = texts.map((each) => ({ cells: [code(each), '$1'] }));
        const widths = (page) => rowsOf(page, columns).map((row) => stringWidth(row));
        expect(new Set(widths([table([{ title: 'Call', cut }, right('Cost')], rows)])).size).toBe(1);
        const prose = texts.flatMap((each) => [labelled('Label', each), oneLine(line(each))]);
        expect(Math.max(...widths(prose))).toBeLessThanOrEqual(columns);
      },
    ),
  );
});

test('wrapped text keeps every word, and each row starts under the first', () => {
  const word = fc.string({ unit: fc.constant('a'), minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(
      fc.array(word, { minLength: 1, maxLength: 60, size: 'max' }),
      fc.integer({ min: 60, max: 160 }),
      (words, columns) => {
        const rows = rowsOf([labelled('Label', `${words.join(' ')} `, 6)], columns);
        expect(rows.map((row) => row.slice(9)).join(' ')).toBe(words.join(' '));
      },
    ),
  );
});

test('one line is cut, a path keeps its end, and gaps do not pile up', () => {
  const path = ['Read ', { text: `/${'a/'.repeat(500)}cart.ts`, keepEnd: true }];
  const page = [
    GAP,
    oneLine(line('word '.repeat(20))),
    GAP,
    false,
    line(''),
    GAP,
    table([{ title: '', cut: 'end' }], [{ cells: [path] }]),
    GAP,
  ];
  expect(rowsOf(page, 20)).toEqual([' word word word wor…', '', ' Read …a/a/a/cart.ts']);
});

test('a table that is printed in parts keeps every row in line', () => {
  const rows = Array.from({ length: 250 }, (_, at) => ({ cells: [String(at), 'x'], source: `a:${at}` }));
  expect(rowsOf([table([right('N'), { title: 'Call' }], rows)])).toEqual([
    '   N  Call',
    ...rows.flatMap((_, at) => [` ${String(at).padStart(3)}  x`, `   a:${at}`]),
  ]);
});

test('a mark stands under its own request, however many share a column', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 900 }), fc.nat(), (length, pick) => {
      const at = pick % length;
      const tokens = Array.from({ length }, (_, each) => (each === at ? 1000 : 0));
      const rows = rowsOf([contextChart('Context', [{ name: 'actual', tokens }], [{ at, kind: 'miss' }])]);
      expect(rows.at(-2).indexOf('M')).toBe(rows[1].indexOf('█'));
    }),
  );
});

test('charts of nothing, and of 200,000 requests, are drawn', () => {
  expect(rowsOf([dayChart('Days', []), contextChart('Context', [])]).join('\n')).toMatch(/Days[\s\S]*0 requests/);
  expect(rowsOf([longSession('Context', 200_000)]).join('\n')).toMatch(/455k[\s\S]*200,000 requests/);
});

test('progress appears only on a long run, with a bar once Ink is loaded, and is cleared', async () => {
  const written = [];
  let nowMs = 0;
  const progress = startProgress({ isTTY: true, columns: 80, write: (text) => written.push(text) }, () => nowMs);
  progress.update(1, 4);
  expect(written).toEqual([]);
  nowMs = 20_000;
  progress.update(1, 4);
  await loadScreens();
  nowMs = 30_000;
  progress.update(2, 4);
  progress.clear();
  expect(written.join('').split('\r\x1b[K')).toEqual([
    '',
    'Replaying: 25%, about 60 s left',
    ` Replaying ${'█'.repeat(15)}${'·'.repeat(15)} 50%, about 30 s left`,
    '',
  ]);
});

test('a command to copy stays on one row, however narrow the terminal', () => {
  const command = `hookreplay apply --policy drop-tools:names=${'Workflow|'.repeat(9)}Skill --yes`;
  const screen = renderScreen([line(code(`${command} 1`), 'command'), labelled('Do this', code(command))], 60, false);
  expect(screen.split('\n').map((row) => row.trim().replace(/^Do this +/, ''))).toEqual([`${command} 1`, command, '']);
});
