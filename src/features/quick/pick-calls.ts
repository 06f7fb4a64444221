import { posix } from 'node:path';
import { pushTo, sum } from '../../base/lists.ts';
import { exceeds, type Policy, type Thresholds } from '../../policy-contract/policy.ts';
import type { EventStep, Step } from '../../record/calls/step.ts';
import type { Selection } from '../../record/plan.ts';
import type { Replay } from '../../record/replay-session.ts';
import { selectedIds, selectsTime } from '../../record/selection.ts';
import type { FileState } from '../../session/files.ts';
import { programOf } from '../../shell/main-program.ts';
import { drawInOrder } from './draw.ts';

/** The calls and events of one session that are to be replayed, each in the order in which they happened. */
export interface Picked {
  replay: Replay;
  steps: Step[];
  events: EventStep[];
}

export interface Sample {
  /** The sessions with the likeliest calls come first. */
  picked: Picked[];
  /** What it was drawn from. */
  calls: number;
  events: number;
}

type Candidate = { replay: Replay; name: string } & ({ step: Step } | { event: EventStep });

/** What makes a hook likely to act on a call. Each reason gets its share of the sample, split evenly among its kinds. */
const SHARES = { 'large-read': 6, 'large-output': 3, 'word-in-code': 6, 'same-file': 1, kind: 4 };
type Reason = [reason: keyof typeof SHARES, kind: string];

const LARGE_OUTPUT_BYTES = 8000;

/** Draws `size` of the calls and events on which the policies would run a command. Policies that run none get them all. */
export function pickCalls(
  replays: Replay[],
  policies: Policy[],
  selection: Selection,
  { size, seed }: { size: number | undefined; seed: number },
): Sample {
  const candidates = candidatesIn(replays, policies, selection);
  const before = earlierOnSameFile(candidates);
  const chosen = new Set<Candidate>();
  const limit = size ?? Infinity;
  const weights = candidates.length > limit ? weigh(candidates, policies, before) : undefined;
  for (const candidate of weights
    ? drawInOrder(
        candidates,
        seed,
        ({ name }) => name,
        (each) => weights.get(each) ?? 0,
      )
    : candidates) {
    // A hook that remembers what was read needs the call before as well.
    for (const each of [candidate, before.get(candidate)]) if (each && chosen.size < limit) chosen.add(each);
  }

  const bySession = new Map<Replay, Picked>(
    [...chosen].map(({ replay }) => [replay, { replay, steps: [], events: [] }]),
  );
  for (const candidate of candidates) {
    const picked = bySession.get(candidate.replay);
    if ('step' in candidate) {
      if (chosen.has(candidate)) picked?.steps.push(candidate.step);
      // A hook may set up its state when the session starts.
    } else if (chosen.has(candidate) || (picked?.events.length === 0 && candidate.event.event.name === 'SessionStart'))
      picked?.events.push(candidate.event);
  }
  const calls = candidates.filter((candidate) => 'step' in candidate).length;
  return { picked: [...bySession.values()], calls, events: candidates.length - calls };
}

function candidatesIn(replays: Replay[], policies: Policy[], selection: Selection): Candidate[] {
  const interests = policies.flatMap((policy) => policy.interests ?? []);
  const takesAll = policies.some((policy) => !policy.interests?.length);
  // A fork's transcript repeats its parent's calls.
  const met = new Set<string>();
  return replays.flatMap((replay) => {
    const ids = selectedIds(
      { sessions: [...replay.session.projects].map(([sessionId, project]) => ({ sessionId, project })) },
      selection,
    );
    const selected = ({ sessionId, timeMs }: Step['call'] | EventStep['occasion']): boolean =>
      ids.has(sessionId) && selectsTime(selection, timeMs || null);
    const steps = replay.steps.filter(
      ({ call }) => selected(call) && (takesAll || interests.some((each) => each.call(call))),
    );
    const events = replay.events.filter(
      ({ occasion }) => selected(occasion) && interests.some((each) => each.event(occasion.name)),
    );
    const own: Candidate[] = [
      ...steps.map((step) => ({ replay, step, name: `${step.call.id} ${step.call.timeMs}` })),
      ...events.map((event) => ({
        replay,
        event,
        name: `${event.occasion.sessionId} ${event.event.name} ${event.event.source.line}`,
      })),
    ].filter(({ name }) => !met.has(name));
    for (const { name } of own) met.add(name);
    return own;
  });
}

function earlierOnSameFile(candidates: Candidate[]): Map<Candidate, Candidate> {
  const last = new Map<string, Candidate>();
  const before = new Map<Candidate, Candidate>();
  for (const candidate of candidates) {
    if (!('step' in candidate) || candidate.step.call.path === undefined) continue;
    const key = `${candidate.step.call.sessionId} ${candidate.step.call.path}`;
    const earlier = last.get(key);
    if (earlier) before.set(candidate, earlier);
    last.set(key, candidate);
  }
  return before;
}

function weigh(candidates: Candidate[], policies: Policy[], before: Map<Candidate, Candidate>): Map<Candidate, number> {
  const code = policies.flatMap(({ interests = [] }) => interests.map((each) => each.code())).join('\n');
  // In a pattern, `\brm` is `rm`.
  const inCode = new Set(wordsIn(code.replace(/\\[a-z]/gi, ' ')));
  const byReason = new Map<Reason[0], Map<string, Candidate[]>>();
  for (const candidate of candidates) {
    const reasons: Reason[] =
      'step' in candidate ? reasonsFor(candidate.step, policies, inCode) : [['kind', candidate.event.event.name]];
    if (before.has(candidate)) reasons.push(['same-file', '']);
    for (const [reason, kind] of reasons) {
      const kinds = byReason.get(reason) ?? new Map<string, Candidate[]>();
      byReason.set(reason, kinds);
      pushTo(kinds, kind, candidate);
    }
  }
  const parts = new Map<Candidate, number[]>();
  for (const [reason, kinds] of byReason)
    for (const alike of kinds.values())
      for (const candidate of alike) pushTo(parts, candidate, SHARES[reason] / kinds.size / alike.length);
  return new Map([...parts].map(([candidate, weights]) => [candidate, sum(weights, Number)]));
}

function reasonsFor(
  { call, printed, output, files, recorded }: Step,
  policies: Policy[],
  inCode: Set<string>,
): Reason[] {
  const reasons: Reason[] = [['kind', `${call.tool} ${programOf(call) ?? posix.extname(call.path ?? '')}`]];
  for (const { thresholds } of policies) {
    if (!thresholds || !printed) continue;
    if (
      exceeds(thresholds, printed.maxLines, printed.maxBytes, printed.whole) ||
      recorded.result?.view?.kind === 'too-large'
    )
      reasons.push(['large-read', `${call.tool} ${printed.shape}`]);
    else if (
      call.command?.reads.some(({ operands }) =>
        operands.some((operand) => operand.kind === 'file' && isLarge(files.stat(operand.path), thresholds)),
      )
    )
      reasons.push(['large-read', 'a small part']);
  }
  if ((output?.raw?.bytes ?? 0) > LARGE_OUTPUT_BYTES) reasons.push(['large-output', '']);
  // A guard names what it looks for: programs, their flags, and files.
  const words = call.command?.commands.flatMap((simple) => simple.filter((word) => !/\s/.test(word))) ?? [
    call.path ?? call.tool,
  ];
  for (const word of new Set(words.flatMap((each) => wordsIn(posix.basename(each)))))
    if (inCode.has(word)) reasons.push(['word-in-code', word]);
  return reasons;
}

function isLarge(file: FileState, thresholds: Thresholds): boolean {
  return file !== 'missing' && exceeds(thresholds, file.minLines, file.minBytes, true);
}

function wordsIn(text: string): string[] {
  return text.match(/[A-Za-z]\w+/g) ?? [];
}
