import { FILTERS } from './filters.ts';
import { FORMATTER_WRITES, FORMATTERS } from './programs.ts';

// Programs that print, count or change files whatever their arguments, as readers.ts and programs.ts know them.
const PROGRAMS =
  'cat|less|more|bat|batcat|head|tail|nl|tac|sed|g?awk|tee|wc|rm|mv|cp|ln|truncate|patch|black|rustfmt|perl|ruby';
const GIT_ACTIONS = 'checkout|switch|restore|reset|pull|merge|rebase|apply|am|cherry-pick|revert|clean|stash';

const WORD_START = String.raw`(?<![\w.-])`;
const WORD_END = String.raw`(?![\w./-])`;
const PROGRAM = new RegExp(`${WORD_START}(?:${PROGRAMS})${WORD_END}`);
const FORMATS = new RegExp(String.raw`(?:${FORMATTERS}).*\s(?:${FORMATTER_WRITES})\b`, 's');
const SHOWS_BLOB = /\s(?:(?:show|cat-file)\s.*:|blame\s)/s;
// These print a file of their own only where no pipe feeds them, and `gh pr` or `go fmt` is neither.
const FILTER = new RegExp(
  String.raw`(?<!(?<![|\\])\| ?|\b(?:gh|run|go|cargo) (?=pr|fmt))${WORD_START}(?:(?:${FILTERS.join('|')})${WORD_END}|python.*json\.tool|diff .*/dev/null|(?:e?grep|rg)(?:(?! \| ).)*? -(?:[A-Za-z]*v|-invert))`,
);
// A file as a command's input, and one that is read through rtk.
const TAKES_FILE = /(?<!<)<(?!<)|(?:rtk|busybox)\s.*read/s;
// Other interpreters only count when their inline code opens a file.
const OPENS_FILE = /(?:open|Path|readFileSync|\.read|file_get_contents)\(/;
const GIT_ACTION = new RegExp(`${WORD_START}(?:${GIT_ACTIONS})${WORD_END}`);
// A filter with no file of its own, and redirections that write no file.
const HARMLESS =
  /\| *(?:(?:head|tail)(?: +-[nc] ?\+?\d+| +-\d+)?|wc +-l|cat) *(?=$|[;&|)\n])|[12&]?> *\/dev\/null(?=$|[\s;&|)])|2>&1(?=$|[\s;&|)])/g;
// A filter whose only argument is its script. The script stays, in case those quotes are not what they seem.
const SCRIPTED_FILTER = /\| *(?:sed(?: -[nEr])?|awk)(?= (?:'[^'\s<]*'|[\d,]+p) *(?:$|[;&|)\n]))/g;
// A commit or pull request message, passed the way Claude Code is told to.
const MESSAGE = /(?<= (?:-m|--body) )"\$\(cat <<'EOF'\n(?:(?!EOF).*\n)*EOF\n *\)"/g;
// A word that, as grep's pattern, matches every line.
const MATCH_ALL = /(?:[\s(]|-\w*e)(?:[\\"']*(?:\.(?:[\\"']*\*)?|\^|\$)[\\"']*|[\\"']{2,}|["']$)(?=$|[\s;&|)<>`])/;
const GREP = new RegExp(`${WORD_START}(?:e?grep|rg)${WORD_END}`);
// Its pattern starts with a letter, unless a later -e gives another.
const WORD_SEARCH =
  /(?:grep|rg)(?=(?: -[nriIEFwhHvl]+| -[ABC] ?\d+| --include=(?:[\w*.]+|"[\w*.]+"))* ["']?\^?[A-Za-z])/g;
const MAX_SKIPPED_CHARS = 4000;

/**
 * False only for a command that surely prints no file and changes none. Most commands are such, and parsing them all
 * would take a third as long as reading the transcripts.
 */
export function mayTouchFiles(command: string): boolean {
  if (command.length > MAX_SKIPPED_CHARS || command.includes("$'")) return true;
  const words = unquoted(command.replace(MESSAGE, 'message').replace(HARMLESS, ' ').replace(SCRIPTED_FILTER, ' '));
  return (
    words.includes('>') ||
    PROGRAM.test(words) ||
    FORMATS.test(words) ||
    FILTER.test(words) ||
    TAKES_FILE.test(words) ||
    OPENS_FILE.test(words) ||
    (words.includes('git') && (GIT_ACTION.test(words) || SHOWS_BLOB.test(words))) ||
    (GREP.test(words) &&
      MATCH_ALL.test(command) &&
      (/\s-\w*e/.test(words) || GREP.test(unquoted(command.replace(WORD_SEARCH, 'search')))))
  );
}

/** Quotes can split a program's name, as in `c"a"t`. */
function unquoted(text: string): string {
  return text.replace(/\\\n|["'\\]/g, '');
}
