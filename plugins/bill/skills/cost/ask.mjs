// Prints the part of hookreplay's JSON that answers one question. The whole is some 15,000 tokens, which every later
// request of the session would pay for. The skill may run this without asking, so it runs only commands that read.
import { spawnSync } from 'node:child_process';

const ROWS = 5;

function fail(message) {
  console.error(message);
  process.exit(1);
}

function hookreplay(...args) {
  // The shell finds npm's .cmd file on Windows, and the variable stops it from taking one in the project.
  const env = { ...process.env, NoDefaultCurrentDirectoryInExePath: '1' };
  const options = { shell: true, env, encoding: 'utf8', maxBuffer: Infinity };
  const { status, stdout, stderr } = spawnSync(['hookreplay', ...args, '--json'].join(' '), options);
  if (status === 0) return JSON.parse(stdout);
  return fail(
    `${stderr.trim().slice(-1000)}\nThis skill needs the hookreplay command on the PATH, and a history to read.`,
  );
}

const pick = (object, keys) => Object.fromEntries(keys.split(' ').map((key) => [key, object[key]]));
const first = (rows, keys) => rows.slice(0, ROWS).map((row) => pick(row, keys));
const bill = ({ actual }) => pick(actual, 'costUsd lowerBound sessions requests firstDay lastDay cacheMisses');

function session(id) {
  const audit = hookreplay('audit', '--session', id);
  return {
    ...bill(audit),
    ...pick(audit.dearestSessions[0] ?? {}, 'firstTokens peakTokens compactions'),
    subagentUsd: audit.story?.subagentUsd,
    models: first(audit.models, 'model costUsd'),
    causes: first(audit.causes, 'cause costUsd'),
    thinking: pick(audit.thinking, 'costUsd estimated'),
    dearestPrompts: first(audit.dearestPrompts, 'prompt costUsd count contextTokens'),
    missesByCause: first(audit.missesByCause, 'cause count costUsd'),
  };
}

function advice() {
  const [report, audit] = [hookreplay('report'), hookreplay('audit')];
  const tried = [...report.recommendedHooks, ...report.settings].filter(({ status }) => status !== 'not-recommended');
  return {
    ...bill(report),
    baseline: pick(report.baseline, 'costUsd why'),
    recommendation: pick(report.recommendation, 'policy why step savingUsd worstSavingUsd'),
    settings: first(tried, 'label status savingUsd worstSavingUsd catch step'),
    habits: first(audit.habits, 'label advice savingUsd times'),
    causes: first(audit.causes, 'cause costUsd'),
  };
}

const [question, id = '', ...rest] = process.argv.slice(2);
let answer;
if (question === 'session' && /^\w[\w-]*$/.test(id) && rest.length === 0) answer = session(id);
else if (question === 'advice' && id === '') answer = advice();
else fail('Usage: ask.mjs session ID, or ask.mjs advice');
console.log(JSON.stringify(answer, (_, value) => (typeof value === 'number' ? Number(value.toFixed(3)) : value)));
