import { posix } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { resolveCall } from '../../src/shell/resolve-call.ts';
import { applyDenyRules } from '../../src/user-hooks/deny-rules.ts';
import { parseRule } from '../../src/user-hooks/matches-call.ts';
import { pointAtTree } from '../../src/user-hooks/move-paths.ts';
import { ScratchTree } from '../../src/user-hooks/scratch-tree.ts';

const [HOME, CWD] = ['/home/dev', '/home/dev/shop'];
const tree = new ScratchTree(true);
afterAll(() => tree.remove());

const callOf = (tool, input) => ({
  tool,
  input,
  home: HOME,
  cwd: CWD,
  project: CWD,
  ...resolveCall(tool, input, CWD, HOME),
});
const pathsOf = (...parts) =>
  fc
    .tuple(fc.constantFrom('', HOME, CWD, '/tmp'), fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 12 }))
    .map(([start, rest]) => [start, ...rest].join('/'));

test('a file that a call names or reads is always looked for inside the tree', () => {
  const inTree = (path) =>
    [tree.root, tree.mirror].some((folder) => `${posix.resolve(path)}/`.startsWith(`${folder}/`));
  fc.assert(
    fc.property(pathsOf('..', '..', '.', '', 'etc', 'tmp', 'home'), (path) => {
      expect(pointAtTree(callOf('Write', { file_path: `${path}/a` }), [], tree).file_path).toSatisfy(inTree);
      expect(pointAtTree(callOf('Bash', { command: `cat ${path}/a` }), [], tree).command.slice(4)).toSatisfy(inTree);
    }),
  );
});

test('a command that a hook quotes back reads as it was recorded', () => {
  fc.assert(
    fc.property(
      fc.constantFrom('cat', 'rm -rf', 'X=1 ls'),
      pathsOf('a', 'b c', '*.ts', 'tmp', '$X'),
      (program, path) => {
        const command = `${program} "${path}" 2>/dev/null; cd ${path}/`;
        expect(tree.restore(pointAtTree(callOf('Bash', { command }), [], tree).command)).toBe(command);
      },
    ),
  );
});

test.each([
  ['Read(~/.ssh/**)', 'Read', { file_path: '/home/dev/.ssh/id' }, true],
  ['Read(//etc/**)', 'Read', { file_path: '/etc/a/b' }, true],
  ['Read(/etc/**)', 'Read', { file_path: '/etc/a/b' }, false],
  ['Read(.env)', 'Read', { file_path: '/home/dev/other/.env' }, false],
  ['Read(.env)', 'Bash', { command: 'grep .env .gitignore' }, false],
  ['Bash(rm:*)', 'Bash', { command: 'rmdir a' }, false],
  ['Bash(ls)', 'Bash', { command: 'ls; bash -c "echo tools"' }, true],
  ['WebFetch(domain:*.test)', 'WebFetch', { url: 'https://a.test/b' }, true],
  ['mcp__shop', 'mcp__shop__buy', {}, true],
  ['Agent(Explore)', 'Task', { subagent_type: 'Explore' }, true],
])('the rule %s denies %s %j: %s', (rule, tool, input, denies) => {
  expect(applyDenyRules([[parseRule(rule)]], callOf(tool, input)) !== undefined).toBe(denies);
});
