import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import stringWidth from 'string-width';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildReport } from '../../../src/advice/report.ts';
import { Explore } from '../../../src/features/explore/explore.tsx';
import { exploreData } from '../../../src/features/explore/explore-data.ts';
import { cli, policyFlags, ROOT, start } from '../../support/cli.ts';
import { assess } from '../../support/replay.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, Script } from '../../support/session.ts';

const POLICIES = ['haiku-shunt', 'curator-plus'];
const [DOWN, UP, RIGHT, LEFT, ENTER, ESCAPE] = ['\x1b[B', '\x1b[A', '\x1b[C', '\x1b[D', '\r', '\x1b'];

async function dataOf(paths, policies, search) {
  const assessment = await assess(paths, policies);
  return exploreData(assessment, await buildReport(assessment, { demo: true, search }));
}

const demoData = () => dataOf('transcripts', POLICIES, true);

async function explore(data) {
  const app = render(<Explore data={data} />);
  onTestFinished(app.unmount);
  const screen = () => stripVTControlCharacters(app.lastFrame()).replace(/ +$/gm, '');
  const shows = (pattern) => vi.waitFor(() => expect(screen()).toMatch(pattern), { timeout: 20_000, interval: 10 });
  const resize = (columns, rows) => {
    Object.defineProperties(app.stdout, {
      columns: { value: columns, configurable: true },
      rows: { value: rows, configurable: true },
    });
    app.stdout.emit('resize');
    return vi.waitFor(() => expect(screen().split('\n')).toHaveLength(rows - 1), { timeout: 20_000 });
  };
  await vi.waitUntil(() => app.stdin.listenerCount('readable') > 0, { timeout: 20_000 });
  await resize(80, 25);
  const press = (keys, pattern) => {
    app.stdin.write(keys);
    return shows(pattern);
  };
  return { app, screen, press, resize };
}

test('from sessions to a session to a call, and back', async () => {
  const { screen, press } = await explore(await demoData());
  await expect(`${screen()}\n`).toMatchFileSnapshot(`${ROOT}snapshots/explore-sessions.txt`);
  await press(`pjj`, /^> +\$0\.39/m);
  await press(ENTER, /Context tokens by request/);
  await press('jj', /^> +2 .* denied +Read .*pricing\.ts/m);
  await expect(`${screen()}\n`).toMatchFileSnapshot(`${ROOT}snapshots/explore-context.txt`);
  await press(RIGHT, /haiku-shunt +deny large-read/);
  await expect(`${screen()}\n`).toMatchFileSnapshot(`${ROOT}snapshots/explore-call.txt`);
  await press('h', /Context tokens by request/);
  await press(LEFT, /^> +\$0\.39/m);
  await press(UP, /^> +\$0\.50/m);
  await press(DOWN, /^> +\$0\.39/m);
});

test.each([[[]], [['haiku-shunt', 'spotify-shunt']], [['compact:window=150000']]])(
  "it opens on the report's figures and advice, given %j",
  async (given) => {
    const report = (await cli(['--demo', ...policyFlags(...given)])).stdout;
    const [actual, simulated] = [/Actual +(\S+)/, /Simulated +(\S+)/].map((pattern) => pattern.exec(report)[1]);
    const { screen } = await explore(
      await dataOf('transcripts', given.length > 0 ? given : POLICIES, given.length === 0),
    );
    expect(screen()).toContain(`Actual ${actual} · Simulated ${simulated} (`);
    expect(screen()).toContain(/Do this +(.{30})/.exec(report)[1]);
  },
);

test('a history with nothing to gain opens on no change', async () => {
  const { screen } = await explore(await dataOf(new Script().idle(3).file(), POLICIES, true));
  expect(screen()).toMatch(/Actual (\S+) · Simulated \1 \(no change\)\n Change nothing/);
});

test('a setting shows where it would have compacted', async () => {
  // Request n has a prompt of 10,000 + 20,100 (n - 1) tokens. The 9th is the first past the 167,000 at which 200k compacts.
  const script = new Script().turns(...Array(12).fill(bash('make', 'x', { tokens: 20_000 })));
  const data = await dataOf(script.file(), ['compact:window=200000'], false);
  expect((await data.loadDetail('s1')).simulated[0].targeted.compactedAt).toEqual([8]);
  const { press } = await explore(data);
  await press(ENTER, /^ +\^ +S\n.*S simulated compaction/m);
});

test('it finds sessions by title, and a cache miss in a request that made no call', async () => {
  const folder = scratch({
    'a.jsonl': new Script({ id: 'a' }).idle(30).text(),
    'b.jsonl': new Script({ id: 'b' })
      .row({ type: 'custom-title', customTitle: 'Mend the Cart' })
      .turns(bash('ls'), bash('pwd'))
      .wait(700)
      .say('Back again.')
      .turn([], { miss: true })
      .text(),
  });
  const { press } = await explore(await dataOf(folder, POLICIES, true));
  await press('m', /^> .*Mend the Cart[\s\S]*by misses/m);
  await press('/the cart\r', /1 session\n/);
  await press(ENTER, /Context tokens/);
  await press('m', /^> +3 .*Cache miss of 10\.1k tokens: a break of 12 min/m);
  await press(ENTER, /Cost +\$0\.049\. The cache had held 10,109 tokens/);
});

test('a session opens on its prompts, and a prompt on its calls', async () => {
  const script = new Script()
    .turns(bash('ls'))
    .turn()
    .say('Mend the cart')
    .turns(bash('make', 'x', { tokens: 9000 }))
    .turn();
  const { press, screen } = await explore(await dataOf(script.file(), POLICIES, true));
  await press(ENTER, /Context +Requests +Prompt\n> +1 .* 2 +Go\.\n +3 .*10\.2k +2 +Mend the cart\n\n/);
  expect(screen()).toContain('in this session');
  await press(`j${ENTER}`, /ls\n> +3 .*» Mend the cart\n.*make/);
  await press(ENTER, /It set off 2 requests/);
  await press('hjh', /Prompt\n.*Go\.\n> +3 .*Mend the cart\n\n/);
  await press('/make', /^> +3 .*make/m);
  await press(ESCAPE, /» Mend the cart\n> +3 .*make/);
  await press('hh', /Started +Session/);
});

test('? lists the keys, and any key goes back', async () => {
  const { press } = await explore(await dataOf(new Script().idle(3).file(), POLICIES, true));
  await press('?', /Change the policy[\s\S]*any key back/);
  await press('p', /Started +Session[\s\S]*\? help/);
  await press('/?', /^ \/\?/m);
});

test("its figures are the report's under every policy, also where the baseline is not the actual bill", async () => {
  const grown = (id) =>
    new Script({ id })
      .turns(...Array(30).fill(bash('make', 'x\n'.repeat(9000), { tokens: 20_000 })))
      .idle(40)
      .text();
  const assessment = await assess(
    scratch({ 'a.jsonl': grown('a'), 'b.jsonl': grown('b'), 'c.jsonl': grown('c') }),
    POLICIES,
  );
  const report = await buildReport(assessment, { search: true });
  const { sessions, policies } = await exploreData(assessment, report);
  const total = (of) => sessions.reduce((sum, session) => sum + of(session), 0);
  expect(report.baseline.costUsd).toBeLessThan(report.actual.costUsd);
  expect(total(({ baselineUsd }) => baselineUsd)).toBeCloseTo(report.baseline.costUsd, 9);
  for (const { policy, savingUsd } of [report.recommendation, ...report.policies]) {
    const at = policies.findIndex((each) => each.policy === policy);
    expect(
      total((session) => session.savingUsd[at].expected),
      policy,
    ).toBeCloseTo(savingUsd, 9);
  }
});

test('search, sort, and switching policy and reaction', async () => {
  const { press } = await explore(await demoData());
  await press('pp', /with curator-plus/);
  await press('rrrr', /reaction: page/);
  await press('jl', /Context tokens by request/);
  await press('s', /^> .*» Add a bulk[^\n]*\n.*build-25k\.log[\s\S]*by cost/m);
  await press('/seq', /^> .*seq 1 20000\n\n/m);
  await press(ESCAPE, /^> .*seq 1 20000\n +\d/m);
  await press('/zzz\r', /Nothing to show/);
});

test('it follows the size of the terminal', async () => {
  const { screen, press, resize } = await explore(await demoData());
  await press(ENTER, /Context tokens/);
  for (const [columns, rows] of [
    [160, 50],
    [60, 16],
  ]) {
    await resize(columns, rows);
    expect(
      screen()
        .split('\n')
        .filter((line) => stringWidth(line) > columns),
    ).toEqual([]);
    expect(screen()).toMatch(/q quit$/);
  }
});

test('with 5,000 sessions it draws one page, and loads a session only when asked', async () => {
  const data = await demoData();
  const sessions = Array.from({ length: 5000 }, (_, at) => ({
    ...data.sessions[0],
    sessionId: `s${at}`,
    title: null,
    costUsd: 5000 - at,
  }));
  const loadDetail = vi.fn(() => Promise.reject(new Error('the file is gone')));
  const { app, press } = await explore({ ...data, sessions, loadDetail });
  await press('G', /^> +\$1\.00 .* s4999/m);
  expect(loadDetail).not.toHaveBeenCalled();
  await press(ENTER, /the file is gone/);
  app.stdin.write('q');
  await vi.waitUntil(() => app.stdin.listenerCount('readable') === 0, { timeout: 20_000 });
});

test.each([{}, { CI: 'true' }])(
  'the built command draws, takes keys and restores the terminal with %j',
  async (env) => {
    const child = start(['explore', '--demo'], {
      env,
      node: ['--require', `${ROOT}test/support/pretend-terminal.cjs`],
    });
    onTestFinished(() => void child.kill());
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
    const shows = (text) =>
      vi.waitFor(() => expect(stripVTControlCharacters(output)).toContain(text), { timeout: 20_000 });
    await shows('q quit');
    child.stdin.write(ENTER);
    await shows('Context tokens by request');
    child.stdin.end('q');
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(output.split('\x1b[?1049l')).toHaveLength(2);
  },
);

test('a long call scrolls, and no further than its end', async () => {
  const data = await demoData();
  const loadDetail = async (id) => {
    const detail = await data.loadDetail(id);
    return {
      ...detail,
      rows: [
        {
          ...detail.rows.find(({ kind }) => kind === 'call'),
          command: Array.from({ length: 60 }, (_, at) => `echo ${at}`).join('\n'),
        },
      ],
    };
  };
  const { press, resize, screen } = await explore({ ...data, loadDetail });
  await press(ENTER, /Context tokens/);
  await press(ENTER, /with .*\n\n Call /);
  await press('jj', /with .*\n\n +echo 1\n/);
  await press('Gj', /^ curator-plus .*\n.*q quit$/m);
  await resize(80, 100);
  await vi.waitFor(() => expect(screen()).toMatch(/with .*\n\n Call /));
});
