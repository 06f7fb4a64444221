import { sum } from '../base/lists.ts';
import { addNumbers } from '../base/number-trees.ts';
import type { Files } from '../session/files.ts';
import type { RawOutput } from '../session/raw-output.ts';
import { countLines } from '../session/text-size.ts';
import {
  type Afterwards,
  type Call,
  type Decision,
  type EventAnswer,
  type HealthExample,
  type HookHealth,
  NOT_MATCHED,
  type Occasion,
  type Output,
  type Policy,
  type PolicyRun,
  type Refusal,
  type Thresholds,
  type Wrapped,
} from './policy.ts';

const WEIGHT = { allow: 0, undetermined: 1, deny: 2 };

/** `a+b`, phase by phase. Give the parts in a fixed order: between equals, it decides. */
export function combine(parts: Policy[]): Policy {
  if (parts.length === 1 && parts[0]) return parts[0];
  const limits = parts.flatMap(({ outputLimit }) => outputLimit ?? []);
  return {
    reference: parts.some((part) => part.reference),
    thresholds: strictest(parts.flatMap(({ thresholds }) => thresholds ?? [])),
    untried: parts.flatMap(({ untried }) => untried ?? []),
    interests: parts.flatMap(({ interests }) => interests ?? []),
    loneScript: parts.some((part) => part.loneScript),
    pageLines: parts.find((part) => part.pageLines !== undefined)?.pageLines,
    worker: parts.find((part) => part.worker !== undefined)?.worker,
    overheadTokens: sum(parts, (part) => part.overheadTokens ?? 0),
    outputLimit: limits.length > 0 ? Math.min(...limits) : undefined,
    start(host) {
      const runs = parts.map((part) => part.start(host));
      const has = (phase: keyof PolicyRun): true | undefined => runs.some((run) => run[phase]) || undefined;
      return {
        event: has('event') && ((occasion, files) => answerAll(runs, occasion, files)),
        steer: has('steer') && ((call, output) => Math.max(...runs.map((run) => run.steer?.(call, output) ?? 0))),
        before: has('before') && ((call, files) => decideAll(runs, call, files)),
        wrap: has('wrap') && ((call, raw) => wrapInTurn(runs, call, raw)),
        after: has('after') && ((call, output, files) => replaceAtOnce(runs, call, output, files)),
        end: () => joinParts(runs.map((run) => run.end?.())),
      };
    },
  };
}

function strictest(all: Thresholds[]): Thresholds | undefined {
  const [first] = all.toSorted((a, b) => a.minLines - b.minLines);
  const [anyBytes] = all.flatMap((each) => each.anyBytes ?? []).sort((a, b) => a - b);
  return first && { ...first, anyBytes };
}

async function answerAll(runs: PolicyRun[], occasion: Occasion, files?: Files): Promise<EventAnswer> {
  const kept: EventAnswer = {};
  for (const run of runs) {
    const { context, blocked, approved } = (await run.event?.(occasion, files)) ?? {};
    kept.approved ||= approved;
    kept.context = joinText(kept.context, context);
    kept.blocked ??= blocked;
  }
  return kept;
}

async function decideAll(runs: PolicyRun[], call: Call, files: Files): Promise<Decision> {
  let kept = NOT_MATCHED;
  for (const run of runs) {
    const next = (await run.before?.(call, files)) ?? NOT_MATCHED;
    const winner = kept.reason === NOT_MATCHED.reason || WEIGHT[next.decision] > WEIGHT[kept.decision] ? next : kept;
    kept = {
      ...winner,
      context: joinText(kept.context, next.context),
      rewrite: next.rewrite ?? kept.rewrite,
      rewritten: next.rewritten ?? kept.rewritten,
      updatedInput: next.updatedInput ?? kept.updatedInput,
      approved: next.approved ?? kept.approved,
    };
  }
  return kept;
}

/** Wrappers nest, so each cleans what the one before it left. */
async function wrapInTurn(runs: PolicyRun[], call: Call, first: RawOutput): Promise<Wrapped | undefined> {
  let kept: Wrapped | undefined;
  let raw = first;
  for (const run of runs) {
    const next = await run.wrap?.(call, raw);
    if (!next) continue;
    kept = { ...next, lossy: next.lossy || kept?.lossy === true };
    if (next.summary) break;
    raw = { ...raw, text: next.text, bytes: next.bytes, lines: countLines(next.text), complete: !next.estimated };
  }
  return kept;
}

/** The client gives every PostToolUse hook the same output, and keeps one replacement. */
async function replaceAtOnce(runs: PolicyRun[], call: Call, output: Output, files: Files): Promise<Afterwards> {
  const kept: Afterwards = {};
  for (const run of runs) {
    const { replacement, context, blocked } = (await run.after?.(call, output, files)) ?? {};
    kept.context = joinText(kept.context, context);
    kept.blocked ??= blocked;
    if (kept.replacement?.kind !== 'vanished') kept.replacement = replacement ?? kept.replacement;
  }
  return kept;
}

function joinText(a: string | undefined, b: string | undefined): string | undefined {
  return a === undefined || b === undefined ? (a ?? b) : `${a}\n${b}`;
}

const EXAMPLES_KEPT = 2;

export function isAlike(a: Omit<HealthExample, 'toolUseId'>, b: Omit<HealthExample, 'toolUseId'>): boolean {
  return a.problem === b.problem && a.advice === b.advice && a.meantAllow === b.meantAllow;
}

export function distinctRefusals(all: Refusal[]): Refusal[] {
  return all.filter(
    (refusal) =>
      refusal === all.find(({ command, wanted }) => command === refusal.command && wanted === refusal.wanted),
  );
}

function joinParts(parts: (HookHealth | undefined)[]): HookHealth | undefined {
  const joined = parts.reduce(joinHealth, undefined);
  return joined && { ...joined, programs: parts.flatMap((part) => part?.programs ?? []) };
}

/** The health of one policy in two sessions. */
export function joinHealth(a: HookHealth | undefined, b: HookHealth | undefined): HookHealth | undefined {
  if (!a || !b) return a ?? b;
  const examples = [...a.examples, ...b.examples];
  return {
    runs: a.runs + b.runs,
    calls: a.calls + b.calls,
    totalMs: a.totalMs + b.totalMs,
    crashes: a.crashes + b.crashes,
    timeouts: a.timeouts + b.timeouts,
    rejected: a.rejected + b.rejected,
    meantAllow: (a.meantAllow ?? 0) + (b.meantAllow ?? 0),
    stops: a.stops + b.stops,
    notStarted: (a.notStarted ?? 0) + (b.notStarted ?? 0),
    skipped: (a.skipped ?? 0) + (b.skipped ?? 0),
    programs: addNumbers(structuredClone(a.programs ?? []), b.programs ?? []),
    notGiven: [...new Set([...(a.notGiven ?? []), ...(b.notGiven ?? [])])],
    refusals: distinctRefusals([...(a.refusals ?? []), ...(b.refusals ?? [])]),
    examples: examples.filter(
      (example, index) =>
        examples.slice(0, index).filter((earlier) => isAlike(earlier, example)).length < EXAMPLES_KEPT,
    ),
  };
}
