// Stands in for `claude -p`. STAND_IN names a folder: script.json there says how it behaves, and calls.jsonl is its log.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const args = process.argv.slice(2);
const flag = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const { STAND_IN, CLAUDE_CONFIG_DIR } = process.env;
const script = JSON.parse(read(join(STAND_IN, 'script.json')));
const own = JSON.parse(flag('--settings').startsWith('{') ? flag('--settings') : read(flag('--settings')));
const users = flag('--setting-sources') ? {} : JSON.parse(read(join(CLAUDE_CONFIG_DIR, 'settings.json')) || '{}');
const effective = { ...users, ...own };
const asked = flag('--model') ?? process.env.ANTHROPIC_MODEL ?? effective.model ?? 'opus';
const model = { opus: 'claude-opus-5-6', sonnet: 'claude-sonnet-5-6' }[asked] ?? asked;
const session_id = flag('--session-id') ?? randomUUID();
const emit = (event) => console.log(JSON.stringify({ ...event, session_id }));

const plugins = flag('--plugin-dir') ? [{ source: 'arm@inline' }] : [];
const init = {
  type: 'system',
  subtype: 'init',
  model,
  tools: ['Bash'],
  plugins,
  claude_code_version: '2.1.358',
  ...script.init,
};
let total_cost_usd = 0;
const result = (more) => emit({ type: 'result', subtype: 'success', is_error: false, total_cost_usd, ...more });

/** A million tokens of input cost $4 on Opus, and $2 on Sonnet. */
function request(sessionId, usd) {
  const usage = { input_tokens: Math.round((usd * 1e6) / (model.includes('sonnet') ? 2 : 4)), output_tokens: 0 };
  const message = { id: randomUUID(), role: 'assistant', model, content: [], stop_reason: 'end_turn', usage };
  const folder = join(CLAUDE_CONFIG_DIR, 'projects', process.cwd().replace(/\W/g, '-'));
  mkdirSync(folder, { recursive: true });
  const row = { type: 'assistant', sessionId, uuid: randomUUID(), timestamp: new Date().toISOString(), message };
  appendFileSync(join(folder, `${sessionId}.jsonl`), `${JSON.stringify(row)}\n`);
  return message;
}

let number;
function work(prompt) {
  const log = join(STAND_IN, 'calls.jsonl');
  number ??= read(log).split('\n').length;
  const act = { usd: 0.1, ...script.every, ...script.models?.[model], ...script.calls?.[number] };
  const stray =
    act.stray && spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { detached: true, stdio: 'ignore' });
  if (stray) stray.unref();
  total_cost_usd += act.usd;
  emit({ type: 'assistant', message: request(session_id, act.usd) });
  if (act.hookUsd) request(randomUUID(), act.hookUsd);
  const seen = {
    files: readdirSync('.').sort(),
    claudeMd: read('CLAUDE.md'),
    settings: own,
    env: process.env,
    cwd: process.cwd(),
  };
  appendFileSync(log, `${JSON.stringify({ prompt, args, model, pids: [process.pid, stray?.pid], ...seen })}\n`);
  act.events?.forEach(emit);
  if (!act.idle) writeFileSync('done', 'done\n');
  if (!act.hang) return result(act.result);
  setTimeout(() => {}, 60_000);
  process.on('SIGINT', () => {
    result({ subtype: 'error_during_execution', is_error: true, terminal_reason: 'aborted_tools' });
    process.exit(0);
  });
}

process.stdout.on('error', () => {});
emit(init);
for await (const line of createInterface({ input: process.stdin })) {
  const { type, message } = JSON.parse(line);
  if (type === 'control_request') {
    const applied = { model, effort: flag('--effort') ?? effective.effortLevel ?? 'medium' };
    const response = { effective, sources: [{ settings: users }, { settings: own }], applied, ...script.settings };
    emit({ type: 'control_response', response: { response } });
  } else if (message.content === '/cost') result();
  else work(message.content);
}
