import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { analyseCommand } from '../shell/analyse-command.ts';
import { SILENT } from '../shell/programs.ts';
import { isScript } from './find-scripts.ts';
import type { Handler } from './handlers.ts';
import { slashed } from './host-paths.ts';
import { NOT_GIVEN } from './not-given.ts';

export type Program = Pick<Handler, 'argv' | 'plugin'>;

/** What can be read of a hook: its command line and the scripts that it names. */
export interface Code {
  text: string;
  scripts: string[];
  /** It runs a program that cannot be read. */
  opaque: boolean;
}

const MAX_SCRIPT_BYTES = 8 << 20;
const PLAIN_TOOLS = /^(echo|printf|cat|grep|jq|tr|cut|\[\[)$/;
const INTERPRETERS = /^((ba|z|da)?sh|node|bun|deno|tsx|uv|python[\d.]*|ruby|perl|env|exec|timeout)$/;
const MEASURES =
  /\b(wc|du|stat|getsize|st_size|NR|readlines|splitlines|l?statSync|offset|limit)\b|grep -c|-size\b|\.size\b|sum\(1 for|(split|count)\(b?["'`/]+(\\r\??)?\\n|(len\(|for .* in )open\(|read_(text|bytes)\(|readFile(Sync)?\((?!0|["']\/dev\/stdin)|(max|min)_?(lines|bytes|size)/i;
/** A script that hands the call on to code of its own elsewhere. */
export const HANDS_ON: RegExp = /^\s*(exec|source|\.) |(require\(|from |import )["']\.\.?\//m;
const GUARD_WORDS = /destructive|dangerous|safety|security|secret|unwanted/i;
const SAVER_WORDS = /token|cost|context|large|cheap/i;

export function codeOf({ argv, plugin }: Program): Code {
  const expanded = argv.map((word) => word.replace(/\$\{?CLAUDE_PLUGIN_ROOT\}?/g, () => slashed(plugin?.root ?? '')));
  const inShell = argv[0] === 'sh' && argv[1] === '-c';
  const commands = inShell ? analyseCommand(expanded[2] ?? '', '/', '/').commands : [expanded];
  const scripts = commands.map((words) => words.flatMap((word) => readScript(word) ?? []));
  const isPlain = (program = ''): boolean => SILENT.has(program) || PLAIN_TOOLS.test(program);
  const isRead = ([program = '', ...args]: string[], index: number): boolean =>
    isPlain(program) ||
    scripts[index]?.length !== 0 ||
    (INTERPRETERS.test(program) && args.some((word) => word === '-c' || word === '-e'));
  const text = [...commands.map((words) => words.join(' ')), ...new Set(scripts.flat())].join('\n');
  const paths = commands.flat().filter((word) => {
    const script = readScript(word);
    return script !== undefined && (isScript(word) || script.startsWith('#!'));
  });
  return { text, scripts: paths, opaque: !commands.every(isRead) };
}

function readScript(path: string): string | undefined {
  try {
    const stats = isAbsolute(path) ? statSync(path) : undefined;
    const text = stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(path, 'utf8') : undefined;
    return text?.includes('\0') ? undefined : text;
  } catch {
    // Most words are not files.
    return undefined;
  }
}

/** Whether a hook may decide by a file's size. In doubt it may, since the other mistake would hide leaks. */
export function mayBlockReads(handler: Handler): boolean {
  if (handler.event !== 'PreToolUse' || !['Read', 'Bash'].some(handler.matches)) return false;
  const purpose = handler.plugin?.description ?? '';
  if (GUARD_WORDS.test(purpose) && !SAVER_WORDS.test(purpose)) return false;
  const { text, scripts, opaque } = codeOf(handler);
  // The folder that a script is in says nothing of what it does.
  const code = scripts.reduce((rest, path) => rest.replaceAll(dirname(path), ''), text);
  return opaque || MEASURES.test(code) || HANDS_ON.test(text);
}

export function asksGit(code: string): boolean {
  return /\bgit\b.{0,20}\b(rev-parse|symbolic-ref|show-current)\b/.test(code);
}

/** What a hook's code speaks of that replay does not give it. */
export function missedByCode(handlers: Handler[], hasProjectFolder: boolean, confined: boolean): string[] {
  const text = handlers.map((handler) => codeOf(handler).text).join('\n');
  const signs: [RegExp, string | false][] = [
    [/\bgit\b.{0,20}\b(status|diff|ls-files|check-ignore|remote|log)\b/, NOT_GIVEN.gitHistory],
    [/(~|HOME\}?|home(dir)?\(\))[\s,"'/]+\.claude|CLAUDE_CONFIG_DIR/, NOT_GIVEN.userFolder],
    [/(^|[\s"'`(]|PROJECT_DIR\}?"?\/)\.claude\//m, !hasProjectFolder && NOT_GIVEN.projectFolder],
    [
      /\b(curl|wget|urllib|httpx|anthropic)\b(?!\S*\|)[ .(].{0,200}(https?:|\$|request|Anthropic)|\bfetch\(|\brequests\.(get|post)\(|\bclaude (-p|--print)\b/,
      confined && NOT_GIVEN.network,
    ],
  ];
  return signs.flatMap(([sign, sentence]) => (sentence && sign.test(text) ? [sentence] : []));
}
