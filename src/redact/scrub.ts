import { homedir } from 'node:os';
import { quoteWord } from '../shell/quote.ts';
import { mapArns, mapTexts, type TextKind } from './private-texts.ts';

export interface Audience {
  /** The output is made for other people, so commands keep only their outline, and home folders become `~`. */
  shared?: boolean;
  /** Shared output keeps its session titles and prompts. */
  titles?: boolean;
  /** With a key, everything of the user's own becomes a label. */
  labelKey?: Uint8Array;
}

const MAY_HOLD_SECRET = new Set<TextKind>([
  'command',
  'program',
  'title',
  'prompt',
  'text',
  'reason',
  'output',
  'message',
  'branch',
]);
const FILTER = /^(.*?(?:^|\+)filter:)(.*)$/s;

/** Makes an output model safe for its audience. Texts are known by their keys: see `private-texts.ts`. */
export async function scrub<T>(given: T, audience: Audience): Promise<T> {
  const model = await hideSecrets(given, audience);
  if (!audience.shared) return model;
  const [{ homeHider }, { hideTitles }] = await Promise.all([import('./home-folders.ts'), import('./hide-titles.ts')]);
  const texts = new Set<string>();
  mapTexts(model, (_, text) => {
    texts.add(text);
    return text;
  });
  const hideHomes = homeHider(texts, homedir());
  // Homes go first: a session is named after its project, which may be the home folder itself.
  const homeless = mapTexts(model, (_, text) => hideHomes(text));
  return audience.titles ? homeless : hideTitles(homeless);
}

async function hideSecrets<T>(given: T, { shared, labelKey }: Audience): Promise<T> {
  const model = labelKey ? (await import('./label-texts.ts')).labelTexts(given, labelKey) : given;
  const isChecked = (kind: TextKind): boolean =>
    labelKey ? kind === 'message' : MAY_HOLD_SECRET.has(kind) || (shared === true && kind === 'file');
  const texts = new Set<string>();
  const filters = new Map<string, [start: string, command: string]>();
  mapTexts(model, (kind, text) => {
    if (isChecked(kind)) texts.add(text);
    const [, start, command] = (kind === 'policy' && FILTER.exec(text)) || [];
    if (start && command) {
      filters.set(text, [start, command]);
      texts.add(command);
    }
    return text;
  });
  if (texts.size === 0 && !shared) return model;

  const { findSecrets, mask } = await import('./mask-secrets.ts');
  const found = await findSecrets([...texts]);
  const secrets = new Map([...texts].map((text, index) => [text, found[index] ?? []]));
  const secretsOf = (text: string): (typeof found)[number] => secrets.get(text) ?? [];
  const share = shared && !labelKey ? (await import('./share-text.ts')).shareText : undefined;
  const clean: Parameters<typeof mapTexts>[1] = (kind, text, holder) =>
    share ? share(kind, text, holder, secretsOf) : mask(text, secretsOf(text));

  const rename = renamer([...filters].map(([name, [start, command]]) => [name, start + clean('command', command, {})]));
  return mapTexts(model, (kind, text, holder) => {
    const safe = isChecked(kind) ? clean(kind, text, holder) : rename(text);
    return share ? mapArns(safe, () => 'xxx') : safe;
  });
}

/** A filter's name is its command, and sentences and suggested commands repeat that name. */
function renamer(names: [name: string, safe: string][]): (text: string) => string {
  const renamed = new Map<string, string>();
  const taken = new Set<string>();
  for (const [index, [name, safe]] of names.entries()) {
    const distinct = taken.has(safe) ? `${safe} #${index + 1}` : safe;
    taken.add(distinct);
    renamed.set(name, distinct).set(quoteWord(name), quoteWord(distinct));
  }
  if (renamed.size === 0) return (text) => text;
  const longestFirst = [...renamed.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  return (text) => text.replace(pattern, (name) => renamed.get(name) ?? name);
}
