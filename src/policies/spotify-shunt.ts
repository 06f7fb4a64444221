// Models the hooks of Spotify's shunt plugin 0.2.0 (github.com/spotify/portal-ai-plugins), quirks included.
// Its Bash hook does not parse the command: it takes the first word that is not an option as the file.
import { asText, isWindowed } from '../base/fields.ts';
import { definePolicy } from '../policy-contract/define-policy.ts';
import { allow, byLinesAlone, type Call, type Decision, NOT_MATCHED, SIZE_UNKNOWN } from '../policy-contract/policy.ts';
import type { Files } from '../session/files.ts';
import { resolvePath } from '../shell/paths.ts';

const READER = /^(?:cat|head|tail|less|more) +/gm;

// Our own words, at the length of the plugin's messages.
const MESSAGES = {
  Read: 'This file is over the line limit for one direct read. Hand it to the bulk reading skill, which answers through a cheaper model. If you need exact text for an edit, read only that part again, with both an offset and a limit.',
  Bash: 'This file is over the line limit for printing. Hand it to the bulk reading skill, which asks a cheaper model about it.',
};

export const spotifyShunt = definePolicy<{ minLines: number; overheadTokens: number }>({
  name: 'spotify-shunt',
  about: "Spotify's shunt plugin: denies whole Reads, and simple cat, head and tail, of long files.",
  options: {
    minLines: { default: 350, about: 'Deny files with more lines than this' },
    overheadTokens: { default: 120, about: 'Standing text on every request' },
  },
  traits: ({ minLines, overheadTokens }) => ({ thresholds: byLinesAlone(minLines), overheadTokens }),
  install: ({ minLines }) => ({
    kind: 'none',
    why: "it models Spotify's plugin, whose worker is not public",
    elsewhere: 'Install the shunt plugin from github.com/spotify/portal-ai-plugins',
    nearest: minLines === 350 ? 'haiku-shunt' : `haiku-shunt:minLines=${minLines}`,
  }),
  before: (call, { files, options }) => decide(call, files, options.minLines),
});

function decide(call: Call, files: Files, minLines: number): Decision {
  if (call.tool !== 'Read' && call.tool !== 'Bash') return NOT_MATCHED;
  let { path } = call;
  if (call.tool === 'Bash') {
    const command = asText(call.input.command) ?? '';
    if (command.includes('|') || command.includes('>')) return allow('pipe-or-redirect');
    path = fileOf(command, call.cwd, files);
  } else if (isWindowed(call.input)) return allow('window');
  if (path === undefined) return allow('no-reader');

  const file = files.stat(path);
  if (file === 'missing') return allow('missing-file');
  if (file.minNewlines > minLines)
    return { decision: 'deny', reason: 'too-many-lines', message: MESSAGES[call.tool], path };
  return file.maxNewlines <= minLines ? allow('small-file') : SIZE_UNKNOWN;
}

function fileOf(command: string, cwd: string, files: Files): string | undefined {
  const rest = command.replace(READER, '');
  const word = rest.length < command.length ? /(?<![^ \t\n])[^- \t\n][^ \t\n]*/.exec(rest)?.[0] : undefined;
  if (word === undefined) return undefined;
  const match = /[*?[]/.test(word) && !/['"{]/.test(word) ? files.glob?.(resolvePath(cwd, word))[0] : undefined;
  return match ?? resolvePath(cwd, word.replace(/['"]/g, ''));
}
