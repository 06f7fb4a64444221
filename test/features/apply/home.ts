import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, json } from '../../support/cli.ts';
import { scratch } from '../../support/scratch.ts';

/** A history of these scripts. A subagent's is of the type `agentType`. */
export function folderOf(scripts) {
  const files = scripts.flatMap((script) => {
    if (!script.agentId) return [[`${script.id}.jsonl`, script.text()]];
    const name = `${script.id}/subagents/agent-${script.agentId}`;
    const meta = { agentType: script.agentType ?? 'general-purpose', toolUseId: script.toolUseId };
    return [
      [`${name}.jsonl`, script.text()],
      [`${name}.meta.json`, JSON.stringify(meta)],
    ];
  });
  return scratch(Object.fromEntries(files));
}

/** A scratch home that several commands share. */
export function homeWith(settings, files = {}) {
  const home = scratch({ ...(settings !== undefined && { '.claude/settings.json': settings }), ...files });
  const data = join(home, process.platform === 'darwin' ? 'Library/Application Support' : '.local/share', 'hookreplay');
  const file = join(home, '.claude/settings.json');
  const options = (more = {}) => ({
    cwd: home,
    ...more,
    env: { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude'), ...more.env },
  });
  const recordFile = join(data, 'applied.json');
  const record = () => JSON.parse(readFileSync(recordFile, 'utf8'));
  return {
    home,
    data,
    file,
    recordFile,
    record,
    options,
    text: () => (existsSync(file) ? readFileSync(file, 'utf8') : undefined),
    settings: () => JSON.parse(readFileSync(file, 'utf8')),
    cli: (args, more) => cli(args, options(more)),
    json: (args, more) => json(args, options(more)),
    apply: (policy, ...args) => json(['apply', '--yes', '--policy', policy, ...args], options()),
    undo: (...args) => json(['apply', '--undo', '--yes', ...args], options()),
    /** Moves the applies back in time, oldest first, so that recorded sessions come after them. */
    backdate(...timesMs) {
      const stored = record();
      for (const [at, each] of stored.applied.entries())
        each.appliedAt = new Date(timesMs[at] ?? timesMs[0]).toISOString();
      writeFileSync(recordFile, JSON.stringify(stored));
    },
  };
}
