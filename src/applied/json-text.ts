// Edits of JSON text that leave every other byte alone. jsonc-parser's own `modify` reformats the neighbouring lines.
import { findNodeAtLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser';

/** Gives a key a value, and makes the objects on the way to it. An index past a list's end adds to the list. */
export function withValue(text: string, key: JSONPath, value: unknown): string {
  const node = nodeAt(text, key);
  if (node) return splice(text, node.offset, endOf(node), JSON.stringify(value));
  const [parentKey, name] = [key.slice(0, -1), key.at(-1) ?? ''];
  const parent = nodeAt(text, parentKey);
  if (!parent) return withValue(text, parentKey, typeof name === 'number' ? [value] : { [name]: value });

  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const member = (lead: string): string => {
    const json = JSON.stringify(value, null, lead.includes('\n') ? step : '').replaceAll('\n', lead);
    return lead + (typeof name === 'number' ? json : `${JSON.stringify(name)}: ${json}`);
  };
  const last = parent.children?.at(-1);
  if (last) {
    const lead = spaceBefore(text, last.offset);
    const indent = lead.slice(lead.lastIndexOf('\n') + 1);
    return splice(text, endOf(last), endOf(last), `,${member(lead.includes('\n') ? newline + indent : ' ')}`);
  }
  const margin = newline + (/^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', parent.offset) + 1))?.[0] ?? '');
  const inline = parent.parent !== undefined && !text.trim().includes('\n');
  return splice(text, parent.offset + 1, endOf(parent) - 1, inline ? member('') : member(margin + step) + margin);
}

/** Takes out a key or a list's entry, with its comma. */
export function withoutValue(text: string, key: JSONPath): string {
  const node = nodeAt(text, key);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  if (!member?.parent) return text;
  const siblings = member.parent.children ?? [];
  const at = siblings.indexOf(member);
  const [previous, next] = [siblings[at - 1], siblings[at + 1]];
  if (previous) return splice(text, endOf(previous), endOf(member), '');
  if (next) return splice(text, member.offset, next.offset, '');
  return splice(text, member.parent.offset + 1, endOf(member.parent) - 1, '');
}

/** Whether this key, or one on the way to it, is written more than once. */
export function isRepeated(text: string, key: string[]): boolean {
  return key.some((name, depth) => {
    const members = nodeAt(text, key.slice(0, depth))?.children ?? [];
    return members.filter(({ type, children }) => type === 'property' && children?.[0]?.value === name).length > 1;
  });
}

/** The parser steps over a byte order mark, and its offsets stay true. */
function nodeAt(text: string, key: JSONPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, key);
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function spaceBefore(text: string, offset: number): string {
  return text.slice(text.slice(0, offset).trimEnd().length, offset);
}

function splice(text: string, start: number, end: number, middle: string): string {
  return text.slice(0, start) + middle + text.slice(end);
}
