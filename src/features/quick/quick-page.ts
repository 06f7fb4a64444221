import { DEMO_NOTICE } from '../../advice/actual.ts';
import { bytes, count, counted } from '../../render/format.ts';
import { code, dim, GAP, heading, labelled, line, oneLine, type Page, type Text, toned } from '../../render/page.ts';
import { callText } from '../../sections/call-rows.ts';
import { healthNotes } from '../../sections/report/policy-notes.ts';
import type { QuickReport } from './quick.ts';
import type { Disagreement, QuickCall, QuickOutcome, QuickPolicy } from './tally-sample.ts';

export interface QuickView {
  command: 'report' | 'leaks' | 'diff';
  /** How many calls to list of each kind. */
  top: number;
}

const LABEL_WIDTH = 14;

/** What can become of a call. The first that fits names it, and those that are faults come first. */
const FATES: [name: string, fits: (outcome: QuickOutcome) => unknown][] = [
  ['Leak', ({ leak }) => leak],
  ['Possible leak', ({ possibleLeak }) => possibleLeak],
  ['Needless', ({ needless }) => needless],
  ['Denied', ({ decision }) => decision === 'deny'],
  ['Blocked', ({ blocked }) => blocked],
  ['Rewritten', ({ rewritten }) => rewritten],
  ['Shortened', ({ replaced }) => replaced],
  ['Added text', ({ addedContext }) => addedContext],
  ['Undetermined', ({ decision }) => decision === 'undetermined'],
];
const FAULTS = 3;

export function quickPage({ quick, policies, changed, demo }: QuickReport & { demo?: boolean }, view: QuickView): Page {
  const events = quick.eventsReplayed > 0 ? [counted(quick.eventsReplayed, 'event')] : [];
  const detail = [counted(quick.callsReplayed, 'call'), ...events, `seed ${quick.seed}`].join(' · ');
  return [
    { kind: 'title', text: `hookreplay ${view.command} --quick`, detail },
    demo && line(toned('warn', DEMO_NOTICE)),
    ...policies.flatMap((policy) => policySection(policy, view)),
    ...(changed ? changedSection(changed, view.top) : []),
    GAP,
    ...leftOut(quick),
  ];
}

function policySection(result: QuickPolicy, { command, top }: QuickView): Page {
  const counts = [
    (result.blocksReads || result.denials > 0) &&
      counted(result.denials, 'denial') +
        (result.needlessDenials > 0 ? ` (${count(result.needlessDenials)} needless)` : ''),
    result.blocksReads && counted(result.leaks, 'leak'),
    ...Object.entries({
      possible: result.possibleLeaks,
      blocked: result.blocks,
      rewritten: result.unpricedRewrites,
      shortened: result.replaced,
      'with added text': result.addedContexts,
      undetermined: result.undetermined,
    }).map(([name, times]) => times > 0 && `${count(times)} ${name}`),
  ];
  const listed = FATES.slice(0, { report: FATES.length, leaks: FAULTS, diff: 0 }[command]);
  return [
    GAP,
    heading(result.policy, counts.filter(Boolean).join(' · ') || 'changes no call'),
    ...listed.flatMap(([name], at) =>
      callList(
        toned(at < FAULTS ? 'warn' : 'strong', name),
        result.calls.filter((call) => fateOf(call) === name),
        top,
        ({ hookReason }) => hookReason && code(hookReason.trim().replace(/\s+/g, ' '), 'dim'),
      ),
    ),
    ...healthNotes(result.health, LABEL_WIDTH),
  ];
}

function changedSection(changed: Disagreement[], top: number): Page {
  return [
    GAP,
    changed.length === 0 && line('The two agree on every call that was replayed.'),
    ...callList(toned('warn', 'Differs'), changed, top, (call) => {
      const [from, to] = [fateOf(call.old), fateOf(call.new)];
      return from === to ? `${from} in another way` : `${from} → ${to}`;
    }),
  ];
}

function fateOf(outcome: QuickOutcome): string {
  return FATES.find(([, fits]) => fits(outcome))?.[0] ?? 'Allowed';
}

function callList<Call extends QuickCall>(
  label: Text,
  calls: Call[],
  top: number,
  noteOf: (call: Call) => Text | undefined,
): Page {
  const shown = calls.slice(0, top).flatMap((call, at) => {
    const note = noteOf(call);
    return [
      oneLine(labelled(at === 0 ? label : '', callText(call), LABEL_WIDTH)),
      Boolean(note) && oneLine(labelled('', note ?? '', LABEL_WIDTH)),
      labelled('', code(call.source, 'dim'), LABEL_WIDTH),
    ];
  });
  return [
    ...shown,
    top > 0 &&
      calls.length > top &&
      labelled('', dim(`and ${count(calls.length - top)} more; --json has all`), LABEL_WIDTH),
  ];
}

function leftOut(quick: QuickReport['quick']): Page {
  const { sessions, sessionsRead, sessionsCut, calls, callsReplayed, events, eventsReplayed } = quick;
  const unread = [
    sessionsRead < sessions && `${count(sessions - sessionsRead)} of ${counted(sessions, 'session')}`,
    sessionsCut > 0 && `the end of ${counted(sessionsCut, 'long session')}`,
  ].filter(Boolean);
  const skipped = [
    callsReplayed < calls && `${count(calls - callsReplayed)} of ${counted(calls, 'matching call')}`,
    eventsReplayed < events && `${count(events - eventsReplayed)} of ${counted(events, 'event')}`,
  ].filter(Boolean);
  const sentences = [
    unread.length > 0 &&
      `Not read: ${unread.join(', and ')} (${bytes(quick.bytes - quick.bytesRead)} of ${bytes(quick.bytes)}).`,
    skipped.length > 0 &&
      `Not replayed: ${skipped.join(' and ')} in what was read. The sample favours calls that a hook is likely to act on, so these counts are not rates, and a hook with state missed the calls between.`,
    quick.outOfTime && 'Time ran out, so another run may get further. --sample N replays a fixed number.',
    calls + events === 0 && 'No call or event there matches the hook.',
  ].filter(Boolean);
  return [
    labelled('Left out', sentences.join(' ') || 'Nothing.', LABEL_WIDTH),
    labelled(
      'Next',
      `Run it without --quick for the bill${sentences.length > 0 ? ', or with another --seed for other calls' : ''}.`,
      LABEL_WIDTH,
    ),
  ];
}
