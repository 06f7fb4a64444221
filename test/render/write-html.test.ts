import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { prepareOutput, printResult } from '../../src/cli/print.ts';
import { line } from '../../src/render/page.ts';
import { scratch } from '../support/scratch.ts';

const screen = ({ command }) => [line(`screen: ${command}`)];
const page = ({ command }) => [{ kind: 'title', text: 'audit', detail: '1 session' }, line(`page: ${command}`)];

async function print(flags, warnings = []) {
  const home = scratch();
  vi.stubEnv('HOME', home).stubEnv('CLAUDE_CONFIG_DIR', `${home}/.claude`);
  for (const name of ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME']) vi.stubEnv(name, home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  try {
    await printResult({ command: 'cat src/cart.ts' }, warnings, flags, screen, page);
    return spies.map(({ mock }) => mock.calls.map(([text]) => text).join(''));
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

test('--html writes its own page, says where, and prints as usual', async () => {
  const html = `${scratch()}/new/report.html`;
  const [printed, said] = await print({ html });
  expect(printed).toBe(' screen: cat src/cart.ts\n');
  expect(said.split('\n')).toEqual([`Wrote ${html}`, expect.stringMatching(/projects, files.*--redact/), '']);
  expect(readFileSync(html, 'utf8')).toMatch(/<title>audit · 1 session<[\s\S]*page: cat src\/cart\.ts/);
  expect((await print({ html, json: true }))[0]).toBe((await print({ json: true }))[0]);
});

test('the page obeys --redact, and carries the warnings', async () => {
  const html = `${scratch()}/report.html`;
  await print({ html, redact: true }, [
    { code: 'bad-line', message: 'A line is not JSON', count: 2, sources: ['shop/a.jsonl:3'] },
  ]);
  expect(readFileSync(html, 'utf8')).toContain('A line is not JSON');
  expect(readFileSync(html, 'utf8')).not.toMatch(/cart\.ts|shop/);
});

test('it replaces no input, no transcript and no page of another maker', async () => {
  const folder = scratch({ 'index.html': '<!doctype html><p>mine', 'empty.jsonl': '', input: '' });
  const check = (name) => () => prepareOutput({ html: `${folder}/${name}`, json: true }, [folder, `${folder}/input`]);
  expect(check('index.html')).toThrow(/not a page that hookreplay wrote/);
  expect(check('empty.jsonl')).toThrow(/named like an input/);
  expect(check('input')).toThrow(/reads it/);
  await expect(print({ html: `${folder}/index.html` })).rejects.toThrow(/not a page/);
  expect(readFileSync(`${folder}/index.html`, 'utf8')).toBe('<!doctype html><p>mine');
});
