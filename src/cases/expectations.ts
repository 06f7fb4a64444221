import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '../base/fields.ts';
import { shortened } from '../render/format.ts';
import { homeOf, resolvePath, resolveToolPath } from '../shell/paths.ts';
import { asMeant, type Case, DEFAULT_CWD, type Expectations } from './case.ts';
import type { Answer } from './run-case.ts';

/** What a case expects beside the decision. */
export type Detail = Exclude<keyof Expectations, 'expect'>;

/** An expectation that does not hold. Null is nothing, or the end of an output. */
export interface Difference {
  field: Detail;
  /** The first line in which two outputs differ. */
  line?: number;
  expectedLine: string | null;
  actualLine: string | null;
}

interface Check<Value> {
  differs(wanted: Value, answer: Answer, item: Case): Omit<Difference, 'field'> | undefined;
  /** The value that today's answer meets, if there is one. */
  met(answer: Answer, item: Case): Value | undefined;
}

const QUOTED_CHARS = 200;

const CHECKS: { [Field in Detail]: Check<NonNullable<Expectations[Field]>> } = {
  expectOutput: {
    differs: (wanted, { shown }) => (shown === undefined ? undefined : firstDifference(wanted, shown)),
    met: ({ shown }) => shown,
  },
  expectReason: {
    differs: (wanted, answer) => {
      const { why = '', message = '' } = answer.decision;
      return message.includes(wanted) ? undefined : lacks(why || message, wanted);
    },
    met: ({ decision }) => steadyLine(decision.why ?? decision.message ?? ''),
  },
  expectContext: {
    differs: (wanted, { context }) =>
      wanted === false
        ? context
          ? { expectedLine: null, actualLine: quoted(context) }
          : undefined
        : lacks(context, wanted),
    met: ({ context }) => steadyLine(context) ?? false,
  },
  expectInput: {
    differs(wanted, { input = {} }, item) {
      const [want, got, was] = [wanted, input, item.input ?? {}].map((fields) => withFullPath(fields, item));
      const field = Object.keys({ ...want, ...got }).find(
        (name) => !isDeepStrictEqual(got?.[name], name in wanted ? want?.[name] : was?.[name]),
      );
      const stated = (fields?: Fields): string | null =>
        field && fields?.[field] !== undefined ? `${field}: ${JSON.stringify(fields[field])}` : null;
      return field === undefined ? undefined : { expectedLine: stated({ ...was, ...want }), actualLine: stated(got) };
    },
    met: ({ input, decision }) => (decision.reason === 'hook-denied' ? undefined : input),
  },
  expectApproved: {
    differs: (wanted, { decision: { approved = false } }) =>
      wanted === approved ? undefined : { expectedLine: String(wanted), actualLine: String(approved) },
    met: ({ decision }) => decision.approved === true,
  },
};

/** The details that a case expects and an answer does not meet. */
export function differences(item: Case, answer: Answer): Difference[] {
  const meant = asMeant(item);
  return (Object.keys(CHECKS) as Detail[]).flatMap((field) => {
    const check: Check<unknown> = CHECKS[field];
    const found = meant[field] === undefined ? undefined : check.differs(meant[field], answer, meant);
    return found ? { field, ...found } : [];
  });
}

/** These details, as an answer meets them. */
export function asMet(fields: Detail[], item: Case, answer: Answer): Expectations {
  return Object.fromEntries(fields.map((field) => [field, CHECKS[field].met(answer, item)]));
}

/** Space at the very end does not count: Claude Code drops it. */
function firstDifference(expected: string, actual: string): Omit<Difference, 'field'> | undefined {
  const [want = [], got = []] = [expected, actual].map((text) => text.trimEnd().split('\n'));
  const at = (want.length > got.length ? want : got).findIndex((_, index) => want[index] !== got[index]);
  return at < 0 ? undefined : { line: at + 1, expectedLine: want[at] ?? null, actualLine: got[at] ?? null };
}

function lacks(text: string, wanted: string): Omit<Difference, 'field'> | undefined {
  return text.includes(wanted) ? undefined : { expectedLine: wanted, actualLine: text ? quoted(text) : null };
}

function quoted(text: string): string {
  return shortened(text.trim().replace(/\s+/g, ' '), QUOTED_CHARS);
}

/** A line of words, if there is one: a rule alone would match nearly any answer, and figures are often dates. */
function steadyLine(text: string): string | undefined {
  const lines = text.split('\n').filter((line) => /\p{L}/u.test(line));
  return (lines.find((line) => !/\d/.test(line)) ?? lines[0] ?? text).trim().slice(0, QUOTED_CHARS) || undefined;
}

/** Claude Code gives a hook the absolute path, whichever the case has. */
function withFullPath(input: Fields, { cwd = DEFAULT_CWD }: Case): Fields {
  if (typeof input.file_path !== 'string') return input;
  const folder = resolvePath('/', cwd);
  return { ...input, file_path: resolveToolPath(folder, homeOf(folder), input.file_path) };
}
