import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CHROMIUM, clipped, withBrowser } from '../../render/browser.ts';
import { cli } from '../../support/cli.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, read, Script, START_MS, source } from '../../support/session.ts';

const HOSTILE = '</script><img src=x onerror=alert(1)>';
const PASSWORD = 'correcthorse';
const DAY_MS = 86_400_000;

function history() {
  const leak = bash(`for f in acme*.ts; do cat $f; done; grep -c '${HOSTILE}' a.html; login ${PASSWORD}`, source(900));
  const script = new Script({ cwd: '/srv/acme' })
    .row({ type: 'custom-title', customTitle: `acme ${HOSTILE}` })
    .turns(read('/srv/acme/acme.ts', 900), leak, bash(`cat 'src/${HOSTILE}'*.ts`, source(900)))
    .turn([], { miss: true })
    .idle(8);
  const later = new Script({ id: 's2', cwd: '/srv/acme', startMs: START_MS + 40 * DAY_MS }).turn();
  return scratch({ 'acme/s1.jsonl': script.text(), 'acme/s2.jsonl': `${later.text()}torn` });
}

/** The page, and the JSON of the same run. */
async function both(args) {
  const path = `${scratch()}/page.html`;
  const { status, stdout, stderr } = await cli([...args, '--json', '--html', path]);
  expect(status, stderr).toBe(0);
  return [readFileSync(path, 'utf8'), JSON.parse(stdout)];
}

const pageOf = async (args) => (await both(args))[0];
const headings = (page) => [...page.matchAll(/<h2>(.*?)<\/h2>/g)].map(([, text]) => text);
const words = (markup) =>
  markup
    .replace(/<\/?(span|code|b)\b.*?>/g, '')
    .replace(/<.*?>/g, ' ')
    .replace(/\s+/g, ' ');
const lead = (page) => words(/<p class="lead">(.*?)<\/p>/.exec(page)[1]);
const part = (page, heading) => page.split('<section>').find((each) => each.includes(`<h2>${heading}`));
const unfolded = (markup) => markup.replace(/<details>.*?<\/details>/gs, '');
const usd = (value) => `$${Math.abs(value).toFixed(2)}`;

test("one sentence says what it cost, what can be saved and by what, in the report's own figures", async () => {
  const [[page, { actual, baseline, recommendation }], audit] = await Promise.all([
    both(['--demo']),
    pageOf(['audit', '--demo']),
  ]);
  expect(recommendation.savingUsd).toBeGreaterThan(0.1);
  expect(lead(page)).toMatch(/^These \d+ sessions cost .* would save about .*: [^.]+\.$/);
  for (const amount of [actual.costUsd, baseline.costUsd, recommendation.savingUsd])
    expect(lead(page)).toContain(usd(amount));
  const top = words(page.slice(page.indexOf('<main>'), page.indexOf('<h2>')));
  expect(top).toContain(
    `Simulated ${usd(baseline.costUsd - recommendation.savingUsd)} About ${usd(recommendation.savingUsd)} less`,
  );
  expect(top).toContain('scripted model');
  expect(words(part(page, 'What to do'))).toContain(recommendation.step);
  expect(lead(audit)).toBe(lead(page));
});

test('a named change that loses says so at the top, and one that changes nothing claims nothing', async () => {
  const folder = scratch({ 'a.jsonl': new Script().idle(30).text() });
  const [[losing, { policies }], idle] = await Promise.all([
    both([folder, '--policy', 'cache-ttl:main=1h']),
    pageOf([folder, '--policy', 'curator']),
  ]);
  // 12,900 tokens are written, at $8 a million in place of $5.
  expect(usd(policies[0].savingUsd)).toBe('$0.04');
  expect(lead(losing)).toMatch(/cache-ttl:main=1h would add about \$0\.04/);
  expect(lead(idle)).toMatch(/curator would change nothing\.$/);
  expect(losing + idle).not.toContain('class="good"');
});

test('one short session gets no chart, and its few cents of changes are folded away', async () => {
  const page = await pageOf([scratch({ 'a.jsonl': new Script().idle(3).text() })]);
  expect(lead(page)).toMatch(/^This session cost \$0\.06, and it is too soon/);
  expect(page).not.toMatch(/<figure|Cost by day|<h2>Leaks/);
  expect(part(page, 'What each change')).toContain('haiku-shunt');
  expect(unfolded(part(page, 'What each change'))).not.toContain('<table');
});

test('a history with no price gets no amount and no verdict on any change', async () => {
  const page = await pageOf([scratch({ 'a.jsonl': new Script({ model: 'acme-1' }).idle(3).text() })]);
  expect(lead(page)).toBe('What this session cost is unknown.');
  expect(page).toContain('no price for acme-1');
  expect(page).not.toContain('What each change');
});

test.each(['report', 'audit'])('--top cuts the lists of %s, and each says what it left out', async (command) => {
  const page = await pageOf([command, history(), '--top', '1']);
  for (const heading of ['The dearest sessions', 'Leaks']) {
    expect(part(page, heading).match(/<tr><td/g)).toHaveLength(1);
    expect(words(part(page, heading))).toMatch(/and 1 more, which cost \$\d/);
  }
  expect(words(part(page, 'Leaks'))).toMatch(
    /2 leaks cost .*(in a shell loop|by a wildcard)\. It gets past haiku-shunt/,
  );
  expect(page).toContain('A line is not a JSON object');
  expect(unfolded(page)).not.toContain('A line is not a JSON object');
});

test.each(['report', 'audit'])('the page of %s names every tool that --top lists', async (command) => {
  const programs = Array.from({ length: 25 }, (_, at) => `tool${at}`);
  const script = new Script().turns(...programs.map((program) => bash(program, source(5)))).turn();
  const page = await pageOf([command, scratch({ 'a.jsonl': script.text() }), '--top', '25']);
  expect(page.match(/(?<=<code>Bash: )\w*/g).sort()).toEqual(programs.sort());
});

test('the page of an audit adds the comparison and the grouping that were asked for', async () => {
  const folder = scratch({
    'a.jsonl': new Script({ id: 'a' }).turn().text(),
    'b.jsonl': new Script({ id: 'b', startMs: START_MS + DAY_MS }).idle(2).text(),
  });
  const page = await pageOf(['audit', folder, '--until', '2026-06-02', '--last', '1d', '--compare', '--by', 'model']);
  expect(headings(page).slice(0, 3)).toEqual(['What to do', 'Against the period before', 'By model']);
});

test.each(['report', 'audit'])(
  'the page of %s outlines commands, obeys --redact, and leaves the JSON alone',
  async (command) => {
    const args = [command, history()];
    const [[plain, printed], redacted, { stdout }] = await Promise.all([
      both(args),
      pageOf([...args, '--redact', '--titles']),
      cli([...args, '--json']),
    ]);
    expect([plain.includes('for f in'), plain.includes('acme'), plain.includes(PASSWORD)]).toEqual([true, true, false]);
    expect(redacted).not.toMatch(/acme|for f in|onerror/);
    expect(printed).toEqual(JSON.parse(stdout));
  },
);

test('the page of 5,000 sessions is under 2 MB', { timeout: 180_000 }, async () => {
  const files = Array.from({ length: 5000 }, (_, at) => [
    `s${at}.jsonl`,
    new Script({ id: `s${at}`, startMs: START_MS + at * 6_000_000 }).turn().text(),
  ]);
  const page = await pageOf(['audit', scratch(Object.fromEntries(files)), '--by', 'block']);
  expect(page).toContain('5,000 sessions');
  expect(Buffer.byteLength(page)).toBeLessThan(2_000_000);
});

describe.skipIf(!CHROMIUM)('in Chromium', () => {
  const open = withBrowser();

  test('transcript text stays text, with no error and no request', async () => {
    const { tab, trouble } = await open(await pageOf([history(), '--titles']));
    expect(await tab.locator('script, img, [onerror]').count()).toBe(0);
    expect(await tab.locator('.plot').count()).toBe(2);
    expect(await tab.locator('figcaption', { hasText: HOSTILE }).count()).toBe(1);
    expect(await tab.locator('td code', { hasText: /^cat .*<\/script>/ }).count()).toBe(1);
    expect(trouble).toEqual([]);
  });

  test('nothing is clipped from 320 pixels up', async () => {
    const pages = await Promise.all([pageOf(['--demo']), pageOf(['audit', history(), '--titles', '--by', 'block'])]);
    for (const page of pages) {
      const { tab } = await open(page);
      for (const width of [320, 360, 400, 480, 561, 600, 700, 820, 1280]) {
        await tab.setViewportSize({ width, height: 800 });
        expect(await clipped(tab), `at ${width}`).toEqual([]);
      }
    }
  });
});
