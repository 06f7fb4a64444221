// npm run bench -- FOLDER [--size MB] [--runs N] [--ccusage PATH] [--package INSTALLED] [--only report,startup,…]
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { cacheStates } from './cache.mjs';
import { copyUnderFreshIds, writeDays, writeLongSession, writeTinyFiles, writeWandering } from './loads.mjs';
import { show, stopwatch } from './measure.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: 'string', default: '500' },
    ccusage: { type: 'string' },
    package: { type: 'string' },
    runs: { type: 'string', default: '5' },
    only: { type: 'string', default: 'report,commands,shapes,policy,sweep,startup,long,last,hook,plugin' },
  },
});
const [folder] = positionals;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const node = (...args) => ({ argv: [process.execPath, ...args] });
const dist = values.package ? join(resolve(values.package), 'dist') : here('../../dist');
const hookreplay = (...args) => node(join(dist, 'hookreplay.cjs'), ...args);

const scratch = mkdtempSync(join(tmpdir(), 'hookreplay-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const time = stopwatch(scratch, Number(values.runs));
const { cold, fill, warm, grown } = cacheStates(scratch, time);
const uncached = (...args) => hookreplay(...args, '--no-cache');

function load(megabytes = Number(values.size)) {
  const target = join(scratch, `load-${megabytes}`);
  if (!existsSync(target)) copyUnderFreshIds(folder, target, megabytes);
  return target;
}

function ccusage(config) {
  const prefix = join(scratch, 'ccusage');
  if (!values.ccusage)
    execFileSync('npm', ['install', '--prefix', prefix, '--ignore-scripts', '--silent', 'ccusage@20.0.24']);
  const program = values.ccusage ?? join(prefix, 'node_modules/.bin/ccusage');
  return { argv: [program, 'claude', 'monthly', '--offline', '--json'], env: { CLAUDE_CONFIG_DIR: config } };
}

const BENCHMARKS = {
  report() {
    const report = hookreplay(load(), '--json');
    fill(report);
    const { firstDay, lastDay } = JSON.parse(time({ report: warm(report) }, 1).report.stdout).actual;
    const middle = new Date((Date.parse(firstDay) + Date.parse(lastDay)) / 2).toISOString().slice(0, 10);
    const commands = {
      ccusage: ccusage(load()),
      'split and parse, 1 thread': node(here('parse-loop.mjs'), load()),
      'first run': cold(report),
      'again, one session grown': grown(report, load()),
      'new: the later half of the dates': warm(hookreplay(load(), '--since', middle, '--json')),
      'new: a sweep of compact': warm(hookreplay('sweep', load(), '--policy', 'compact', '--json')),
      'new: audit': warm(hookreplay('audit', load(), '--json')),
    };
    show(
      `The report on ${values.size} MB. Targets: 4.5× first (the goal is 2), 0.6× again and 1× new, in 400 MB.`,
      time(commands),
      'ccusage',
    );
  },
  commands() {
    const path = load(values.size / 5);
    const library = `import { replay } from '${pathToFileURL(join(dist, 'index.js'))}';
      await replay({ paths: [${JSON.stringify(path)}], cache: true });`;
    const cases = join(scratch, 'cases.ndjson');
    const commands = {
      report: hookreplay(path),
      'report --html': hookreplay(path, '--html', join(scratch, 'page.html')),
      library: node('--input-type=module', '-e', library),
      audit: hookreplay('audit', path),
      'audit --by file': hookreplay('audit', path, '--by', 'file'),
      'audit --by block': hookreplay('audit', path, '--by', 'block'),
      'audit --by prompt': hookreplay('audit', path, '--by', 'prompt'),
      'audit --by source': hookreplay(
        'audit',
        ...[0, 1].map((copy) => join(path, `projects/copy-${copy}`)),
        '--by',
        'source',
      ),
      'report --quick': hookreplay(path, '--quick'),
      leaks: hookreplay('leaks', path),
      calls: hookreplay('calls', path),
      sweep: hookreplay('sweep', path),
      breakeven: hookreplay('breakeven', path),
      diff: { ...hookreplay('diff', 'spotify-shunt', 'haiku-shunt', path), status: 1 },
      ab: hookreplay('ab', '--control', join(path, 'projects/copy-0'), '--treatment', join(path, 'projects/copy-1')),
      capture: hookreplay('capture', path, '--policy', 'haiku-shunt', '--out', cases),
      test: hookreplay('test', cases, '--policy', 'haiku-shunt'),
      'apply --dry-run': hookreplay('apply', path, '--dry-run'),
    };
    const results = {};
    for (const [name, command] of Object.entries(commands)) {
      fill(command);
      Object.assign(results, time({ [name]: cold(command), [`${name}, again`]: warm(command) }, 1));
    }
    show(`Every command on ${values.size / 5} MB, first and again.`, results, 'report');
  },
  shapes() {
    const tiny = (count) => cold(hookreplay(writeTinyFiles(join(scratch, `tiny-${count}`), count), '--json'));
    show('Tiny files. Target: 4.4×, in 400 MB.', time({ '12,500': tiny(12_500), '50,000': tiny(50_000) }, 1), '12,500');
    const path = writeLongSession(join(scratch, 'one-session'), 40_000);
    const commands = {
      report: uncached(path, '--json'),
      'audit --by file': uncached('audit', path, '--by', 'file', '--json'),
      calls: uncached('calls', path),
    };
    show('One session of 370 MB. Target: 1.3×.', time(commands, 1), 'report');
  },
  policy() {
    const file = join(scratch, 'same.policy.ts');
    writeFileSync(
      file,
      `export { haikuShunt as default } from ${JSON.stringify(here('../../src/policies/haiku-shunt.ts'))};`,
    );
    const [builtIn, own] = ['haiku-shunt', file].map((policy) => uncached(load(), '--policy', policy, '--json'));
    show('A TypeScript policy. Target: 1.3×.', time({ 'built in': builtIn, 'from a file': own }, 3), 'built in');
  },
  scale() {
    const results = time({ once: uncached(load()), 'ten times as much': uncached(load(values.size * 10)) }, 3);
    show(`${values.size} MB and ten times that. Target: 11× the time, in 1 GB.`, results, 'once');
  },
  sweep() {
    const sweep = uncached('sweep', load(), '--vary', 'minLines=100,150,200,250,350,500,650,800,1200,2000');
    show(
      'A sweep. Target: 2× one report.',
      time({ 'one policy': uncached(load(), '--policy', 'haiku-shunt'), 'ten points': sweep }),
      'one policy',
    );
  },
  startup() {
    const commands = {
      node: node('-e', ''),
      '--version': hookreplay('--version'),
      '--help': hookreplay('--help'),
      '--demo': hookreplay('--demo'),
      '--demo, in colour': { ...hookreplay('--demo'), env: { FORCE_COLOR: '1' } },
    };
    show('Starting. Target: 1.5× bare node, the demo aside.', time(commands, 41), 'node');
  },
  long() {
    const session = (requests) => uncached(writeLongSession(join(scratch, `long-${requests}`), requests));
    show(
      'One long session. Target: 12×.',
      time({ '2,000 requests': session(2000), '20,000 requests': session(20_000) }),
      '2,000 requests',
    );
  },
  last() {
    const [year, week] = [365, 7].map((days) => writeDays(join(scratch, `days-${days}`), days));
    const commands = {
      'a week of files': uncached(week),
      'a year, --last 7d': uncached(year, '--last', '7d'),
      'a year': uncached(year),
    };
    show('A date range.', time(commands), 'a week of files');
  },
  hook() {
    const script = join(scratch, 'hook.sh');
    writeFileSync(
      script,
      '#!/bin/sh\nfile=$(jq -r ".tool_input.file_path // empty")\n[ -f "$file" ] && [ "$(wc -l <"$file")" -gt 350 ] && exit 2\nexit 0\n',
      { mode: 0o755 },
    );
    const replay = hookreplay(load(10), '--policy', script, '--json');
    const { runs } = JSON.parse(time({ replay }, 1).replay.stdout).policies[0].health;
    const payload = join(scratch, 'payload.json');
    writeFileSync(payload, JSON.stringify({ tool_name: 'Bash', tool_input: { command: 'ls' } }));
    const cores = availableParallelism();
    const alone = {
      argv: ['sh', '-c', `for i in $(seq ${Math.round(runs / cores)}); do "$0" <"$1"; done`, script, payload],
    };
    const name = `the hook alone, 1/${cores} as often`;
    show(
      `${runs} calls through a jq hook. Target: 1.3× its own time over the cores.`,
      time({ [name]: alone, replay }, 3),
      name,
    );
    const session = (calls) => uncached(writeWandering(join(scratch, `calls-${calls}`), calls), '--policy', script);
    const lengths = { '500 calls': session(500), '2,000 calls': session(2000) };
    show('The same hook on a growing transcript. Target: 4.4×.', time(lengths, 1), '500 calls');
  },
  plugin() {
    const plugin = join(scratch, 'plugin');
    time({ export: hookreplay('plugin', '--policy', 'haiku-shunt:maxDenies=1000+curator-plus', '--out', plugin) }, 1);
    writeFileSync(join(scratch, 'large.ts'), 'const value = compute(input);\n'.repeat(3000));
    writeFileSync(join(scratch, 'huge.log'), 'a line of a log, of the usual length for one\n'.repeat(100_000));
    truncateSync(join(scratch, 'huge.log'), 2 ** 31);
    const call = (name, event) => {
      writeFileSync(
        join(scratch, name),
        JSON.stringify({ session_id: 's', cwd: scratch, hook_event_name: 'PreToolUse', ...event }),
      );
      return {
        ...node(join(plugin, 'hooks/hook.cjs')),
        stdin: join(scratch, name),
        env: { CLAUDE_PLUGIN_DATA: join(scratch, 'data') },
      };
    };
    const noisy = { stdout: '\x1b[32mcompiling a module\x1b[0m\n'.repeat(900), stderr: '', interrupted: false };
    const commands = {
      node: node('-e', ''),
      'deny a Read': call('read', { tool_name: 'Read', tool_input: { file_path: 'large.ts' } }),
      'deny a Read of 2 GB': call('huge', { tool_name: 'Read', tool_input: { file_path: 'huge.log' } }),
      'deny a command': call('bash', { tool_name: 'Bash', tool_input: { command: 'cd . && cat large.ts | cat' } }),
      'clean 25 KB': call('post', {
        hook_event_name: 'PostToolUse',
        tool_name: 'Bash',
        tool_input: { command: 'make' },
        tool_response: noisy,
      }),
    };
    show('The exported plugin. Target: 1.5× bare node.', time(commands, 41), 'node');
  },
};

const chosen = values.only.split(',');
if (!folder || !chosen.every((name) => name in BENCHMARKS) || !(values.size > 0 && values.runs > 0)) {
  console.error(
    `Usage: npm run bench -- FOLDER [--size MB] [--runs N] [--ccusage PATH] [--package INSTALLED] [--only ${Object.keys(BENCHMARKS)}]`,
  );
  process.exit(2);
}
console.log(`Node ${process.versions.node}, ${availableParallelism()} cores, ${cpus()[0]?.model}`);
for (const name of chosen) BENCHMARKS[name]();
