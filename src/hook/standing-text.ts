import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PROSE_BYTES_PER_TOKEN = 3.5;
const ENTRY_TOKENS = 15;

/** An estimate of what a plugin adds to every request: the descriptions of its agents, skills and commands. */
export function standingTokens(root: string): number {
  const list = (folder: string): string[] =>
    existsSync(join(root, folder)) ? readdirSync(join(root, folder)).map((name) => join(root, folder, name)) : [];
  const files = [...list('agents'), ...list('commands'), ...list('skills').map((skill) => join(skill, 'SKILL.md'))];
  let tokens = 0;
  for (const file of files.filter((path) => path.endsWith('.md') && existsSync(path))) {
    const header = /^\s*---\r?\n([\s\S]*?)\n---/.exec(readFileSync(file, 'utf8'))?.[1] ?? '';
    const description = /^description:(.*(?:\r?\n[ \t].*)*)/m.exec(header)?.[1] ?? '';
    tokens += ENTRY_TOKENS + Buffer.byteLength(description.trim()) / PROSE_BYTES_PER_TOKEN;
  }
  return Math.round(tokens);
}
