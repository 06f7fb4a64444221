import { BUILT_IN_AGENTS, EVERYDAY_PROGRAMS } from './everyday.ts';
import { label } from './label.ts';
import { mapArns, mapTexts } from './private-texts.ts';

/** Replaces everything of the user's own in an output model with labels. */
export function labelTexts<T>(model: T, key: Uint8Array): T {
  const labelOf = (kind: string, text: string): string => (text === '' ? text : label(kind, text, key));
  return mapTexts(model, (kind, text) => {
    switch (kind) {
      case 'program':
        return EVERYDAY_PROGRAMS.has(text) ? text : labelOf(kind, text);
      case 'agent':
        return BUILT_IN_AGENTS.has(text) ? text : labelOf(kind, text);
      case 'branch':
      case 'skill':
      case 'pr':
        // A name with a space is ours, such as "no branch": a real one has none.
        return text.includes(' ') ? text : labelOf(kind, text);
      case 'source':
        return text.replace(/^(.*?)(:\d+)?$/s, (_, file, line = '') => labelOf('file', file) + line);
      case 'policy':
      case 'message':
      case 'other':
        return mapArns(text, labelOf).replace(
          /\bmcp__(?:([\w.-]+?)__([\w.-]*)|([\w-]+))/g,
          (_, server, tool, alone) =>
            `mcp__${labelOf('server', server ?? alone)}${server ? `__${labelOf('tool', tool)}` : ''}`,
        );
      default:
        return labelOf(kind, text);
    }
  });
}
