import { readdirSync, readFileSync } from 'node:fs';
import { vi } from 'vitest';
import { Launcher } from '../../src/user-hooks/launcher.ts';
import * as loading from '../../src/user-hooks/load-hooks.ts';
import * as running from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratchFile } from '../support/scratch.ts';
import { recorded } from '../support/session.ts';

// Where no sandbox can start, a settings file or a plugin needs a yes.
export const [cli, json, calls] = [running.cli, running.json, running.calls].map(
  (run) => (args, options) => run([...args, '--yes'], options),
);

/** A hook in Node. `body` sees `event`, `fs`, `deny(reason)` and `answer(fields)`. */
export function nodeHook(body) {
  return `#!/usr/bin/env node
const fs = require('node:fs');
const event = JSON.parse(fs.readFileSync(0, 'utf8'));
const answer = (fields) => console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: event.hook_event_name, ...fields } }));
const deny = (permissionDecisionReason) => answer({ permissionDecision: 'deny', permissionDecisionReason });
${body}`;
}
export const hookFile = (body) => scratchFile('hook.cjs', nodeHook(body));
export const settingsWith = (handler, event = 'PreToolUse', more = {}) =>
  JSON.stringify({ ...more, hooks: { [event]: [{ hooks: [{ type: 'command', ...handler }] }] } });
export const decisions = ({ calls: rows }) => rows.map(({ policies }) => Object.values(policies)[0].decision);

/** What hooks and filters print during a replay. */
export async function printedBy(policy, transcript, options = {}) {
  const spy = vi.spyOn(Launcher.prototype, 'run');
  try {
    await replay(transcript, [policy], options);
    const runs = await Promise.all(spy.mock.results.map(({ value }) => value));
    return runs.map(({ stdout }) => stdout).join('');
  } finally {
    spy.mockRestore();
  }
}

export const seenBy = (script, transcript, hooks = {}) =>
  printedBy(scratchFile('hook.sh', `#!/bin/sh\n{ ${script}; } 2>&1; exit 0`), transcript, {
    hooks: { blocksReads: false, ...hooks },
  });

/** Hooks as settings hold them. `handlers` maps an event, or an event and its matcher, to commands or handlers. */
export function hooksOf(handlers) {
  const hooks = {};
  for (const [key, given] of Object.entries(handlers)) {
    const [event, matcher] = key.split(' ');
    const list = [given]
      .flat()
      .map((item) => ({ type: 'command', ...(typeof item === 'string' ? { command: item } : item) }));
    hooks[event] = [...(hooks[event] ?? []), { matcher, hooks: list }];
  }
  return hooks;
}

export const settingsOf = (handlers, more = {}) => JSON.stringify({ hooks: hooksOf(handlers), ...more });
export const settingsFile = (handlers, more = {}) => scratchFile('settings.json', settingsOf(handlers, more));

export function rowsOf(name) {
  const file = readdirSync(recorded(name)).find((entry) => entry.endsWith('.jsonl'));
  return running.parseLines(readFileSync(`${recorded(name)}/${file}`, 'utf8'));
}

export const realCost = (name) => JSON.parse(readFileSync(`${recorded(name)}/truth.json`, 'utf8')).costUsd;
export const realResults = (name) =>
  rowsOf(name)
    .flatMap(({ message }) => (Array.isArray(message?.content) ? message.content : []))
    .filter(({ type }) => type === 'tool_result');

/** Replays, and also gives what the hooks answered to each call and event, with its text. */
export async function drive(paths, policy, options = {}) {
  const [asked, events, told] = [[], [], []];
  const load = loading.loadHooks;
  const watch = (run) => ({
    ...run,
    async event(occasion) {
      const answer = await run.event(occasion);
      events.push({ occasion, ...answer });
      told.push(answer?.context);
      return answer;
    },
    async before(call, files) {
      const decision = await run.before(call, files);
      asked.push({ call, decision });
      told.push(decision.message && `deny: ${decision.message}`, decision.context);
      return decision;
    },
    async after(call, output, files) {
      const after = await run.after(call, output, files);
      asked.at(-1).after = after;
      told.push(after?.context);
      return after;
    },
  });
  const spy = vi.spyOn(loading, 'loadHooks').mockImplementation(async (...args) => {
    const loaded = await load(...args);
    return { ...loaded, start: (host) => watch(loaded.start(host)) };
  });
  const { policies, actual } = await replay(paths, [policy], options).finally(() => spy.mockRestore());
  return { calls: asked, events, told: told.filter(Boolean), actual, result: policies[0] };
}
