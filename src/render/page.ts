export type Tone = 'strong' | 'dim' | 'good' | 'bad' | 'warn' | 'accent' | 'selected';

export interface Span {
  text: string;
  tone?: Tone;
  /** A command, a path or a name, to be shown as it is. */
  code?: boolean;
  /** When it must be shortened, its end matters most, as a path's does. */
  keepEnd?: boolean;
}

export type Text = string | Span | (string | Span | false | undefined)[];

/** A small picture in a table's cell, drawn to the width there is. Markdown leaves it out. */
export type Drawing =
  | { drawing: 'bar'; share: number; tone: Tone }
  | { drawing: 'range'; low: number; high: number; min: number; max: number; marks?: RangeMarks }
  | { drawing: 'strip'; runs: { value: number; failed: boolean }[]; min: number; max: number; tone: Tone }
  | { drawing: 'axis'; from: string; to: string };

/** What HTML adds to a range: a dot at the expected value, and words for its two ends. */
export interface RangeMarks {
  expected: number;
  from: string;
  to: string;
}

export type ChartUnit = 'usd' | 'tokens';
export type MarkKind = 'compaction' | 'simulated compaction' | 'miss' | 'denial' | 'leak';

/** One bar for each day. A label is a `YYYY-MM-DD` day, and any other counts as undated. */
export interface DayChart {
  form: 'days';
  unit: ChartUnit;
  bars: { label: string; value: number }[];
}

/** Context size by request. The first series is the actual one, and the others are set against it. */
export interface ContextChart {
  form: 'context';
  series: { name: string; tokens: number[] }[];
  /** `at` is a position in `tokens`. */
  marks: { at: number; kind: MarkKind }[];
}

export type Chart = DayChart | ContextChart;

/** A headline amount. `share` is the length of its bar, from 0 to 1. */
export interface Figure {
  label: string;
  amount: string;
  share?: number;
  tone?: Tone;
  note?: Text;
}

export interface Part {
  label: string;
  share: number;
  tone: Tone;
}

export interface Column {
  title: string;
  align?: 'right';
  /** Where to cut its cells when the table is too wide. */
  cut?: 'start' | 'end';
  /** Its cells are prose, and continue on the next line when the table is too wide. */
  wrap?: boolean;
  /** Shown only when there is room. */
  optional?: boolean;
  /** Holds drawings, up to this wide, in whatever room is left. */
  drawingWidth?: number;
}

export interface Row {
  cells: (Text | Drawing)[];
  /** Where in a transcript the row comes from. */
  source?: string;
  /** In HTML: a line of explanation under its name. */
  note?: Text;
}

/** How HTML sets a paragraph: as the page's answer, as a command to copy, or in small print. */
export type Look = 'lead' | 'command' | 'small';

export type Section =
  | { kind: 'title'; text: string; detail: string }
  | { kind: 'heading'; text: string; detail?: string }
  | { kind: 'text'; text: Text; label?: Text; labelWidth?: number; oneLine?: boolean; look?: Look }
  | { kind: 'table'; columns: Column[]; rows: Row[] }
  | { kind: 'figures'; figures: Figure[]; labelWidth: number }
  | { kind: 'split'; parts: Part[] }
  | { kind: 'chart'; title: string; chart: Chart }
  | { kind: 'fold'; title: string; sections: Page }
  | { kind: 'gap' };

/** What a command shows, as plain data, before it is laid out for a terminal, as Markdown or as HTML. */
export type Page = (Section | false | undefined)[];

export const GAP: Section = { kind: 'gap' };

export function toSpans(text: Text): Span[] {
  return [text].flat().flatMap((part) => (part ? (typeof part === 'string' ? { text: part } : part) : []));
}

export function isDrawing(cell: Text | Drawing): cell is Drawing {
  return typeof cell === 'object' && 'drawing' in cell;
}

export function toned(tone: Tone | undefined, text: string): Span {
  return { text, tone };
}

export function dim(text: string): Span {
  return { text, tone: 'dim' };
}

export function strong(text: string): Span {
  return { text, tone: 'strong' };
}

export function code(text: string, tone?: Tone): Span {
  return { text, tone, code: true };
}

export function line(text: Text, look?: Look): Section {
  return { kind: 'text', text, look };
}

/** HTML hides these sections until the title is clicked, and prints them. With none, there is no fold. */
export function fold(title: string, sections: Page): Section | false {
  return sections.some(Boolean) && { kind: 'fold', title, sections };
}

export function labelled(label: Text, text: Text, labelWidth = 13): Section {
  return { kind: 'text', text, label: typeof label === 'string' ? strong(label) : label, labelWidth };
}

/** A terminal cuts this text at the end of its first line. Markdown and HTML show all of it. */
export function oneLine(section: Section): Section {
  return section.kind === 'text' ? { ...section, oneLine: true } : section;
}

/** Rows of label, amount, bar and note, which line up with `labelled` text of the same label width. */
export function figures(rows: Figure[], labelWidth = 13): Section {
  return { kind: 'figures', figures: rows, labelWidth };
}

export function heading(text: string, detail?: string): Section {
  return { kind: 'heading', text, detail };
}

/** A table whose titles are all empty has no header row. */
export function table(columns: Column[], rows: Row[]): Section {
  return { kind: 'table', columns, rows };
}

export function right(title: string): Column {
  return { title, align: 'right' };
}
