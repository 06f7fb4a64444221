import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/user-hooks/find-program.ts';
import { replay } from '../support/replay.ts';
import { scratchFile } from '../support/scratch.ts';
import { bash, read, Script, sessionOf, source, write } from '../support/session.ts';
import { decisions, drive, hookFile, seenBy, settingsFile } from './small-hooks.ts';

/** One call on each of these branches. */
function onBranches(...branches) {
  const script = new Script();
  for (const gitBranch of branches) {
    const from = script.rows.length;
    for (const row of script.turn(bash('ls')).rows.slice(from)) row.gitBranch = gitBranch;
  }
  return script.file();
}

describe.runIf(findProgram('git'))('the project', () => {
  test('is a clean repository on the branch of each row', async () => {
    const seen = await seenBy(
      'git branch --show-current; git rev-parse --abbrev-ref HEAD; git status --short',
      onBranches('main', 'fix/a-b', 'HEAD'),
    );
    expect(seen).toBe('main\nmain\nfix/a-b\nfix/a-b\nHEAD\n');
  });

  test('is its top, wherever the session has gone', async () => {
    expect(await seenBy('mkdir -p a; cd a; git rev-parse --show-toplevel', onBranches('main'))).toBe(
      '/home/dev/shop\n',
    );
  });

  test.each([[undefined], [''], ['HEAD']])('is none where the branch is %j, and the report says so', async (branch) => {
    const hook = scratchFile('h.sh', 'git rev-parse --git-dir && exit 2; exit 0');
    const [{ denials, health }] = (await replay(onBranches(branch), [hook])).policies;
    expect([denials, health.notGiven]).toEqual([
      0,
      expect.arrayContaining([expect.stringContaining('no git repository')]),
    ]);
  });

  test('gets no file from the name of a branch', async () => {
    expect(await seenBy('find ~ -name escaped', onBranches('../../../escaped', 'a\nb'))).toBe('');
  });
});

test('folders that the session shows are there, and others are not', async () => {
  const history = sessionOf(read('lib/deep/a.ts', 1), write('lib/deep/new.ts', 'x'), read('later/b.ts', 1));
  const seen = await seenBy('for d in lib/deep later never; do [ -d $d ] && printf "$d "; done; echo', history);
  expect(seen.split('\n')[1]).toBe('lib/deep later ');
});

test.each([10, 250])('a stand-in has lines of the %i bytes that were seen', async (width) => {
  const content = `${'y'.repeat(width - 1)}\n`.repeat(400);
  const bytes = Number(
    await seenBy('wc -c < a.csv', sessionOf(read('a.csv', 400, { content, offset: 50, limit: 20 }))),
  );
  expect(bytes / (400 * width)).toBeCloseTo(1, 1);
});

describe('a file of unknown length', () => {
  const history = () => sessionOf(bash('head -400 a.ts', source(400)), bash('sed -n 1,9p *.md', source(9)));
  const stopping = (programs, lines) =>
    hookFile(`const [program, ...words] = event.tool_input.command.split(' ');
const count = () => require('node:child_process').execSync('cat ' + words.at(-1) + ' 2>&1 | wc -l');
if (${JSON.stringify(programs)}.includes(program) && Number(count()) > ${lines}) deny('long');`);

  test.each([
    ['does not look at the command', ['cat'], 350, ['allow', 'allow'], 1],
    ['would stop a longer one', ['head', 'sed'], 1000, ['undetermined', 'undetermined'], 0],
    ['stops what was seen of it', ['head'], 350, ['deny', 'allow'], 0],
  ])('with a hook that %s', async (_, programs, lines, expected, leaks) => {
    const found = await replay(history(), [stopping(programs, lines)]);
    expect([decisions(found), found.policies[0].leaks, found.policies[0].health.runs]).toEqual([expected, leaks, 2]);
  });

  test('is asked about again without the hook remembering it', async () => {
    const hook = scratchFile('h.sh', 'echo >> ~/count; [ $(wc -l < ~/count) -lt 3 ] || exit 2');
    expect(decisions(await replay(history(), [hook]))).toEqual(['allow', 'allow']);
  });
});

describe.skipIf(process.platform === 'win32')('a session from Windows', () => {
  const [cwd, path] = ['C:\\Users\\dev\\my shop', 'C:\\Users\\dev\\my shop\\src\\.env'];
  const call = (name, input) => ({ name, input: { file_path: path, ...input }, text: '     1\tA=1' });
  const history = (...calls) => new Script({ cwd }).turns(...calls).file();

  test('gives a guard its paths as recorded, and they lead to the files', async () => {
    const hook = hookFile(`const { file_path } = event.tool_input;
deny([file_path, event.cwd, process.env.CLAUDE_PROJECT_DIR, fs.existsSync(file_path), fs.existsSync(file_path.replaceAll('\\\\', '/'))].join('|'));`);
    const { calls } = await drive(history(call('Read')), hook, { hooks: { blocksReads: false } });
    expect(calls[0].decision.message).toBe([path, cwd, cwd, true, true].join('|'));
  });

  test('shows that a guard which looks for forward slashes stops nothing there', async () => {
    const guards = ['/src/', '\\\\src\\\\'].map((part) => scratchFile('h.sh', `! grep -qF '${part}' || exit 2`));
    const { policies } = await replay(history(call('Write', { content: '' })), guards);
    expect(policies.map(({ denials }) => denials)).toEqual([0, 1]);
  });

  test('lets a hook narrow a Read', async () => {
    const hook = hookFile('answer({ updatedInput: { ...event.tool_input, limit: 1 } });');
    const { calls } = await drive(history(call('Read')), hook, { hooks: { blocksReads: false } });
    expect(calls[0].decision.rewrite).toEqual({ offset: 1, limit: 1 });
  });
});

describe('a large MCP result', () => {
  const PREVIEW =
    '<persisted-output>\nOutput too large (87.9KB). Full output saved to: /home/dev/a.json\n\nPreview (first 2KB):\nxx\n...\n</persisted-output>';
  const large = {
    name: 'mcp__db__dump',
    input: {},
    text: PREVIEW,
    detail: [{ type: 'text', text: 'x'.repeat(90_000) }],
  };

  test.each([
    [20_000, [20_000, 20_000], false],
    [60_000, [2000, 2400], true],
  ])(
    'reaches the hook whole, and a cut to %i characters is measured afresh',
    async (chars, [least, most], previewed) => {
      const hook = hookFile(`answer({ updatedMCPToolOutput: event.tool_response[0].text.slice(0, ${chars}) });`);
      const { calls, result, actual } = await drive(sessionOf(large), settingsFile({ PostToolUse: hook }));
      const { replacement } = calls[0].after;
      expect([replacement.previewed, replacement.bytes >= least && replacement.bytes <= most]).toEqual([
        previewed,
        true,
      ]);
      expect(result.expectedUsd).toBeGreaterThan(actual.costUsd);
    },
  );
});
