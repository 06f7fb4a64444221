import { asFields, type Fields } from '../../base/fields.ts';
import type { CaseCall, Circumstances } from '../../cases/case.ts';
import { commandPieces, type Filling, fill, isSpace, type Piece, textPieces } from '../../redact/filler.ts';
import { findSecrets, mask } from '../../redact/mask-secrets.ts';
import { hideUserNames, userNamesIn } from '../../redact/user-names.ts';

/** What is recorded of a call or an event, and may be private. */
export type Recorded = Partial<CaseCall> & Pick<Circumstances, 'prompt' | 'fields' | 'branch'>;

/** A recorded call, ready to be written with more or less of its private text. */
export interface CaseDraft {
  /** The words that become filler unless they are needed. */
  optional: Piece[];
  write(filling?: Filling): Recorded;
}

type Role = 'command' | 'place' | 'text';

/** Input fields of Claude Code's own tools that say where and how much. Other text may be contents or a prompt. */
const PLACE_FIELDS = /^(file_path|notebook_path|path|glob|output_mode|type|subagent_type|model|offset|limit|pages)$/;
/** An event's fields that hold one of a few fixed words. */
const CAUSE_FIELDS = /^(trigger|reason|model)$/;
const SIZE_FIELDS = /^(offset|limit|head_limit|timeout)$/;
const MAX_TEXT_CHARS = 100_000;
const MAX_ITEMS = 8;
const MAX_DEPTH = 4;
const SMALL_NUMBER = 1000;

/** Finds the secrets and the user names in all the calls at once, and returns what makes a draft of each. */
export async function drafter(calls: Recorded[], knownNames: string[]): Promise<(call: Recorded) => CaseDraft> {
  const texts = new Set<string>();
  for (const call of calls) {
    mapCall(call, (text) => {
      texts.add(text);
      return text;
    });
  }
  const found = await findSecrets([...texts]);
  const secrets = new Map([...texts].map((text, index) => [text, found[index] ?? []]));
  const names = new Set([...knownNames, ...[...texts].flatMap(userNamesIn)]);

  return (call) => {
    const pieces: Piece[][] = [];
    mapCall(call, (text, role) => {
      const inText = secrets.get(text) ?? [];
      if (role === 'place') pieces.push([{ text: mask(text, inText), kind: 'kept' }]);
      else pieces.push(role === 'command' ? commandPieces(text, inText, call.tool) : textPieces(text, inText));
      return text;
    });
    return {
      optional: pieces.flat().filter((piece) => piece.kind === 'private' && !isSpace(piece)),
      write(filling) {
        let next = 0;
        return mapCall(call, () => hideUserNames(fill(pieces[next++] ?? [], filling), names));
      },
    };
  };
}

/** Changes each text of a call, always in the same order. */
function mapCall(recorded: Recorded, change: (text: string, role: Role) => string): Recorded {
  const { tool, input, cwd, agent, files, prompt, fields, branch } = recorded;
  const roleOf = (field: string): Role => {
    if (tool === undefined) return CAUSE_FIELDS.test(field) ? 'place' : 'text';
    if ((tool === 'Bash' || tool === 'PowerShell') && field === 'command') return 'command';
    const isPlace = PLACE_FIELDS.test(field) || (tool === 'Glob' && field === 'pattern');
    return isPlace && !tool.startsWith('mcp__') ? 'place' : 'text';
  };
  const mapValue = (value: unknown, field: string, depth: number): unknown => {
    if (typeof value === 'string') {
      const role = depth === 1 ? roleOf(field) : 'text';
      return change(role === 'text' ? value.slice(0, MAX_TEXT_CHARS) : value, role);
    }
    if (typeof value === 'number') return Math.abs(value) < SMALL_NUMBER || SIZE_FIELDS.test(field) ? value : 0;
    if (typeof value !== 'object' || value === null) return value;
    if (depth >= MAX_DEPTH) return null;
    if (Array.isArray(value)) return value.slice(0, MAX_ITEMS).map((item) => mapValue(item, '', depth + 1));
    const entries = Object.entries(asFields(value) ?? {});
    return Object.fromEntries(entries.map(([name, item]) => [name, mapValue(item, name, depth + 1)]));
  };
  return {
    tool,
    input: mapValue(input, '', 0) as Fields | undefined,
    prompt: mapValue(prompt, 'prompt', 1) as string | undefined,
    fields: mapValue(fields, '', 0) as Fields | undefined,
    branch: branch && change(branch, 'place'),
    cwd: cwd && change(cwd, 'place'),
    agent: agent && change(agent, 'place'),
    files: files && Object.fromEntries(Object.entries(files).map(([path, file]) => [change(path, 'place'), file])),
  };
}
