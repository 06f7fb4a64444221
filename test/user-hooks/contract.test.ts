import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseLines, ROOT } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, recorded, sessionOf } from '../support/session.ts';
import { drive, rowsOf } from './small-hooks.ts';

test('each kind of answer gets the outcome that the real client gave it', async () => {
  const rows = rowsOf('hook-contract');
  const blocks = rows.flatMap(({ message }) => (Array.isArray(message?.content) ? message.content : []));
  const uses = blocks.filter(({ type }) => type === 'tool_use');
  const label = `node ${ROOT}test/user-hooks/contract-hook.mjs`;
  const hook = (who) => ({ matcher: 'Bash', hooks: [{ type: 'command', command: `${label} ${who}`, timeout: 4 }] });
  const settings = scratchFile(
    'settings.json',
    JSON.stringify({ hooks: { PreToolUse: [hook('A'), hook('B')], PostToolUse: [hook('A')] } }),
  );
  const unhooked = sessionOf(...uses.map(({ input }) => bash(input.command, input.command.slice(5))));
  const { calls, result } = await drive(unhooked, settings);

  expect(uses).toHaveLength(33);
  uses.forEach(({ id, input }, index) => {
    const name = input.command.slice(5);
    const real = blocks.find((block) => block.tool_use_id === id);
    const { decision, after: { replacement, context } = {} } = calls[index];
    const ours = (text) => text?.replace(label, 'node /home/dev/rig/hooks/contract.mjs');
    expect(decision.decision, name).toBe(real.is_error ? 'deny' : 'allow');
    if (real.is_error && name !== 'rewrite-partial') {
      expect(ours(`${decision.bare ? '' : 'PreToolUse:Bash hook error: '}${decision.message}`), name).toBe(
        real.content,
      );
    } else if (!real.is_error) {
      expect(decision.rewrite === 'unpriced' || replacement !== undefined, name).toBe(real.content !== name);
      if (replacement) expect(replacement.text).toBe(real.content);
    }
    const reminders = rows
      .filter(({ attachment }) => attachment?.toolUseID === id)
      .flatMap(({ rendered = [] }) => rendered.map(({ content }) => content));
    if (name !== 'stop') expect([decision.context, context].filter(Boolean).map(ours), name).toEqual(reminders);
  });
  const errors = rows.filter(({ attachment }) => attachment?.type === 'hook_non_blocking_error').length;
  const { crashes, rejected, timeouts, stops } = result.health;
  // The client logs no error for text before the JSON, an input that does not fit, or an output of another shape.
  expect([crashes + rejected, timeouts, stops]).toEqual([errors + 3, 1, 1]);
});

test('matchers, `if` rules and stdin fields are those of the real client', async () => {
  const folder = scratch({
    'log.sh': '#!/bin/sh\nprintf \'{"tag":"%s","stdin":%s}\\n\' "$1" "$(cat)" > "$(mktemp "$LOG/XXXXXX")"\n',
    'log/.keep': '',
  });
  const settings = readFileSync(`${recorded('hook-stdin')}/settings.json`, 'utf8').replaceAll(
    '/home/dev/rig/hooks/log-stdin.sh',
    `${folder}/log.sh`,
  );
  await replay(recorded('hook-stdin'), [scratchFile('settings.json', settings)], {
    hookEnv: { LOG: `${folder}/log` },
    hooks: { sandbox: false },
  });

  const shape = ({ tag, stdin }) =>
    [
      stdin.tool_use_id,
      tag,
      stdin.hook_event_name,
      stdin.tool_name,
      stdin.agent_type,
      Object.keys(stdin).sort(),
      Object.keys(stdin.tool_response ?? {}).sort(),
    ].join(' ');
  const received = readdirSync(`${folder}/log`).flatMap((name) =>
    parseLines(readFileSync(`${folder}/log/${name}`, 'utf8')),
  );
  expect(received.map(shape).sort()).toEqual(
    parseLines(readFileSync(`${recorded('hook-stdin')}/received.txt`, 'utf8'))
      .map(shape)
      .sort(),
  );
});
