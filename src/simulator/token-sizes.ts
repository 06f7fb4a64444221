import { sum } from '../base/lists.ts';
import { isOlderModel } from '../session/model.ts';
import { ATTACHMENT_BYTES, type Request, type Session, type ToolCall, type ToolResult } from '../session/session.ts';
import { promptTokens } from '../session/usage.ts';

// Medians of real history. Models from 4.7 on have a finer tokenizer.
const OLD_BYTES_PER_TOKEN = 3.0;
const NEW_BYTES_PER_TOKEN = 2.33;

/** The tags around a result, and around a call, as bytes of text. */
export const RESULT_FRAMING_BYTES = 24;
const CALL_FRAMING_BYTES = 150;

// A measurement outside these bounds holds something that the transcript does not show.
const MIN_BYTES_PER_TOKEN = 1;
const MAX_BYTES_PER_TOKEN = 8;
const SLACK_TOKENS = 60;
const MIN_FIT_STEP_BYTES = 500;
const MIN_FIT_TOKENS = 1000;

export type SizeMethod = 'measured' | 'fitted' | 'default';

export interface TokenSize {
  tokens: number;
  method: SizeMethod;
}

/** What joined the context between a request and the one before it. */
export interface Growth {
  /** Tokens per byte of the added text and results. */
  density: number;
  /** The prompt shrank by more than dropped thinking explains: earlier results were cleared. */
  cleared: boolean;
}

export interface TokenSizes {
  growths: Growth[];
  /** By call index. */
  results: TokenSize[];
  bytesPerToken(model: string): number;
}

export function resultWeight(result: ToolResult | undefined): number {
  return result ? result.bytes + result.attachments * ATTACHMENT_BYTES + RESULT_FRAMING_BYTES : 0;
}

/** What Read's line numbers add: a token for the tab, and one for each three digits. They never merge with the text. */
export function prefixTokens(lines: number): number {
  return 2 * lines + Math.max(0, lines - 999);
}

/** The response whose output and results are in this request's prompt. */
export function carriedFrom(request: Request): Request | undefined {
  return request.compacted ? undefined : request.previous;
}

/** The calls whose results are new in this request's prompt. */
export function answeredCalls(request: Request): ToolCall[] {
  return request.forked ? [] : (carriedFrom(request)?.calls ?? []);
}

function usualBytesPerToken(model: string): number {
  return isOlderModel(model) ? OLD_BYTES_PER_TOKEN : NEW_BYTES_PER_TOKEN;
}

/** Measures each result by the growth of the next prompt, and estimates it from its bytes where that fails. */
export function sizeTokens(session: Session): TokenSizes {
  const weights = session.requests.map(addedWeight);
  const fits = new Map<string, { bytes: number; tokens: number }>();
  const thinking: boolean[] = [];
  const measured = session.requests.map((request, index) => {
    const previous = carriedFrom(request);
    if (!previous) return undefined;
    const holdsThinking = previous.thought || thinking[previous.index] === true;
    const newTurn = request.added.promptBytes > 0;
    thinking[index] = holdsThinking && !newTurn;
    if (request.clearedCalls?.length || previous.model !== request.model || (holdsThinking && newTurn))
      return undefined;

    const opaque = answeredCalls(request).some((call) => (call.result?.attachments ?? 0) > 0);
    const growth = promptTokens(request.prompt) - promptTokens(previous.prompt);
    // Without its true count, the output can still be fitted along with the results, unless it hides thinking.
    const outputBytes = previous.outputBytes + previous.calls.length * CALL_FRAMING_BYTES;
    const tokens = previous.placeholderOutput ? growth : growth - previous.usage.output;
    const bytes = (weights[index] ?? 0) + (previous.placeholderOutput ? outputBytes : 0);
    const plausible = opaque
      ? tokens > 0
      : tokens >= bytes / MAX_BYTES_PER_TOKEN && tokens <= bytes / MIN_BYTES_PER_TOKEN + SLACK_TOKENS;
    if (plausible && !opaque && bytes >= MIN_FIT_STEP_BYTES && !(previous.placeholderOutput && previous.thought)) {
      const fit = fits.get(request.model) ?? { bytes: 0, tokens: 0 };
      fits.set(request.model, { bytes: fit.bytes + bytes, tokens: fit.tokens + tokens });
    }
    return plausible && bytes > 0 && !previous.placeholderOutput ? tokens / bytes : undefined;
  });

  const estimates = new Map<string, { density: number; method: SizeMethod }>();
  const estimate = (model: string): { density: number; method: SizeMethod } => {
    let found = estimates.get(model);
    if (!found) {
      const fit = fits.get(model);
      found =
        fit && fit.tokens >= MIN_FIT_TOKENS
          ? { density: fit.tokens / fit.bytes, method: 'fitted' }
          : { density: 1 / usualBytesPerToken(model), method: 'default' };
      estimates.set(model, found);
    }
    return found;
  };

  const droppable: number[] = [];
  const results: TokenSize[] = [];
  const growths = session.requests.map((request, index): Growth => {
    const previous = carriedFrom(request);
    const weight = weights[index] ?? 0;
    const exact = measured[index];
    let { density, method } =
      exact === undefined ? estimate(request.model) : { density: exact, method: 'measured' as const };
    if (!previous) return { density: firstPromptDensity(request) ?? density, cleared: false };

    const before = promptTokens(previous.prompt);
    const growth = promptTokens(request.prompt) - before;
    const mayDrop = (droppable[previous.index] ?? 0) + (previous.model === request.model ? 0 : before * 0.2);
    const cleared = -growth > mayDrop + Math.max(1000, before * 0.1);
    if (exact === undefined && growth + mayDrop > 0 && weight > 0)
      density = Math.min(density, (growth + mayDrop) / weight);
    const history = growth - density * weight;
    droppable[index] = cleared
      ? 0
      : Math.max(0, (droppable[previous.index] ?? 0) + (previous.thought || history < 0 ? history : 0));
    for (const call of answeredCalls(request))
      results[call.index] ??= { tokens: resultWeight(call.result) * density, method };
    return { density, cleared };
  });
  for (const call of session.calls) {
    const { density, method } = estimate(call.request.model);
    results[call.index] ??= { tokens: resultWeight(call.result) * density, method };
  }
  return { growths, results, bytesPerToken: (model) => 1 / estimate(model).density };
}

function addedWeight(request: Request): number {
  const { promptBytes, contextBytes, summaryBytes } = request.added;
  let bytes = promptBytes + contextBytes + summaryBytes;
  for (const call of answeredCalls(request)) bytes += resultWeight(call.result);
  return bytes;
}

// Tool definitions and instructions are mostly prose.
const STANDING_BYTES_PER_TOKEN = { usual: 3.5, min: 2, max: 6 };

/** Tokens per byte of a first prompt, where all of it was recorded. */
function firstPromptDensity(request: Request): number | undefined {
  if (request.previous || !request.standing) return undefined;
  const ratio = (sum(request.standing, ({ bytes }) => bytes) + addedWeight(request)) / promptTokens(request.prompt);
  return ratio >= STANDING_BYTES_PER_TOKEN.min && ratio <= STANDING_BYTES_PER_TOKEN.max ? 1 / ratio : undefined;
}

/** Tokens per byte of the system text and tools, in the conversation that `first` began. */
export function standingDensity(first: Request): number {
  return firstPromptDensity(first) ?? 1 / STANDING_BYTES_PER_TOKEN.usual;
}

// A call's name, keys and tags, as fitted to real answers without thinking.
const CALL_TOKENS = 90;

/** The thinking among `outputTokens` of a response. Its text is hidden or only a summary, so it is what the rest leaves. */
export function thinkingIn(request: Request, outputTokens: number): number {
  const { thought, thinkingTokens, outputBytes, calls, model } = request;
  if (thinkingTokens !== undefined) return Math.min(thinkingTokens, outputTokens);
  if (!thought) return 0;
  return Math.max(0, Math.round(outputTokens - outputBytes / usualBytesPerToken(model) - calls.length * CALL_TOKENS));
}
