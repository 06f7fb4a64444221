import type { Files } from '../session/files.ts';
import { countLines } from '../session/text-size.ts';
import { applyLimits } from './client-limits.ts';
import type { Afterwards, Awaitable, Call, NewText, Output, PolicyRun, Traits } from './policy.ts';

/** Like `then`, but it stays synchronous when it can: awaiting every answer would cost more than built-ins do. */
function andThen<T, R>(value: Awaitable<T>, next: (value: T) => Awaitable<R>): Awaitable<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Takes a call's output through the phases after it ran: wrappers, the client's own limits, then PostToolUse hooks. */
export function shapeOutput(
  run: PolicyRun,
  { outputLimit }: Traits,
  call: Call,
  output: Output,
  files: Files,
): Awaitable<Afterwards | undefined> {
  if (!output.raw || (!run.wrap && outputLimit === undefined)) return run.after?.(call, output, files);
  return andThen(run.wrap?.(call, output.raw), (wrapped) => {
    const shown = applyLimits(call, output, wrapped, outputLimit);
    if (!shown) return run.after?.(call, output, files);
    // There is no text to hand on from a summary that nobody wrote.
    if (shown.summary) return { replacement: shown };
    return andThen(run.after?.(call, asOutput(output, shown), files), (after) => {
      const next = after?.replacement ?? shown;
      if (next.kind !== 'text') return after;
      const replacement = { ...next, lossy: next.lossy || shown.lossy, estimated: next.estimated || shown.estimated };
      return { ...after, replacement };
    });
  });
}

function asOutput(output: Output, { text, bytes, estimated, previewed }: NewText): Output {
  const exitLine = output.raw?.exitLine ?? '';
  const body = text.slice(exitLine.length);
  const lines = countLines(body);
  const raw = { text: body, bytes: bytes - exitLine.length, lines, complete: !estimated, exitLine };
  return { ...output, text, bytes, lines, previewed, raw: previewed ? output.raw : raw, response: undefined };
}
