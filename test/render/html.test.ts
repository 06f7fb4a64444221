import { describe, expect, test } from 'vitest';
import { bar, contextChart, dayChart, rangeBar } from '../../src/render/drawings.ts';
import { toHtml } from '../../src/render/html/to-html.ts';
import { code, right, table } from '../../src/render/page.ts';
import { CHROMIUM, clipped, withBrowser } from './browser.ts';
import { days, HOSTILE, longSession, samplePage } from './sample-page.ts';

const SHOWN = '</script></style></title><img src=x onerror=alert(1)>"\'&amp; \\x1b[2J\\u202e';

test('a page of 5,000 sessions stays far under 2 MB, and says what it leaves out', () => {
  const names = Array.from({ length: 5000 }, (_, at) => `session ${at} ${'word '.repeat(200)}`);
  const rows = names.map((name) => ({ cells: [code(name), '$1', bar(0.5)], source: name }));
  const page = toHtml(
    [
      table([{ title: 'Session', cut: 'end' }, right('Cost'), { title: '', drawingWidth: 30 }], rows),
      dayChart('Days', days(1500)),
      ...[1, 2, 3, 4, 5].map(() => longSession('Context', 50_000)),
    ],
    'Large',
  );
  expect(Buffer.byteLength(page)).toBeLessThan(1_500_000);
  expect(page).toContain('and 4,000 more rows');
});

test('a thinned curve keeps a peak that lasts one request', () => {
  const tokens = Array.from({ length: 50_000 }, (_, at) => (at === 31_337 ? 400_000 : 0));
  const [, path] = /class="curve.*? d="([^"]+)"/.exec(toHtml([contextChart('', [{ name: 'a', tokens }])], ''));
  expect(path).toMatch(/\b31337 10\b/);
  expect(path.length).toBeLessThan(5000);
});

test('a chart of nothing, of one point or of zeroes is left out', () => {
  const page = [[], [5], [0, 0]].flatMap((values) => [
    dayChart(
      'Days',
      values.map((value, at) => ({ label: `2026-07-1${at}`, value })),
    ),
    contextChart('Context', [{ name: 'a', tokens: values }], [{ at: 3, kind: 'miss' }]),
  ]);
  expect(toHtml(page, '')).not.toContain('<figure');
});

test('each day has a bar, a long empty stretch takes the room of one, and the dearest days are named', () => {
  const costs = { '2026-02-08': 7, '2026-07-10': 30, '2026-07-11': 2, '2026-07-14': 90, '2026-07-15': 11, undated: 4 };
  const bars = Object.entries(costs).map(([label, value]) => ({ label, value }));
  const page = toHtml([dayChart('', bars)], '');
  const lefts = [...page.matchAll(/<rect [^>]*x="([\d.]+)%"/g)].map(([, x]) => Math.floor(x / 12.5));
  expect(lefts).toEqual([0, 2, 3, 6, 7]);
  const words = page.slice(page.indexOf('Dearest days')).replace(/<.*?>/g, ' ').replace(/\s+/g, ' ');
  expect(words).toContain('14 Jul 2026 $90.00 10 Jul 2026 $30.00 15 Jul 2026 $11.00');
  expect(words).toContain('151 days in all. $4.00 has no date.');
});

test('a range that is expected to lose has no green, however far it reaches', () => {
  const range = rangeBar(-2, 8, -2, 8, { expected: -1, from: 'costs $2', to: 'saves $8' });
  const [, cell] = /<td(.*)<\/td>/.exec(toHtml([table([{ title: '', drawingWidth: 20 }], [{ cells: [range] }])], ''));
  expect(cell).toMatch(/<circle class="bad" cx="10%".*costs \$2.*saves \$8/);
  expect(cell).not.toContain('good');
});

describe.skipIf(!CHROMIUM)('in Chromium', () => {
  const open = withBrowser();

  test.each([
    [1280, 'light', 'rgb(255, 255, 255)'],
    [320, 'dark', 'rgb(18, 21, 27)'],
  ])('at %i px in %s, text stays text, with no error and no request', async (width, colorScheme, paper) => {
    const { tab, trouble } = await open(toHtml(samplePage(HOSTILE), HOSTILE), {
      viewport: { width, height: 800 },
      colorScheme,
    });
    const seen = await tab.evaluate(() => ({
      title: document.title,
      injected: document.querySelectorAll('script, img, [onerror], [style]').length,
      paper: getComputedStyle(document.body).backgroundColor,
      width: document.documentElement.scrollWidth,
      charts: [...document.querySelectorAll('.plot')].filter((chart) => chart.checkVisibility()).length,
    }));
    expect(seen).toEqual({ title: SHOWN, injected: 0, paper, width, charts: 2 });
    expect(await clipped(tab)).toEqual([]);
    expect(await tab.locator('td > code', { hasText: 'xargs' }).textContent()).toBe(
      `git ls-files src | xargs tail -n +1 # ${SHOWN}`,
    );
    const folded = tab.getByText('List prices only.');
    expect(await folded.isVisible()).toBe(false);
    await tab.emulateMedia({ media: 'print' });
    expect(await tab.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(255, 255, 255)');
    expect(await folded.evaluate((text) => text.checkVisibility())).toBe(true);
    expect(trouble).toEqual([]);
  });

  test("the page's policy would stop a script that got in", async () => {
    const { tab, trouble } = await open(
      toHtml([], 'kept').replace('<main>', '<script>document.title = "ran"</script><main>'),
    );
    expect([await tab.title(), trouble]).toEqual(['kept', [expect.stringContaining('Content Security Policy')]]);
  });
});
