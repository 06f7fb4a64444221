import { expect, test } from 'vitest';
import { findOverrides } from '../../../src/features/apply/overrides.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, Script } from '../../support/session.ts';
import { homeWith } from './home.ts';

test("a variable, and the settings of a project in the history, are named without the variable's value", async () => {
  const project = scratch({ '.claude/settings.local.json': '{"promptCacheTtl": "5m"}' });
  const history = new Script({ cwd: project }).turn(bash('ls')).turn().file();
  const args = ['apply', history, '--policy', 'compact+cache-ttl:main=1h', '--dry-run'];
  const { overrides } = await homeWith().json(args, { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300000' } });
  expect(overrides).toEqual([
    { setting: 'autoCompactWindow', by: 'CLAUDE_CODE_AUTO_COMPACT_WINDOW', path: null },
    { setting: 'promptCacheTtl', by: 'promptCacheTtl', path: `${project}/.claude/settings.local.json` },
  ]);
});

const wanted = { autoCompactWindow: 200_000, promptCacheTtl: '1h', env: { CLAUDE_CODE_SUBAGENT_MODEL: 'haiku' } };
test.each([
  [{ CLAUDE_CODE_AUTO_COMPACT_WINDOW: '200k', FORCE_PROMPT_CACHING_5M: '0' }, {}, []],
  // The client lets a settings file's `env` win over the shell's.
  [{ CLAUDE_CODE_SUBAGENT_MODEL: 'opus' }, {}, []],
  [{ FORCE_PROMPT_CACHING_5M: '1' }, {}, ['FORCE_PROMPT_CACHING_5M']],
  [{}, { 'user.json': { env: { CLAUDE_CODE_PROMPT_CACHE_TTL: '5m' } } }, ['CLAUDE_CODE_PROMPT_CACHE_TTL']],
  [{}, { 'user.json': { autoCompactWindow: 1, autoCompactEnabled: false } }, ['autoCompactEnabled']],
  [{}, { 'user.json': { modelSettings: { m: { autoCompactWindow: 1 } } } }, ['modelSettings.m.autoCompactWindow']],
  [{}, { 'p/.claude/settings.json': { promptCacheTtl: '1h' } }, []],
  [{}, { 'p/.claude/settings.json': { env: { CLAUDE_CODE_SUBAGENT_MODEL: 'x' } } }, ['env.CLAUDE_CODE_SUBAGENT_MODEL']],
  [{ DISABLE_PROMPT_CACHING_OPUS: '1' }, {}, ['DISABLE_PROMPT_CACHING_OPUS']],
  [{ FORCE_PROMPT_CACHING_5M: '1' }, { 'user.json': { env: { FORCE_PROMPT_CACHING_5M: '0' } } }, []],
  // The client ignores this file whole.
  [{}, { 'p/.claude/settings.json': { promptCacheTtl: '5m', verbose: 'yes' } }, []],
  [{}, { 'managed/managed-settings.d/1.json': { autoCompactWindow: 1 } }, ['autoCompactWindow']],
])('%j with %j', (env, files, names) => {
  const root = scratch(Object.fromEntries(Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)])));
  const around = { env, userFile: `${root}/user.json`, projects: [`${root}/p`], managedFolder: `${root}/managed` };
  expect(findOverrides(around.userFile, wanted, around).map(({ by }) => by)).toEqual(names);
});

const [TOP, OWN] = ['{"autoCompactWindow":300000}', '{"modelSettings":{"m":{"autoCompactWindow":300000}}}'];
const [SHARED, LOCAL] = ['.claude/settings.json', '.claude/settings.local.json'];

// As the real client ranked them.
test.each([
  ["a model's key in a lower file", `p/${SHARED}`, 'p', { 'user.json': OWN }, []],
  ["a model's key in a lower file", 'flag.json', 'p', { 'user.json': OWN }, []],
  ["a model's key in a higher file", 'user.json', 'p', { [`p/${SHARED}`]: OWN }, [`p/${SHARED}`]],
  ["a model's key in the same file", `p/${SHARED}`, 'p', { [`p/${SHARED}`]: OWN }, [`p/${SHARED}`]],
  ["the root's files, from a subfolder", 'user.json', 'p/src', { [`p/${SHARED}`]: TOP }, []],
  ["the root's local file, from a subfolder", 'user.json', 'p/src', { [`p/${LOCAL}`]: TOP }, [`p/${LOCAL}`]],
  ["the root's local file, over a subfolder's", `p/src/${LOCAL}`, 'p', { [`p/${LOCAL}`]: TOP }, [`p/${LOCAL}`]],
  ["the main checkout's, from a worktree", 'user.json', 'tree', { [`p/${LOCAL}`]: TOP }, [`p/${LOCAL}`]],
  ["another project's file", `tree/${SHARED}`, 'q', { [`q/${LOCAL}`]: TOP }, []],
])('%s, against %s', (_, target, project, files, winners) => {
  const root = scratch({
    'p/.git/HEAD': '',
    'p/src/a': '',
    'tree/.git': 'gitdir: ../p/.git/worktrees/tree\n',
    ...files,
  });
  const around = {
    env: {},
    userFile: `${root}/user.json`,
    projects: [`${root}/${project}`],
    managedFolder: `${root}/none`,
  };
  const found = findOverrides(`${root}/${target}`, { autoCompactWindow: 200_000 }, around);
  expect(found.map(({ path }) => path)).toEqual(winners.map((name) => `${root}/${name}`));
});
