import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { vi } from 'vitest';
import { cli, parseLines, start } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

const STAND_IN = new URL('stand-in.mjs', import.meta.url);

export function git(folder, ...args) {
  const author = ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com', '-c', 'init.defaultBranch=main'];
  return execFileSync('git', [...author, ...args], { cwd: folder, encoding: 'utf8' }).trim();
}

export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

export function commit(repo, message, files) {
  write(repo, files);
  if (!existsSync(join(repo, '.git'))) git(repo, 'init');
  git(repo, 'add', '--all');
  git(repo, 'commit', '--message', message);
  return git(repo, 'rev-parse', 'HEAD');
}

export const TASK = { name: 'fix', prompt: 'Fix it.', hidden: { 'check.sh': 'secret.sh' }, check: 'sh check.sh' };
export const ARMS = [{ name: 'control' }, { name: 'sonnet', model: 'sonnet' }];

/** A repository, an experiment beside it, a user's home, and a stand-in for the client that follows `script`. */
export function lab(experiment = {}, script = {}) {
  const folder = scratch({
    claude: `#!${process.execPath}\nimport('${STAND_IN}');\n`,
    'secret.sh': 'echo checked; test -f done\n',
  });
  const [repo, home, temp] = [join(folder, 'repo'), scratch({ '.claude/projects/.keep': '' }), scratch()];
  const first = commit(repo, 'Start', { 'code.js': '1\n' });
  const env = { HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude`, TMPDIR: temp, STAND_IN: folder };
  const linesOf = (name) =>
    existsSync(join(folder, name)) ? parseLines(readFileSync(join(folder, name), 'utf8')) : [];
  const args = ['ab', 'run', 'experiment.json', '--out', 'out', '--claude', './claude'];
  const self = {
    folder,
    repo,
    home,
    first,
    env,
    file: join(folder, 'experiment.json'),
    plan: (changes) =>
      write(folder, {
        'experiment.json': {
          version: 1,
          repo: 'repo',
          runs: 1,
          budgetUsd: 50,
          tasks: [TASK],
          arms: ARMS,
          ...experiment,
          ...changes,
        },
      }),
    script: (changed) => write(folder, { 'script.json': changed }),
    cli: (...given) => cli(given, { cwd: folder, env }),
    run: (...flags) => self.cli(...args, ...flags),
    answer: async (...flags) => {
      const { stdout, stderr } = await self.run('--yes', '--json', ...flags);
      if (!stdout) throw new Error(stderr);
      return JSON.parse(stdout);
    },
    /** Starts a campaign, and signals it once `isDue`. Returns its exit status when all has been cleaned up. */
    async signalled(signal, isDue) {
      const child = start([...args, '--yes'], { cwd: folder, env });
      const exit = once(child, 'exit');
      await vi.waitUntil(isDue, { timeout: 60_000 });
      child.kill(signal);
      const [status] = await exit;
      await vi.waitUntil(() => !existsSync(join(folder, 'out/ledger.ndjson.lock')), { timeout: 60_000 });
      return status;
    },
    calls: () => linesOf('calls.jsonl'),
    endings: () => linesOf('out/ledger.ndjson').flatMap(({ ending }) => ending ?? []),
    /** What runs have left in the user's history and in the temporary folder. */
    litter: () =>
      [...readdirSync(`${home}/.claude/projects`), ...readdirSync(temp)].filter((name) =>
        name.includes('hookreplay-ab'),
      ),
  };
  self.plan();
  self.script(script);
  return self;
}

/** A process that nobody has waited for still has its id. */
export function isRunning(pid) {
  try {
    return process.kill(pid, 0) && !(existsSync('/proc') && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}
