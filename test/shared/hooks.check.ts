import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyseCommand } from '../../src/shell/analyse-command.ts';
import { analyseWhenNeeded } from '../../src/shell/defer-analysis.ts';
import { cli, json } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { CORPUS, recording } from './material.ts';

// The whole corpus takes minutes through a hook, so that is on request.
const HISTORIES = [
  recording('9-shell-shapes').projects,
  process.env.WHOLE_CORPUS ? CORPUS : `${CORPUS}/rcgray__claude-code-bug-phantom-reads-17407`,
];

async function expectAgreement(path, builtIn, hook) {
  const pairs = (await replay(path, [builtIn, hook])).calls.map(({ source, policies }) => [
    source,
    policies[builtIn].decision,
    policies[hook].decision,
  ]);
  const decided = pairs.filter((pair) => !pair.includes('undetermined'));
  expect(decided.filter(([, ours, theirs]) => ours !== theirs)).toEqual([]);
  expect(decided.length / pairs.length).toBeGreaterThan(path.includes('9-shell-shapes') ? 0.999 : 0.9);
}

test.each(HISTORIES)('the exported plugin decides as the built-in does on %s', { timeout: 1_200_000 }, async (path) => {
  const plugin = `${scratch()}/plugin`;
  await cli(['plugin', '--policy', 'haiku-shunt', '--out', plugin]);
  await expectAgreement(path, 'haiku-shunt', plugin);
});

// SPOTIFY_SHUNT is a copy of plugins/shunt from github.com/spotify/portal-ai-plugins.
test.runIf(process.env.SPOTIFY_SHUNT).each(HISTORIES)(
  "Spotify's plugin decides as spotify-shunt does on %s",
  { timeout: 1_200_000 },
  (path) => expectAgreement(path, 'spotify-shunt', process.env.SPOTIFY_SHUNT),
);

test('cases captured from the corpus pass, and fail under another threshold', async () => {
  const file = `${scratch()}/cases.ndjson`;
  expect((await json(['capture', CORPUS, '--policy', 'haiku-shunt', '--out', file])).added).toBeGreaterThan(100);
  expect((await cli(['test', file, '--policy', 'haiku-shunt'])).status).toBe(0);
  expect((await cli(['test', file, '--policy', 'haiku-shunt:minLines=800'])).status).toBe(1);
  expect(readFileSync(file, 'utf8')).not.toMatch(/\/(Users|home)\/(dev|coder|runner)\b/);
});

test('putting off the parse changes nothing for any real command', async () => {
  const view = ({ reads, writes, writesAnything, cwdAfter }) => ({ reads, writes, writesAnything, cwdAfter });
  for (const { command = '' } of (await replay(CORPUS)).calls) {
    expect(view(analyseWhenNeeded(command, '/p', '/h')), command).toEqual(view(analyseCommand(command, '/p', '/h')));
  }
});
