import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, read, Script, source } from '../support/session.ts';
import { drive, settingsOf } from '../user-hooks/small-hooks.ts';

// PUBLIC_HOOKS is a folder, outside any temp folder, with clones named claude-code, cc-safety-net, Boucle-framework and
// caveman. Read them first, and run this under `unshare -n`. Each hook is run by hand in a real project, then replayed.
const CLONES = process.env.PUBLIC_HOOKS;
const check = test.runIf(CLONES && Object.keys(networkInterfaces()).every((name) => name === 'lo'));

const json = (path) => JSON.parse(readFileSync(path, 'utf8'));
const writing = (path, content) => ({ name: 'Write', input: { file_path: path, content }, text: 'Written.' });

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** `steps(project, home)` gives calls, `{ prompt }`, `{ waitMinutes }` and `{ compact }`. Returns what was said at each. */
async function compare({ policy, hooks, env = {}, files = {}, steps }) {
  const base = mkdtempSync(`${CLONES}/run-`);
  onTestFinished(() => rmSync(base, { recursive: true }));
  // The tests' own home is under a temp folder, where a user's is not.
  vi.stubEnv('XDG_CACHE_HOME', `${base}/cache`);
  const [home, project] = [`${base}/home`, `${base}/home/shop`];
  mkdirSync(project, { recursive: true });
  for (const [name, content] of Object.entries(files)) put(`${project}/${name}`, content);
  const script = new Script({ cwd: project });
  const direct = [];
  let minutes = 0;
  const fire = (event, fields) => {
    const groups = (hooks[event] ?? []).filter(
      ({ matcher }) => !matcher || matcher.split('|').includes(fields.tool_name),
    );
    const said = groups
      .flatMap((group) => group.hooks.filter(({ asyncRewake }) => !asyncRewake))
      .map(({ command }) => {
        const clock = minutes > 0 ? ['faketime', '-f', `+${minutes}m`] : [];
        const [program, ...args] = [...clock, 'sh', '-c', command];
        const { stdout, status } = spawnSync(program, args, {
          cwd: project,
          encoding: 'utf8',
          env: {
            PATH: process.env.PATH,
            HOME: home,
            CLAUDE_PROJECT_DIR: project,
            CLAUDE_PLUGIN_ROOT: policy,
            NO_FAKE_STAT: '1',
            ...env,
          },
          input: JSON.stringify({
            session_id: 's1',
            cwd: project,
            transcript_path: `${home}/.claude/projects/p/s1.jsonl`,
            hook_event_name: event,
            ...fields,
          }),
        });
        expect(status).toBe(0);
        if (!stdout.startsWith('{')) return stdout.trim();
        const {
          permissionDecision,
          permissionDecisionReason,
          additionalContext = '',
        } = JSON.parse(stdout.split('\n{')[0]).hookSpecificOutput ?? {};
        return permissionDecision === 'deny'
          ? `deny: ${permissionDecisionReason ?? 'Blocked by hook'}`
          : additionalContext;
      })
      .join('');
    if (said) direct.push(said);
    return said;
  };

  fire('SessionStart', { source: 'startup' });
  fire('UserPromptSubmit', { prompt: 'Go.' });
  const outcomes = [];
  for (const step of steps(project, home)) {
    if (step.waitMinutes) {
      minutes += step.waitMinutes;
      script.timeMs += step.waitMinutes * 60_000;
    } else if (step.prompt) {
      script.turn().row({ type: 'user', message: { role: 'user', content: step.prompt } });
      outcomes.push(fire('UserPromptSubmit', step) ? 'context' : '-');
    } else if (step.compact) {
      script.compact();
      fire('SessionStart', { source: 'compact' });
      fire('PostCompact', { trigger: 'auto' });
    } else {
      script.turn(step, { afterSeconds: 1 });
      const fields = { tool_name: step.name, tool_input: step.input };
      const denied = fire('PreToolUse', fields);
      if (!denied && step.name === 'Write') {
        // File times have whole seconds for some hooks.
        spawnSync('sleep', ['1']);
        put(step.input.file_path, step.input.content);
      }
      outcomes.push(denied ? 'deny' : fire('PostToolUse', fields) ? 'context' : '-');
    }
  }

  const { told, result } = await drive(script.turn().file(), policy, { hookEnv: env, hooks: { project } });
  const unwrapped = told.map((text) =>
    text.replace(/^<system-reminder>\n.*? hook (success|additional context): |\n<\/system-reminder>$/g, ''),
  );
  // The recording does not show where this home folder is.
  const anyHome = (text) => text.replace(/\/\S*\/\.claude\/settings/, '~/.claude/settings');
  expect(unwrapped.map(anyHome)).toEqual(direct.map(anyHome));
  expect(result.health).toMatchObject({ crashes: 0, timeouts: 0, rejected: 0 });
  return { outcomes: outcomes.join(' '), told: told.length, ...result };
}

const plugin = (path, file = 'hooks/hooks.json') => ({
  policy: `${CLONES}/${path}`,
  hooks: json(`${CLONES}/${path}/${file}`).hooks,
});

check('hookify', async () => {
  const rule = readFileSync(`${CLONES}/claude-code/plugins/hookify/examples/dangerous-rm.local.md`, 'utf8');
  const found = await compare({
    ...plugin('claude-code/plugins/hookify'),
    files: { '.claude/hookify.rm.local.md': rule },
    steps: (project) => [bash('rm -rf build'), bash('rm a.txt'), read(`${project}/big.ts`, 900)],
  });
  expect(found).toMatchObject({ outcomes: 'deny - -', leaks: 0, undetermined: 0 });
});

check('security-guidance', async () => {
  const risky = 'import os\nos.system(command)\n';
  const found = await compare({
    ...plugin('claude-code/plugins/security-guidance'),
    // Without this module it sets out to install one.
    env: { PYTHONPATH: scratch({ 'claude_agent_sdk.py': '' }) },
    steps: (project) => [
      writing(`${project}/a.py`, risky),
      writing(`${project}/a.py`, `${risky}\n`),
      writing(`${project}/b.js`, 'node.innerHTML = text;\n'),
      writing(`${project}/c.js`, 'const a = 1;\n'),
    ],
  });
  expect(found.outcomes).toBe('context - context -');
});

check('cc-safety-net', async () => {
  const found = await compare({
    ...plugin('cc-safety-net'),
    steps: (project, home) => [
      ...[`${home}/other`, '../other', '~/other', '/home/user/other', '/', project].map((path) =>
        bash(`rm -rf ${path}`),
      ),
      bash('git reset --hard'),
      read(`${project}/.env`, 2),
      ...[`${project}/build`, 'build', '/tmp/build'].map((path) => bash(`rm -rf ${path}`)),
      bash('head -2 a.ts', source(2)),
    ],
  });
  expect(found).toMatchObject({ outcomes: `${'deny '.repeat(8)}- - - -`, undetermined: 0 });
});

check('read-once', async () => {
  const folder = `${CLONES}/Boucle-framework/tools/read-once`;
  const settings = settingsOf({
    'PreToolUse Read': `bash ${folder}/hook.sh`,
    PostCompact: `bash ${folder}/compact.sh`,
  });
  const changed = source(50, 'other');
  const found = await compare({
    policy: scratchFile('settings.json', settings),
    hooks: JSON.parse(settings).hooks,
    env: { READ_ONCE_MODE: 'deny' },
    files: { 'a.ts': source(50) },
    steps(project) {
      const [first, second] = [source(50), changed].map((content) => read(`${project}/a.ts`, 50, { content }));
      return [
        first,
        first,
        { waitMinutes: 30 },
        first,
        writing(`${project}/a.ts`, changed),
        second,
        second,
        { compact: true },
        second,
      ];
    },
  });
  expect(found.outcomes).toBe('- deny - - - deny -');
});

check('caveman', async () => {
  const found = await compare({
    ...plugin('caveman', '.claude-plugin/plugin.json'),
    steps: () => [
      { prompt: 'Fix it.' },
      { compact: true },
      { prompt: '/caveman ultra' },
      { prompt: 'stop caveman' },
      { prompt: 'Go on.' },
    ],
  });
  expect(found).toMatchObject({ outcomes: 'context context - -', told: 5 });
});
