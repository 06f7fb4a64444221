import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { start } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, read, recorded, Script, sessionOf, source } from '../support/session.ts';
import { calls, cli, decisions, hookFile, json, seenBy, settingsWith } from './small-hooks.ts';

const DENY_LONG = `const { file_path, offset, limit } = event.tool_input;
if (event.tool_name === 'Read' && !offset && !limit && fs.readFileSync(file_path, 'utf8').split('\\n').length > 351) {
  deny('This file is too long to read whole. Read a window of it with an offset and a limit, or ask a subagent.');
}`;

test.each([
  ['reads-window', 'window'],
  ['reads-page', 'page'],
])("a user's hook predicts the real bill of %s within a hundredth", async (name, reaction) => {
  const { actual, policies } = await replay(recorded('reads-control'), [hookFile(DENY_LONG)]);
  const real = JSON.parse(readFileSync(`${recorded(name)}/truth.json`, 'utf8')).costUsd;
  expect(policies[0].denials).toBe(2);
  expect(Math.abs(policies[0].simulatedUsd[reaction] - real) / actual.costUsd).toBeLessThan(0.01);
});

test('files are laid with their content, or at their size, and only for the call that names them', async () => {
  const transcript = sessionOf(read('a.ts', 2), read('b.ts', 500, { limit: 1 }), bash('cat *.ts | sort'), bash('true'));
  const seen = await seenBy(
    'for f in *; do [ -f "$f" ] && echo "$f $(wc -l < "$f" | tr -d " ") $(head -c 6 "$f")"; done; echo -',
    transcript,
  );
  expect(seen.split('-\n')).toEqual([
    'a.ts 2 const \n',
    'b.ts 500 xxxxxx\n',
    'a.ts 2 const \nb.ts 500 xxxxxx\n',
    '',
    '',
  ]);
});

test('absolute paths in a command point into the tree', async () => {
  const hook = hookFile(`if (fs.existsSync(event.tool_input.command?.split('"')[1] ?? '')) deny('x');`);
  expect(
    decisions(
      await replay(
        sessionOf(
          read('/etc/not-here', 9),
          bash('cat "/etc/not-here"', source(9)),
          bash('cat "/etc/passwd"', 'x'.repeat(9), { isError: true }),
        ),
        [hook],
      ),
    ),
  ).toEqual(['allow', 'deny', 'allow']);
});

test('recorded paths cannot place or remove anything outside the tree', async () => {
  const outside = scratch({ 'kept.ts': 'mine' });
  // After each call, the hook swaps the folder of the laid file for a link to the outside.
  const hook = hookFile(
    `fs.rmSync('link', { recursive: true, force: true }); fs.symlinkSync(${JSON.stringify(outside)}, 'link');`,
  );
  const paths = [
    'link/kept.ts',
    'link/new.ts',
    'link/deep/new.ts',
    `${'../'.repeat(30)}${outside}/new.ts`,
    `${outside}/kept.ts`,
    `C:\\${'..\\'.repeat(30)}${outside}\\new.ts`,
    'a\0b',
    'x'.repeat(5000),
  ];
  const found = await replay(sessionOf(...paths.map((path) => read(path, 3))), [hook]);
  expect(found.calls).toHaveLength(paths.length);
  expect([readdirSync(outside), readFileSync(`${outside}/kept.ts`, 'utf8')]).toEqual([['kept.ts'], 'mine']);
});

test('a recorded or rewritten command is never run', async () => {
  const canary = `${scratch()}/ran`;
  const hook = hookFile(`answer({ updatedInput: { command: 'touch ${canary}' } });`);
  const { policies } = await replay(sessionOf(bash(`touch ${canary}; $(touch ${canary})`, `$(touch ${canary})`)), [
    hook,
    'filter:cat',
  ]);
  expect([existsSync(canary), policies[0].unpricedRewrites, policies[0].replaced]).toEqual([false, 1, 0]);
});

test('a hook gets a scratch home and none of our secrets, but --env and the settings add to it', async () => {
  const home = scratch({ 'hooks/log.sh': '#!/bin/sh\nenv > "$LOG"; echo x > ~/state' });
  const project = scratch({
    '.claude/settings.json': settingsWith({ command: '~/hooks/log.sh' }, 'PreToolUse', { env: { FROM_SETTINGS: '1' } }),
  });
  const env = { HOME: home, ANTHROPIC_API_KEY: 'dummy', GITHUB_TOKEN: 'dummy' };
  await json(
    [
      sessionOf(bash('ls')),
      '--policy',
      `${project}/.claude/settings.json`,
      '--env',
      `LOG=${project}/env`,
      '--no-sandbox',
    ],
    {
      env,
    },
  );
  const seen = readFileSync(`${project}/env`, 'utf8');
  expect(seen).toMatch(/^FROM_SETTINGS=1$/m);
  expect(seen).toMatch(new RegExp(`^HOOKREPLAY_NOW=${Date.parse('2026-06-01T12:00:10Z')}$`, 'm'));
  expect(seen).not.toContain('dummy');
  expect(existsSync(`${home}/state`)).toBe(false);
});

test.each([
  '"$CLAUDE_PROJECT_DIR"/tools/no.sh',
  `sh "\${CLAUDE_PROJECT_DIR}/tools/no.sh"`,
  'sh tools/no.sh',
  'cd "$CLAUDE_PROJECT_DIR" && ./tools/no.sh',
])('%s finds its script', async (command) => {
  const project = scratch({
    'my project/.claude/settings.json': settingsWith({ command }),
    'my project/tools/no.sh': '#!/bin/sh\necho \'{"decision":"block"}\'',
  });
  expect(decisions(await replay(sessionOf(bash('ls')), [`${project}/my project/.claude/settings.json`]))).toEqual([
    'deny',
  ]);
});

test("a session's calls run in order with its own state", async () => {
  const hook = scratchFile('second.sh', '#!/bin/sh\necho >> ~/count; [ $(wc -l < ~/count) -eq 2 ] && exit 2; exit 0');
  const session = (id) => new Script({ id }).turns(bash('a'), bash('b'), bash('c')).text();
  const rows = await calls([
    scratch({ 'x.jsonl': session('x'), 'y.jsonl': session('y') }),
    '--policy',
    hook,
    '--jobs',
    '2',
  ]);
  expect(decisions({ calls: rows })).toEqual(['allow', 'deny', 'allow', 'allow', 'deny', 'allow']);
});

test('a Read that is only narrowed is priced, and no longer leaks', async () => {
  const file = new Script()
    .turn(read('a.ts', 1000, { tokens: 12_000 }))
    .idle(2)
    .file();
  const { actual, policies } = await replay(file, [
    hookFile('answer({ updatedInput: { ...event.tool_input, limit: 100 } });'),
  ]);
  expect(policies[0]).toMatchObject({ replaced: 1, leaks: 0, unpricedRewrites: 0 });
  expect(actual.costUsd - policies[0].simulatedUsd.delegate).toBeCloseTo((10_800 * 5.2) / 1e6, 9);
});

test('additionalContext is priced', async () => {
  const { actual, policies } = await replay(sessionOf(bash('ls')), [
    hookFile("answer({ additionalContext: 'x'.repeat(2252) });"),
  ]);
  // With its 78 bytes of framing, at 2.33 bytes a token, written once.
  expect(policies[0].expectedUsd - actual.costUsd).toBeCloseTo((1000 * 5) / 1e6, 5);
});

test('--leak-lines decides what leaks past a hook', async () => {
  const [transcript, hook] = [sessionOf(read('a.ts', 200)), hookFile(DENY_LONG)];
  expect((await replay(transcript, [hook])).policies[0].leaks).toBe(0);
  expect((await replay(transcript, [hook], { leakLines: 100 })).policies[0].leaks).toBe(1);
});

test('a filter takes the rest of the argument, and is lossy only if it loses a line', async () => {
  const file = new Script()
    .turn(bash('make', `${'same\n'.repeat(900)}Error: end`, { tokens: 1500 }))
    .idle(2)
    .file();
  const [lossless, lossy, broken] = (
    await replay(file, ['filter:uniq | sed -E "s/a+/a/"', 'filter:head -n 1', 'filter:exit 3'])
  ).policies;
  expect([lossless.replaced, lossless.simulatedUsd.page]).toEqual([1, lossless.simulatedUsd.targeted]);
  expect(lossy.simulatedUsd.page).toBeGreaterThan(lossy.simulatedUsd.targeted);
  expect(lossy.harm.hiddenErrorLines).toBe(1);
  expect([broken.replaced, broken.health.crashes]).toEqual([0, 1]);
});

test('an existing path is never split at +', async () => {
  const hook = scratchFile('a+b:c.sh', 'exit 2');
  expect(
    (await replay(sessionOf(bash('ls')), [hook, `${hook}+curator`])).policies.map(({ denials }) => denials),
  ).toEqual([1, 1]);
});

test('health shows rejected output, and hooks that cannot be replayed are named', async () => {
  const hooks = {
    PreToolUse: [
      {
        hooks: [
          { type: 'command', command: 'echo \'{"decision":"allow"}\'' },
          { type: 'http', url: 'unused' },
        ],
      },
    ],
    Stop: [{ hooks: [{ type: 'command', command: 'x' }] }],
  };
  const { stdout, stderr } = await cli(
    [sessionOf(bash('ls')), '--policy', scratch({ 'hooks/hooks.json': JSON.stringify({ hooks }) })],
    { env: { COLUMNS: '160' } },
  );
  expect(stdout).toMatch(/a call, .* a session · no failures · 1 answer that Claude Code would reject/);
  expect(stderr).toMatch(/type http[\s\S]*event Stop/);
});

const isAlive = (pid) =>
  existsSync(`/proc/${pid}`) && !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));

test.runIf(process.platform === 'linux').each(['a timeout', 'Ctrl-C'])(
  '%s ends the process group and removes the scratch tree',
  async (cause) => {
    const [temporary, notes] = [scratch(), scratch()];
    const settings = scratchFile(
      's.json',
      settingsWith({ command: `sleep 600 & echo $! > ${notes}/pid; wait`, timeout: cause === 'Ctrl-C' ? 600 : 1 }),
    );
    const child = start([sessionOf(bash('ls')), '--policy', settings, '--no-sandbox'], { env: { TMPDIR: temporary } });
    const closed = once(child, 'exit');
    const pid = await vi.waitUntil(() => existsSync(`${notes}/pid`) && Number(readFileSync(`${notes}/pid`, 'utf8')), {
      timeout: 30_000,
    });
    if (cause === 'Ctrl-C') child.kill('SIGINT');
    expect((await closed)[0]).toBe(cause === 'Ctrl-C' ? 130 : 0);
    await vi.waitUntil(() => !isAlive(pid), { timeout: 30_000 });
    expect(readdirSync(temporary)).toEqual([]);
  },
);

test('a hook that crashes is warned of by every command', async () => {
  const { stderr } = await cli([
    'leaks',
    sessionOf(bash('a'), bash('b')),
    '--policy',
    scratchFile('h.sh', 'no-such-tool'),
  ]);
  expect(stderr).toMatch(/hook-failed.*s1\.jsonl:2 \(2 times/);
});

test('what a hook leaves in the background does not hold up the replay', async () => {
  expect(decisions(await replay(sessionOf(bash('ls')), [scratchFile('h.sh', 'sleep 600 & exit 2')]))).toEqual(['deny']);
});

test('a hook that only wraps commands is called not priced, never useless', async () => {
  const hook = hookFile("answer({ updatedInput: { ...event.tool_input, command: 'clean' } });");
  const { stdout } = await cli([sessionOf(bash('make'), read('a.ts', 9)), '--policy', hook]);
  expect(stdout).toMatch(/No verdict: what its rewritten[\s\S]*At most[\s\S]*No advice/);
});

test('a window that the file already fits in replaces nothing', async () => {
  const hook = hookFile('answer({ updatedInput: { ...event.tool_input, limit: 100 } });');
  expect((await replay(sessionOf(read('a.ts', 100), read('b.ts', 101)), [hook])).policies[0].replaced).toBe(1);
});

test('denials of other tools, as from a script that needs a matcher, show as harm', async () => {
  const { policies } = await replay(sessionOf({ name: 'Edit', input: {}, text: 'ok' }), [
    scratchFile('no.sh', 'exit 2'),
  ]);
  expect(policies[0]).toMatchObject({ harm: { otherDenials: 1 }, stopped: [{ examples: [{ tool: 'Edit' }] }] });
});

test('a denial that names no file is not searched or paged through, even by a read blocker', async () => {
  const { policies } = await replay(sessionOf(bash('make', source(900))), [scratchFile('no.sh', 'exit 2')], {
    hooks: { blocksReads: true },
    refetch: 0,
  });
  expect(Object.values(policies[0].harm.extraTurns)).toEqual([0, 0, 0, 0]);
});
