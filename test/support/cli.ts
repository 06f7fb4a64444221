import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { scratch } from './scratch.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = `${ROOT}dist/hookreplay.cjs`;

/** Starts the built command with a scratch home and nothing of the caller's environment but PATH. */
export function start(args, { env = {}, cwd = ROOT, node = [], bin = BIN } = {}) {
  const home = scratch();
  return spawn(process.execPath, [...node, bin, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude`, TZ: 'UTC', ...env },
  });
}

export async function cli(args, { input = '', ...options } = {}) {
  const child = start(args, options);
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, status] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    new Promise((resolve) => child.on('close', resolve)),
  ]);
  return { stdout, stderr, status };
}

export async function json(args, options = {}) {
  const { stdout, stderr, status } = await cli([...args, '--json'], options);
  expect(status, stderr).toBe(options.status ?? 0);
  return JSON.parse(stdout);
}

export function parseLines(content) {
  return content
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export async function calls(args, options = {}) {
  const { stdout, stderr, status } = await cli(['calls', ...args], options);
  expect(status, stderr).toBe(0);
  return parseLines(stdout);
}

export function policyFlags(...policies) {
  return policies.flatMap((policy) => ['--policy', policy]);
}
