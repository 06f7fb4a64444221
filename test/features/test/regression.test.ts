import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { starterCases } from '../../../src/cases/starter.ts';
import { cli, json, parseLines } from '../../support/cli.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';
import { bash, read, Script, source, write } from '../../support/session.ts';

const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
const HOME = '/Users/marisol';

function history() {
  const at = (name) => `${HOME}/shop/${name}`;
  const withToken = `${TOKEN}\n${source(399)}`;
  return new Script({ cwd: `${HOME}/shop` })
    .turns(
      ...Array(3).fill(read(at('big.ts'), 400, { content: withToken })),
      read(at('mid.ts'), 600, { limit: 40 }),
      bash(`GH=${TOKEN} sh -c 'cat big.ts' # by marisol`, withToken),
      bash("cat > notes <<'EOF'\nPRIVATE heredoc\nEOF\necho PRIVATE words > more; cat mi*.ts", source(600)),
      bash("bash -c 'cat > n <<E\nPRIVATE nested\nE\ncat mid.ts'", source(600)),
      bash('cat lib/*.go', source(500)),
      bash('cat lib/*.go', source(500)),
      write('new.ts', 'PRIVATE text'),
      { name: 'Agent', input: { prompt: 'PRIVATE prompt', subagent_type: 'Explore' }, text: 'ok' },
    )
    .turn()
    .file();
}

async function captured(policy = 'haiku-shunt', transcript = history()) {
  const file = `${scratch()}/cases/hook.ndjson`;
  await json(['capture', transcript, '--policy', policy, '--out', file]);
  return file;
}
const casesIn = (file) => parseLines(readFileSync(file, 'utf8'));

describe('capture', () => {
  test('writes leaks, denials and near misses, once each, and they pass', async () => {
    const file = await captured();
    expect(casesIn(file).map(({ kind, shape }) => shape ?? kind)).toEqual([
      'denial',
      'deny-cap',
      'nested-shell',
      'glob',
      'nested-shell',
      'glob',
      'near-miss',
    ]);
    expect(casesIn(file)[5].files).toEqual({ 'lib/x.go': { lines: 500, bytes: 14_999, estimated: true } });
    expect(await json(['test', file, '--policy', 'haiku-shunt'])).toMatchObject({ passed: 7, knownFaults: 5 });
    expect(readdirSync(dirname(file))).toEqual(['hook.ndjson']);
  });

  test.each([
    ['a built-in', () => 'haiku-shunt'],
    ['a hook that denies everything', () => scratchFile('no.sh', 'exit 2')],
  ])('for %s holds no secret, contents, prompt or user name', async (_, policyOf) => {
    const policy = policyOf();
    const file = await captured(policy);
    expect(readFileSync(file, 'utf8')).not.toMatch(new RegExp(`${TOKEN.slice(4)}|PRIVATE|marisol|const value`));
    expect((await cli(['test', file, '--policy', policy])).status).toBe(0);
  });

  test('keeps the cases and hand edits of an existing file', async () => {
    const [first, ...rest] = casesIn(await captured());
    const edited = `${JSON.stringify({ note: 'mine', ...first, input: { file_path: 'renamed.ts' } }, null, 1).replaceAll('\n', '')}\n\n`;
    const file = scratchFile('cases.ndjson', edited);
    for (const added of [rest.length, 0])
      expect((await json(['capture', history(), '--policy', 'haiku-shunt', '--out', file])).added).toBe(added);
    expect(readFileSync(file, 'utf8').startsWith(edited)).toBe(true);
  });

  test('refuses to write into a transcript', async () => {
    const transcript = history();
    const before = readFileSync(transcript, 'utf8');
    expect((await cli(['capture', transcript, '--policy', 'haiku-shunt', '--out', transcript])).status).toBe(2);
    expect(readFileSync(transcript, 'utf8')).toBe(before);
  });
});

describe('test', () => {
  test('a stored version 1 file still opens whole', async () => {
    expect(await json(['test', 'test/features/test/cases-v1.ndjson', '--policy', 'haiku-shunt'])).toMatchObject({
      passed: 4,
      fixed: 0,
      regressed: 0,
    });
  });

  test('with the threshold changed, it exits 1 and names the cases', async () => {
    const { status, stdout } = await cli(['test', await captured(), '--policy', 'haiku-shunt:minLines=500'], {
      env: { COLUMNS: '200' },
    });
    expect(status).toBe(1);
    expect(stdout).toMatch(/regressed .* Read \/home\/user\/shop\/big\.ts\n.*hook\.ndjson:1 expected deny, got allow/);
  });

  test('a closed leak is fixed, and --update accepts it', async () => {
    const file = await captured();
    const args = ['test', file, '--policy', 'haiku-shunt:maxDenies=9'];
    expect(await json(args, { status: 1 })).toMatchObject({ fixed: 1, regressed: 0 });
    expect((await cli([...args, '--update'])).status).toBe(0);
    expect(await json(args)).toMatchObject({ passed: 7, knownFaults: 4 });
  });

  test('a case written by hand can demand a denial, and JUnit says so', async () => {
    const demand = {
      version: 1,
      name: 'a <loop> & "more"\x1b',
      tool: 'Bash',
      input: { command: 'for f in a; do cat $f; done' },
      files: { a: { lines: 900 } },
      expect: 'deny',
    };
    const file = scratchFile('cases.ndjson', `\ufeff${JSON.stringify(demand)}\r\n`);
    expect((await cli(['test', file, '--policy', 'haiku-shunt', '--junit', `${file}.xml`])).status).toBe(1);
    expect(readFileSync(`${file}.xml`, 'utf8')).toMatch(
      /tests="1" failures="1"[\s\S]*name="a &lt;loop&gt; &amp; &quot;more&quot;\\x1b">\s*<failure type="regressed"/,
    );
  });

  test.each([
    ['{"version":1,', /one JSON object/],
    ['{"version":1,"tool":"Bash","input":{"command":"ls"},"expect":"block"}', /"expect".*allow/],
    ['{"version":1,"tool":"Bash","input":{},"expect":"deny"}', /input\.command/],
    ['{"version":4}', /Upgrade/],
    ['{"version":2,"tool":"Bash","input":{"command":"ls"},"expectOutput":"a"}', /expectOutput needs output/],
    ['{"version":2,"tool":"Glob","input":{},"earlier":[{"tool":"Read","input":{}}],"expect":"deny"}', /"earlier.0"/],
  ])('the malformed case %s is named by file and line', async (line, cause) => {
    const file = await captured();
    appendFileSync(file, `\n${line}\n`);
    const { status, stderr } = await cli(['test', file, '--policy', 'haiku-shunt']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('hook.ndjson:9:')]);
    expect(stderr).toMatch(cause);
  });

  test('the starter pack has a leak and a harmless twin of every shape', () => {
    const shapes = [
      'plain',
      'window',
      'deny-cap',
      'glob',
      'loop',
      'xargs',
      'find-exec',
      'nested-shell',
      'substitution',
      'text-tool',
      'git-show',
      'interpreter',
    ];
    for (const decision of ['deny', 'allow']) {
      expect(
        new Set(
          starterCases()
            .filter((item) => item.expect === decision && item.shape)
            .map(({ shape }) => shape),
        ),
      ).toEqual(new Set(shapes));
    }
  });

  test('the starter pack shows what gets through a hook, and can be adopted', async () => {
    const hook = scratchFile('hook.sh', 'grep -q "cat src/large.ts\\"" && exit 2; exit 0');
    const { status, stdout } = await cli(['test', '--starter', '--policy', hook]);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/gets through +xargs/)]);
    expect(stdout).not.toMatch(/ {2}cat src\/large\.ts\n/);
    const file = `${scratch()}/cases.ndjson`;
    expect((await cli(['test', file, '--starter', '--update', '--policy', hook])).status).toBe(0);
    expect(await json(['test', file, '--starter', '--policy', hook])).toMatchObject({
      passed: starterCases().length,
      regressed: 0,
    });
  });
});

describe('diff', () => {
  const transcript = () =>
    new Script()
      .turns(
        read('a.ts', 900, { limit: 5 }),
        bash('head -5 a.ts', source(5)),
        bash('cat a.ts | cat', source(900)),
        bash('cat a*', source(900)),
      )
      .turn()
      .file();

  test('lists what changed, with the dollars, and exits 1', async () => {
    const diff = await json(['diff', 'spotify-shunt', 'haiku-shunt', transcript()], { status: 1 });
    const commands = (field) => diff[field].map(({ command }) => command).sort();
    expect(['newlyDenied', 'newlyAllowed', 'leaksClosed', 'leaksOpened', 'needlessRemoved'].map(commands)).toEqual([
      ['cat a.ts | cat'],
      ['cat a*', 'head -5 a.ts'],
      ['cat a.ts | cat'],
      ['cat a*'],
      ['head -5 a.ts'],
    ]);
    expect((await cli(['diff', 'spotify-shunt', 'haiku-shunt', transcript()])).stdout).toMatch(
      /plain leak closed[\s\S]*glob leak opened/,
    );
    const { policies } = await json([transcript()]);
    expect(diff.changeUsd).toBeCloseTo(policies[0].expectedUsd - policies[1].expectedUsd, 12);
  });

  test('exits 0 when every decision is the same', async () => {
    expect((await json(['diff', 'haiku-shunt', 'haiku-shunt', transcript()])).changeUsd).toBe(0);
  });
});
