import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { BIN, cli, ROOT } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { bash, read, recorded, sessionOf, source } from '../support/session.ts';

const SCREENS = {
  report: ['--demo'],
  details: ['--demo', '--details'],
  verify: ['test/recordings/plugin-delegate'],
  leaks: ['leaks', '--demo'],
  audit: ['audit', '--demo'],
  'audit-details': ['audit', '--demo', '--details'],
  'audit-session': ['audit', '--demo', '--session', '6a61'],
  'audit-by-session': ['audit', '--demo', '--by', 'session', '--top', '1'],
  diff: ['diff', 'spotify-shunt', 'haiku-shunt', '--demo'],
  sweep: ['sweep', '--demo'],
  breakeven: ['breakeven', '--tokens', '4500'],
  ab: ['ab', '--control', 'transcripts', '--treatment', recorded('plugin-install')],
  starter: ['test', '--starter', '--policy', 'haiku-shunt'],
  policies: ['policies'],
};

test.each(Object.entries(SCREENS))('%s is as expected at 80 columns, and fits from 60 to 160', async (name, args) => {
  const screens = await Promise.all(
    [80, 60, 71, 100, 160].map(async (columns) => ({
      columns,
      ...(await cli(args, { env: { COLUMNS: String(columns) } })),
    })),
  );
  await expect(screens[0].stdout).toMatchFileSnapshot(`${ROOT}snapshots/${name}.txt`);
  for (const { columns, stdout } of screens) {
    // Only a command to copy may run past the edge.
    const rows = stdout.split('\n').filter((line) => !/^.{0,16} hookreplay \w/.test(line));
    expect(rows.filter((line) => stringWidth(line) > columns)).toEqual([]);
    // No figure is lost to a narrow terminal.
    expect(stdout.match(/\$\d[\d.,]*\d/g)?.sort()).toEqual(screens[0].stdout.match(/\$\d[\d.,]*\d/g)?.sort());
  }
});

test.each([60, 160])('the report at %i columns', async (columns) => {
  await expect((await cli(['--demo'], { env: { COLUMNS: String(columns) } })).stdout).toMatchFileSnapshot(
    `${ROOT}snapshots/report-${columns}.txt`,
  );
});

test.each(['report', 'audit', 'leaks', 'diff'])('%s as Markdown', async (name) => {
  await expect((await cli([...SCREENS[name], '--markdown'])).stdout).toMatchFileSnapshot(`${ROOT}snapshots/${name}.md`);
});

test('the report as JSON', async () => {
  const rounded = JSON.parse((await cli(['--demo', '--json'])).stdout, (_, value) =>
    typeof value === 'number' ? Number(value.toFixed(6)) : value,
  );
  await expect(`${JSON.stringify(rounded, null, 2)}\n`).toMatchFileSnapshot(`${ROOT}snapshots/report.json`);
});

test('the report is one screen, the same in colour, and plain under NO_COLOR', async () => {
  const [plain, coloured, refused] = await Promise.all(
    [{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(
      async (env) => (await cli(['--demo'], { env })).stdout,
    ),
  );
  expect(plain.split('\n').length).toBeLessThanOrEqual(30);
  expect(coloured).toContain('\x1b[');
  expect([stripVTControlCharacters(coloured).replace(/ +$/gm, ''), refused]).toEqual([plain, plain]);
});

const HOSTILE = '\x1b[2J\x1b]8;;x\x07\x9b1m\u202e<img src=x>|`a`[b](c)\r\n# d';

test.each([[[]], [['--markdown']], [['--json']]])('transcript text stays text with %j', async (form) => {
  const file = sessionOf(bash(`cat *.ts # ${HOSTILE}`, source(400)), read(`${HOSTILE}.ts`, 400, { offset: 1 }));
  for (const command of ['leaks', 'audit', 'calls']) {
    const { stdout } = await cli([command, file, ...(command === 'calls' ? [] : [...form, '--top', '5'])], {
      env: { COLUMNS: '160' },
    });
    expect(stdout).toContain('img src=x');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

/** The text of every script that a run loaded from dist, by V8's own record. */
async function loadedCode(args) {
  const folder = scratch();
  expect((await cli(args, { env: { NODE_V8_COVERAGE: folder } })).status).toBe(0);
  return readdirSync(folder)
    .flatMap((name) => JSON.parse(readFileSync(`${folder}/${name}`, 'utf8')).result)
    .filter(({ url }) => url.startsWith('file:') && url.includes('/dist/'))
    .map(({ url }) => readFileSync(new URL(url), 'utf8'))
    .join('');
}

test.each([
  [['--demo'], true],
  [['--demo', '--json'], false],
  [['audit', '--demo', '--markdown'], false],
  [['calls', '--demo'], false],
  [['--help'], false],
  [['--version'], false],
])('%j loads Ink: %s, and never the chart library', async (args, loads) => {
  const code = await loadedCode(args);
  expect(['ink-root', 'plot-d6a7b5'].map((name) => code.includes(name))).toEqual([loads, false]);
});

test
  .skipIf(!existsSync('/dev/full'))
  .each([[['--demo']], [['--demo', '--json']], [['calls', 'transcripts']], [['--help']]])(
  '%j on a full disk fails with one line',
  (args) => {
    const [full, home] = [openSync('/dev/full', 'w'), scratch()];
    const { status, stderr } = spawnSync(process.execPath, [BIN, ...args], {
      stdio: ['ignore', full, 'pipe'],
      env: { HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude` },
      encoding: 'utf8',
    });
    closeSync(full);
    expect([status, stderr]).toEqual([3, expect.stringMatching(/^hookreplay: Cannot write the output: ENOSPC.*\n$/)]);
  },
);
