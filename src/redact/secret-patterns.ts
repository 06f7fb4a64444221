// Secrets that are known by where they stand, which a rule set for vendors' formats cannot see.
// The last group of each pattern is the secret.
const NAME = String.raw`[\w.-]{0,40}(?:token|secret|passw(?:or)?d|passphrase|pwd|[_-]pass|[_-]key|apikey|credentials?|auth(?!or))[\w-]{0,24}`;
const VALUE = String.raw`(?:\\?"([^"\\\n]{1,4000})|'([^'\n]{1,4000})|([^\s"'\\;&|<>()]{1,4000}))`;

const PATTERNS = [
  String.raw`(?<![\w.-])${NAME}=${VALUE}`,
  String.raw`(?<![\w-])--?${NAME} +(?!-)${VALUE}`,
  String.raw`["']${NAME}\\?["']\s{0,4}[:=]\s{0,4}\\?["']([^"'\\\n]{1,4000})`,
  String.raw`(?<![\w.-])${NAME} {0,2}[:=] {1,2}["']?(?!bearer |basic |token )([^\s"',;\\]{8,4000})`,
  String.raw`\b(?:bearer|authorization: *\w+) +([\w.~+/=-]{8,4000})`,
  String.raw`\bcookie: *([^"'\n]{1,4000})`,
  String.raw`[?&](?:key|sig|signature|code)=([^\s"'&]{8,4000})`,
  String.raw`://[^\s/:@]{0,200}:([^\s/@]{1,400})@`,
  String.raw`\bcurl\b[^\n]{0,400}? (?:-u|--user)[ =]?["']?[^\s:"']{0,200}:([^\s"']{1,400})`,
  String.raw`\b(?:mysql\w*|mariadb)\b[^\n]{0,400}? -p${VALUE}`,
  String.raw`\b(?:sshpass|docker login|redis-cli)\b[^\n]{0,200}? -[pa] ?${VALUE}`,
  String.raw`(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\w+/=\\-]{0,10000})`,
].map((source) => new RegExp(source, 'gid'));

const SHAPES = [
  /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg,
  /\b((?:sk|rk|pk)[-_][\w-]{20,}|(?:gh[pousr]|github_pat|hf|npm|whsec)_\w{16,}|(?:glpat|xox[a-z])-[\w-]{10,}|AIza[\w-]{30,})/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
];
const LONG_WORD = /[A-Za-z0-9+_-]{28,}/g;
const NOT_SECRET = /^(\$|\d{1,6}$|(true|false|none|null|yes|no)$)/i;

/** The stretches of a text that look like secrets, as [start, end). */
export function findLikelySecrets(text: string): [number, number][] {
  const ranges: [number, number][] = [];
  for (const pattern of [...PATTERNS, ...SHAPES]) {
    for (const match of text.matchAll(pattern)) {
      const range = match.indices?.slice(1).findLast(Boolean);
      if (range && !NOT_SECRET.test(text.slice(...range))) ranges.push(range);
    }
  }
  for (const { 0: word, index } of text.matchAll(LONG_WORD)) {
    if (looksRandom(word)) ranges.push([index, index + word.length]);
  }
  return ranges;
}

/** Names and hashes keep to one case or change it by the word. Generated keys change at nearly every other character. */
function looksRandom(word: string): boolean {
  const changes = word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return /[a-z]/.test(word) && /[A-Z]/.test(word) && /\d/.test(word) && changes >= word.length / 4;
}
