import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isWorker } from '../policy-contract/policy.ts';
import { canonicalModel } from '../session/model.ts';
import type { Manifest } from './settings-file.ts';

const PROSE_BYTES_PER_TOKEN = 3.5;
const ENTRY_TOKENS = 15;
/** As Claude Code 2.1.358 resolves them. */
const MODEL_ALIASES = new Map([
  ['haiku', 'claude-haiku-5-5'],
  ['sonnet', 'claude-sonnet-5-6'],
  ['opus', 'claude-opus-5-6'],
  ['fable', 'claude-fable-5-2'],
]);

/** An estimate of what a plugin adds to every request: the descriptions of its agents, skills and commands. */
export function standingTokens(root: string, manifest: Manifest): number {
  const skills = filesAt(join(root, 'skills')).map((skill) => join(skill, 'SKILL.md'));
  let tokens = 0;
  for (const file of [...agentFiles(root, manifest), ...filesAt(join(root, 'commands')), ...skills].filter(isMarkdown))
    tokens += ENTRY_TOKENS + Buffer.byteLength(headerField(file, 'description')) / PROSE_BYTES_PER_TOKEN;
  return Math.round(tokens);
}

/** The model of the agent that a plugin's denials offer: its reader, or else the one model that all its agents name. */
export function workerModel(root: string, manifest: Manifest): string | undefined {
  const agents = agentFiles(root, manifest).filter(isMarkdown);
  const readers = agents.filter((file) => /read[^\\/]*$/i.test(file));
  const workers = agents.filter((file) => isWorker(file.slice(0, -'.md'.length)));
  const likeliest = [readers, workers].find((files) => files.length > 0) ?? agents;
  const models = new Set(
    likeliest.map((file) => canonicalModel(/^["']?([^\s"']*)/.exec(headerField(file, 'model'))?.[1] ?? '')),
  );
  const [model] = [...models].map((name) => MODEL_ALIASES.get(name) ?? name);
  return models.size === 1 && model?.startsWith('claude-') ? model : undefined;
}

function agentFiles(root: string, { agents }: Manifest): string[] {
  const named = [agents].flat().filter((path) => typeof path === 'string');
  return [...new Set(['agents', ...named].flatMap((path) => filesAt(join(root, path))))];
}

function filesAt(path: string): string[] {
  if (!existsSync(path)) return [];
  return statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path];
}

function isMarkdown(path: string): boolean {
  return path.endsWith('.md') && existsSync(path);
}

function headerField(file: string, name: string): string {
  const header = /^\s*---\r?\n([\s\S]*?)\n---/.exec(readFileSync(file, 'utf8'))?.[1] ?? '';
  return new RegExp(`^${name}:(.*(?:\\r?\\n[ \\t].*)*)`, 'm').exec(header)?.[1]?.trim() ?? '';
}
