// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { starterCases } from '../../src/cases/starter.ts';
import { commandPieces, fill } from '../../src/redact/filler.ts';
import { maskSecrets } from '../../src/redact/mask-secrets.ts';
import { scrub } from '../../src/redact/scrub.ts';
import { analyseCommand } from '../../src/shell/analyse-command.ts';
import { KNOWN_PLACES, SECRETS, UNKNOWN_PLACES } from './places.ts';

const shared = (command) => fill(commandPieces(command, []));
const surviving = (texts) => texts.filter((text, index) => text.includes(SECRETS[index].slice(-3)));

test.each(KNOWN_PLACES)('masking finds the secret in %j', async (place) => {
  expect(surviving(await maskSecrets(SECRETS.map((secret) => place.replace('{S}', secret))))).toEqual([]);
});

test.each([...KNOWN_PLACES, ...UNKNOWN_PLACES])('shared output drops the secret in %j without finding it', (place) => {
  expect(surviving(SECRETS.map((secret) => shared(place.replace('{S}', secret))))).toEqual([]);
});

test.each([
  ['git commit -m "fix it" && git push origin main', 'git commit -m "xxx" && git push xxx xxx'],
  ['grep -rn "needle" src/ 2>/dev/null | head -20', 'grep -rn "xxx" src/ 2>/dev/null | head -20'],
  ['F=src/a.ts K=abc; sed -n 100,2500p $F', 'F=src/a.ts K=xxx; sed -n 100,2500p $F'],
  ['bash -c "echo \\"a b\\"; cat x.ts"', 'bash -c "echo \\"xxx\\"; cat x.ts"'],
  ['./run --jobs=4 --name=bob 123456', './run --jobs=4 --name=xxx xxx'],
])('%j is shared as %j', (command, expected) => {
  expect(shared(command)).toBe(expected);
});

test.each([
  [
    'Get-Content -Raw .\\src\\a.ts; deploy `\n swordfish `\n -To "a b"',
    'Get-Content -Raw .\\src\\a.ts; xxx `\n xxx `\n -To "xxx"',
  ],
  ["$k = 'swordfish'; gc 'C:\\a b\\c.log' -Tail 5 # note", "xxx = 'xxx'; gc 'C:\\a b\\c.log' -Tail 5 #xxx"],
])('the PowerShell command %j is shared as %j', async (command, expected) => {
  expect((await scrub({ tool: 'PowerShell', command }, { shared: true })).command).toBe(expected);
});

test('a shared command reads the same files in the same way', () => {
  const commands = starterCases().flatMap(({ input }) => input.command ?? []);
  const reads = (command) => analyseCommand(command, '/p').reads;
  expect(commands.map((command) => reads(shared(command)))).toEqual(commands.map(reads));
});

test('the pieces of any text join up to that text', () => {
  const bits = fc.constantFrom(
    ...'sh -c|cat| |"|\'|\\|$(|)|`|${|}|<<E\n|\nE\n|a=|#|é|😀|for f in|;|do|done|[[|]]|$'.split('|'),
  );
  fc.assert(
    fc.property(fc.array(bits, { maxLength: 30 }), (parts) => {
      const pieces = commandPieces(parts.join(''), []);
      expect(pieces.map(({ text }) => text).join('')).toBe(parts.join(''));
    }),
    { numRuns: 1000 },
  );
});

test('a secret stays with its own text when many are masked at once', async () => {
  const key = ['SG', 'a1B2c3D4e5F6g7H8i9J0kL', 'aaaaaaaaaabbbbbbbbbbccccccccccdddddddddd123'].join('.');
  const plain = 'echo aaaaaaaaaaaaaaaaaaaaaaaa';
  expect(await maskSecrets([plain, `a ${key}`, plain, `bb ${key} c`])).toEqual([
    plain,
    'a MASKED_SECRET',
    plain,
    'bb MASKED_SECRET c',
  ]);
});

const ARN = 'arn:aws:bedrock:us-east-1:210987654321:application-inference-profile/acme01';

test('labels cover names of every kind, and leave built-in ones', async () => {
  const own = {
    sessions: [
      { title: 'acme launch', branch: 'acme/fix', agentType: 'acme-agent', model: ARN, thread: 'acme a1b2c3' },
    ],
    audits: ['branch', 'origin', 'agent', 'skill', 'pr'].map((keyKind) => ({ keyKind, groups: [{ key: 'acme' }] })),
    causes: [{ cause: 'MCP: acme' }, { cause: 'Bash: acme' }],
    calls: [{ tool: 'mcp__acme__acme_find', mcpServer: 'acme', hookReason: 'no acme' }],
    standing: [
      { kind: 'claude-md', name: '/acme/CLAUDE.md' },
      { kind: 'mcp-server', name: 'acme' },
      { kind: 'tool', name: 'mcp__acme__find' },
    ],
    warnings: [{ message: `No price (${ARN})` }],
  };
  const builtIn = { agentType: 'Explore', tool: 'Read', kind: 'tool', name: 'Bash', policy: 'drop-tools:names=Glob' };
  const safe = await scrub({ own, builtIn }, { labelKey: Buffer.from('key') });
  expect(JSON.stringify(safe)).not.toMatch(/acme|210987654321/);
  expect(safe.builtIn).toEqual(builtIn);
  expect(safe.own.causes[0].cause).toBe(`MCP: ${safe.own.calls[0].mcpServer}`);
});

test('shared output keeps no private word that a hook or a filter repeats', async () => {
  const policy = "filter:./clean 'swordfish'";
  const safe = await scrub(
    {
      policy,
      why: `Use ${policy}, to save $1.`,
      title: 'Rotate TOKEN=swordfish today',
      blocks: [
        { hookReason: 'Never run ./deploy swordfish here', examples: [{ command: './deploy swordfish' }] },
        { hookReason: 'Not allowed: deploy swordfish' },
        { hookReason: 'Permission to use Bash with command deploy swordfish has been denied.' },
      ],
      examples: [{ output: 'deploy swordfish: Permission denied' }],
    },
    { shared: true, titles: true },
  );
  expect(safe).toEqual({
    policy: "filter:./clean 'xxx'",
    why: "Use filter:./clean 'xxx', to save $1.",
    title: 'Rotate TOKEN=MASKED_SECRET today',
    blocks: [
      { hookReason: 'Never run ./deploy xxx here', examples: [{ command: './deploy xxx' }] },
      { hookReason: 'Not allowed: xxx' },
      { hookReason: 'Permission to use Bash with command xxx' },
    ],
    examples: [{ output: 'Permission denied' }],
  });
});

test("a filter's name is masked where it is a key", async () => {
  expect(await scrub([{ policies: { 'filter:TOKEN=abc ./f': 1 } }], {})).toEqual([
    { policies: { 'filter:TOKEN=MASKED_SECRET ./f': 1 } },
  ]);
});
