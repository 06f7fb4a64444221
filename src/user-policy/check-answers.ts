// A user's code may answer anything. These turn an answer into one that can be priced, or throw what is wrong with it.
import { inspect } from 'node:util';
import { asCount, asFields, asLooseCount, asText, type Fields } from '../base/fields.ts';
import { asClientShows } from '../policy-contract/client-limits.ts';
import { losesLines } from '../policy-contract/loses-lines.ts';
import {
  type Afterwards,
  type Call,
  type Decision,
  NOT_MATCHED,
  type Output,
  type Traits,
  type Wrapped,
} from '../policy-contract/policy.ts';
import { MARKER } from '../session/marker.ts';

const DECISIONS = ['allow', 'deny', 'undetermined'];
// Reasons are printed as they are, even under --redact, so one that may quote the call is replaced.
const LABEL = /^[A-Za-z][\w-]{0,39}$/;

function wrong(answer: unknown, wanted: string): Error {
  const shown = inspect(answer, { depth: 1, breakLength: Infinity, maxStringLength: 40 });
  return new Error(`it returned ${shown}, and must return ${wanted}`);
}

function labelOf(reason: unknown, fallback: string): string {
  return typeof reason === 'string' && LABEL.test(reason) ? reason : fallback;
}

function areTexts(...values: unknown[]): boolean {
  return values.every((value) => value === undefined || typeof value === 'string');
}

export function checkDecision(answer: unknown, call: Call): Decision {
  if (answer === undefined || answer === NOT_MATCHED) return NOT_MATCHED;
  const { decision, reason, message, path, context, rewrite } = (asFields(answer) ?? {}) as Partial<Decision>;
  if (!decision || !DECISIONS.includes(decision) || !areTexts(reason, message, path, context))
    throw wrong(answer, 'allow(reason), deny(reason, message) or nothing');
  const checked: Decision = { decision, reason: labelOf(reason, `policy-${decision}`), context };
  if (decision !== 'deny') return rewrite ? { ...checked, rewrite: checkWindow(rewrite, call) } : checked;
  // The marker lets later reports find the plugin's denials.
  const told = message || reason || 'Denied';
  return { ...checked, path, message: told.startsWith(MARKER) ? told : `${MARKER} ${told}` };
}

function checkWindow(rewrite: unknown, { tool, input }: Call): Decision['rewrite'] {
  const [offset, limit] = [asCount(asFields(rewrite)?.offset), asCount(asFields(rewrite)?.limit)];
  const from = asLooseCount(input.offset) || 1;
  const end = from + (asLooseCount(input.limit) || Infinity);
  if (tool === 'Read' && offset && limit && offset >= from && offset + limit <= end) return { offset, limit };
  throw wrong({ rewrite }, 'a rewrite only for a Read, as { offset, limit } inside the lines that it asked for');
}

/** The size and the loss are measured here, as they are for a hook script. */
export function checkAfterwards(answer: unknown, call: Call, output: Output): Afterwards | undefined {
  if (answer === undefined) return undefined;
  const { replacement, context, ...rest } = asFields(answer) ?? { answer };
  const { text, reason, summary } = asFields(replacement) ?? {};
  const replaces = typeof text === 'string' && summary === undefined;
  if (Object.keys(rest).length > 0 || !areTexts(context) || (replacement !== undefined && !replaces))
    throw wrong(answer, 'replaceOutput(text), { context } or nothing');
  if (!replaces || text === output.text) return { context: asText(context) };
  const bytes = Buffer.byteLength(text);
  const shown = output.raw ? asClientShows(call, text, bytes, undefined) : { text, bytes, previewed: false };
  const lossy = losesLines(output.text, shown.text);
  return {
    context: asText(context),
    replacement: { ...shown, kind: 'text', reason: labelOf(reason, 'cleaned'), estimated: false, lossy },
  };
}

export function checkWrapped(answer: unknown): Wrapped | undefined {
  if (answer === undefined) return undefined;
  const { text, reason, bytes, lossy, estimated } = asFields(answer) ?? {};
  const size = asCount(bytes);
  if (typeof text !== 'string' || size === undefined || typeof lossy !== 'boolean')
    throw wrong(answer, '{ reason, text, bytes, lossy, estimated } or nothing');
  return { text, reason: labelOf(reason, 'cleaned'), bytes: size, lossy, estimated: estimated === true };
}

export function checkShare(answer: unknown): number {
  if (typeof answer === 'number' && answer >= 0 && answer <= 1) return answer;
  throw wrong(answer, 'a number from 0 to 1');
}

export function checkTraits(answer: unknown): Traits {
  const fields = asFields(answer);
  const { thresholds, overheadTokens = 0, pageLines = 1, outputLimit = 1 } = fields ?? {};
  const sizes: Fields = asFields(thresholds) ?? {};
  const limits = thresholds === undefined ? [] : [sizes.minLines, sizes.minBytes, sizes.maxBytes];
  const sound =
    [overheadTokens, ...limits].every((size) => typeof size === 'number' && size >= 0) &&
    [pageLines, outputLimit].every(asCount);
  if (fields && sound) return fields;
  throw wrong(answer, 'numbers, as in { thresholds: byLinesAlone(350), overheadTokens: 100 }');
}
