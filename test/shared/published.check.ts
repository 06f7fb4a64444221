// Two published experiments with real models, which nothing here was fitted to. Each check rebuilds the control runs from
// a checkout of the study, predicts the other arm from them, and prints that beside what was measured. Never tune to them:
// the assertions are only that the rebuilt runs cost what was published, and what docs/accuracy.md says of each direction.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sum } from '../../src/base/lists.ts';
import { signedPercent } from '../../src/render/format.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { Script } from '../support/session.ts';

const { TURNS_NOT_TOKENS, COMPACTION_EXPERIMENT } = process.env;
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** Adds one request with its published usage, and its calls with their results. */
function addRequest(script, model, usage, calls = []) {
  const id = `${script.id}_${script.rows.length}`;
  const uses = calls.map(({ name, input }, at) => ({ type: 'tool_use', id: `toolu_${id}_${at}`, name, input }));
  const content = uses.length > 0 ? uses : [{ type: 'text', text: 'Done.' }];
  script.timeMs += 10_000;
  script.row({ type: 'assistant', message: { id: `msg_${id}`, model, stop_reason: 'tool_use', content, usage } });
  calls.forEach(({ text, detail, isError }, at) => {
    const result = { type: 'tool_result', tool_use_id: uses[at].id, content: text, is_error: isError };
    script.row({ type: 'user', toolUseResult: detail, message: { content: [result] } });
  });
}

// "Tokens Are Cheap, Turns Are Not", github.com/hmassa14/TurnsNotTokens at 48f5ef6.
// These are the tasks in which the plugin, as shipped, denied a read.
const TASKS = ['SB1', 'SB2', 'SC1', 'SC3', 'SC4', 'SC5', 'HM4', 'HM5'];
// A run's data does not give the length of a file that it read in windows. The tasks are about long files.
const ASSUMED_FILE_LINES = 2000;
// The strict arm's rule: no Read of a long file, whatever its window.
const STRICT_SHUNT = `import { allow, byLinesAlone, definePolicy } from 'hookreplay';
export default definePolicy({
  name: 'strict',
  about: 'Denies every Read of a long file.',
  options: {},
  traits: () => ({ thresholds: byLinesAlone(350), overheadTokens: 120 }),
  before({ tool, path }, { files }) {
    const file = tool === 'Read' ? files.stat(path) : 'missing';
    const long = file !== 'missing' && file.minNewlines > 350;
    return long ? { decision: 'deny', reason: 'long', message: 'x'.repeat(120), path } : allow('short');
  },
});`;

/** A published call, with filler of its result's size. */
function rebuildCall({ name, input, is_error: isError, result_chars: chars = 0, result_lines: lines }) {
  if (name !== 'Read' || isError || !lines) return { name, input, isError, text: 'x'.repeat(chars) };
  const startLine = input.offset || 1;
  const numbers = Array.from({ length: lines }, (_, at) => `${startLine + at}\t`);
  const filler = 'x'.repeat(Math.max(0, Math.round((chars - numbers.join('\n').length) / lines)));
  const totalLines = lines === input.limit ? Math.max(ASSUMED_FILE_LINES, startLine + lines) : startLine - 1 + lines;
  const file = { content: numbers.map(() => filler).join('\n'), numLines: lines, startLine, totalLines };
  return { name, input, text: numbers.map((number) => number + filler).join('\n'), detail: { type: 'text', file } };
}

test.skipIf(!TURNS_NOT_TOKENS)('a strict shunt raises the bill, as was measured', async () => {
  const grid = `${TURNS_NOT_TOKENS}/shunt-eval/results/06-natural-clean-grid`;
  const runs = readdirSync(grid).filter((name) => TASKS.some((task) => name.startsWith(`${task}-stock-`)));
  const transcripts = runs.map((id) => {
    const { requests, tool_calls: calls } = readJson(`${grid}/${id}/transcript_parsed.json`);
    const script = new Script({ id });
    for (const { request_id: request, model, usage } of requests)
      addRequest(script, model, usage, calls.filter((call) => call.request_id === request).map(rebuildCall));
    return [`${id}.jsonl`, script.text()];
  });
  // A row has each arm's mean cost with its range, the change, the seconds, and each arm's mean requests.
  const table = readFileSync(`${grid}/summary-enforced.txt`, 'utf8');
  const rows = TASKS.map((task) =>
    new RegExp(String.raw`^${task} .*? ([\d.]+) \[.*?\] +([\d.]+) \[.*?\] +\S+ +\S+ +([\d.]+)/([\d.]+)`, 'm').exec(
      table,
    ),
  );
  const total = (column) => sum(rows, (row) => (Number(row[column]) * runs.length) / TASKS.length);
  const requests = (column) => sum(rows, (row) => Math.round((row[column] * runs.length) / TASKS.length));

  const policy = scratchFile('strict.policy.ts', STRICT_SHUNT);
  const { actual, policies, assumptions } = await replay(scratch(Object.fromEntries(transcripts)), [policy]);
  const [{ expectedUsd, harm }] = policies;
  const predicted = expectedUsd / actual.costUsd - 1;
  const turns = harm.extraTurns.targeted * (1 - assumptions.pageShare) + harm.extraTurns.page * assumptions.pageShare;
  console.log(
    `Strict shunt: measured ${signedPercent(total(2) / total(1) - 1)} and ${requests(4) - requests(3)} more requests;`,
    `predicted ${signedPercent(predicted)} and ${Math.round(turns)}`,
  );
  expect(actual.costUsd).toBeCloseTo(total(1), 1);
  expect(actual.requests).toBe(requests(3));
  expect(predicted).toBeGreaterThan(0);
});

// github.com/agent-discipline/compaction-experiment at 2f48aad. It published each arm's tokens and cost but no transcripts,
// so a control run is rebuilt as a context that grows evenly, once for each of these guesses at what was not published.
const GUESSES = [15_000, 25_000].flatMap((firstPrompt) =>
  [0.3, 0.6].map((outputShare) => ({ firstPrompt, outputShare })),
);

function evenRun(model, tokens, requests, { firstPrompt, outputShare }) {
  // The prompts and the answers add up to the published tokens.
  const growth = (tokens / requests - firstPrompt) / ((requests - 1) / 2 + outputShare);
  const promptAt = (at) => (at < 0 ? 0 : Math.round(firstPrompt + at * growth));
  const script = new Script();
  for (let at = 0; at < requests; at++) {
    const written = promptAt(at) - promptAt(at - 1);
    const usage = {
      input_tokens: 0,
      output_tokens: Math.round(growth * outputShare),
      cache_read_input_tokens: promptAt(at - 1),
      cache_creation_input_tokens: written,
      // It ran on a subscription, whose cache lasts an hour.
      cache_creation: { ephemeral_1h_input_tokens: written },
    };
    const text = 'x'.repeat(Math.round(growth * (1 - outputShare) * 3));
    addRequest(script, model, usage, [{ name: 'Bash', input: { command: 'make' }, text }]);
  }
  return { file: script.file(), peak: promptAt(requests - 1) };
}

/** The run with the published tokens that has the published cost: fewer requests write more, and so cost more. */
async function rebuildControl({ model, mean_tokens: tokens, mean_cost_usd: costUsd }, guess) {
  let [fewest, most] = [30, Math.floor(tokens / guess.firstPrompt / 3)];
  while (fewest < most) {
    const middle = Math.floor((fewest + most) / 2);
    if ((await replay(evenRun(model, tokens, middle, guess).file)).actual.costUsd > costUsd) fewest = middle + 1;
    else most = middle;
  }
  return evenRun(model, tokens, fewest, guess);
}

async function predictCompaction(model) {
  const { rows } = readJson(`${COMPACTION_EXPERIMENT}/docs/results/main-2026-11-18/summary.json`);
  const [control, compact] = ['control', 'compact'].map((arm) =>
    rows.find((row) => row.model === model && row.condition === arm),
  );
  const measured = compact.mean_cost_usd / control.mean_cost_usd - 1;
  const lines = [
    `${model}: measured ${signedPercent(measured)}, with ${Math.round(compact.mean_compactions)} compactions`,
  ];
  const predicted = [];
  for (const guess of GUESSES) {
    const { file, peak } = await rebuildControl(control, guess);
    const {
      actual,
      policies: [{ expectedUsd }],
    } = await replay(file, ['compact:window=100000']);
    expect(actual.costUsd / control.mean_cost_usd).toBeCloseTo(1, 1);
    predicted.push(expectedUsd / actual.costUsd - 1);
    lines.push(
      `  predicted ${signedPercent(predicted.at(-1))} from ${JSON.stringify({ ...guess, requests: actual.requests, peak })}`,
    );
  }
  console.log(lines.join('\n'));
  return predicted;
}

test.skipIf(!COMPACTION_EXPERIMENT)("a 100k window halves Haiku's bill and more, as was measured", async () => {
  expect(Math.max(...(await predictCompaction('claude-haiku-5-5')))).toBeLessThan(-0.5);
});

test.skipIf(!COMPACTION_EXPERIMENT)('on Sonnet it promises no large saving, and none was measured', async () => {
  expect(Math.min(...(await predictCompaction('claude-sonnet-5-5')))).toBeGreaterThan(-0.2);
});
