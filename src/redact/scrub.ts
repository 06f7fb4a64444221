type Kind = 'command' | 'program' | 'file' | 'project' | 'source';

/** The keys under which our outputs hold a user's own text. */
const KINDS = new Map<string, Kind>([
  ['command', 'command'],
  ['output', 'command'],
  ['caseName', 'command'],
  ['path', 'file'],
  ['project', 'project'],
  ['source', 'source'],
  ['sources', 'source'],
]);
const PROGRAM_PREFIX = 'Bash: ';
const EVERYDAY_PROGRAM =
  /^(cat|head|tail|sed|awk|grep|rg|find|ls|wc|git|gh|npm|npx|pnpm|node|python3?|go|cargo|make|docker|curl|jq|echo)$/;

/** Masks secrets in the commands of an output model or, with `redact`, labels its commands, paths and projects. */
export async function scrub<T>(model: T, redact: boolean): Promise<T> {
  if (redact) {
    const { label } = await import('./label.ts');
    return mapTexts(model, (kind, text) => {
      if (kind === 'program') return EVERYDAY_PROGRAM.test(text) ? text : label('program', text);
      return kind === 'source'
        ? text.replace(/^(.*?)(:\d+)?$/s, (_, file, line = '') => label('file', file) + line)
        : label(kind, text);
    });
  }
  const commands = new Set<string>();
  mapTexts(model, (kind, text) => {
    if (kind === 'command' || kind === 'program') commands.add(text);
    return text;
  });
  if (commands.size === 0) return model;
  const { maskSecrets } = await import('./mask-secrets.ts');
  const masked = await maskSecrets([...commands]);
  const safe = new Map([...commands].map((command, index) => [command, masked[index] ?? '']));
  return mapTexts(model, (kind, text) => (kind === 'command' || kind === 'program' ? (safe.get(text) ?? '') : text));
}

function mapTexts<T>(value: T, change: (kind: Kind, text: string) => string, key = '', by?: unknown): T {
  if (typeof value === 'string') {
    // An audit's groups are named by whatever they were grouped by.
    const kind = key === 'key' && (by === 'file' || by === 'project') ? by : KINDS.get(key);
    if (kind) return change(kind, value) as T;
    const named = (key === 'key' || key === 'cause') && value.startsWith(PROGRAM_PREFIX);
    return (named ? PROGRAM_PREFIX + change('program', value.slice(PROGRAM_PREFIX.length)) : value) as T;
  }
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, key, by)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const grouping = 'by' in value ? value.by : by;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, mapTexts(item, change, name, grouping)]),
  ) as T;
}
