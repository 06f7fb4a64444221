import { isTooFew, MIN_REQUESTS, MIN_SESSIONS } from '../../advice/rules.ts';
import { wordHole } from '../../pricing/holes.ts';
import { counted, dayRange, money, percent, shareOf, usd } from '../../render/format.ts';
import {
  code,
  dim,
  figures,
  GAP,
  labelled,
  line,
  type Page,
  type Section,
  type Span,
  strong,
  type Text,
  type Tone,
  toned,
} from '../../render/page.ts';
import { savingInDollars } from '../../render/saving.ts';
import { billFigures, LABEL_WIDTH } from '../../sections/report/headline.ts';
import { quoteWord } from '../../shell/quote.ts';
import type { Verification, VerifiedChange } from './verify.ts';

export interface Answer {
  answer: string;
  /** A command to run, or null. */
  step: string | null;
}

const IN_FORCE: Record<VerifiedChange['inForce'], Span> = {
  yes: toned('good', 'In force'),
  partly: toned('warn', 'Partly in force'),
  no: toned('bad', 'Not in force'),
  unseen: dim('No sign yet'),
};
const TONES: Partial<Record<Verification['status'], Tone>> = { saves: 'good', loses: 'bad', 'not-in-force': 'bad' };
const MAX_INDENTED_STEP = 66;
const UNDO = 'hookreplay apply --undo';

function row(label: Text, text: Text): Section {
  return labelled(label, text, LABEL_WIDTH);
}

/** "Did it work?", in a sentence or two, and the next step. */
export function answerTo(verification: Verification): Answer {
  const { status, changes } = verification;
  const finding = findingInWords(verification);
  if (status === 'nothing-applied') return { answer: finding, step: 'hookreplay apply' };
  const losing = changes.filter(({ savingUsd, inSettings }) => (savingUsd ?? 0) < 0 && inSettings !== false);
  const loser = losing.find((change) => change.status === 'loses') ?? (status === 'loses' ? losing[0] : undefined);
  if (loser) {
    const others = changes.filter((change) => change !== loser && change.undos <= loser.undos).length;
    const how = loser.undos > 1 ? `Undo ${loser.undos} times` : 'Undo it';
    const rest = others > 0 ? ', then apply again what you want to keep' : '';
    const which = changes.length > 1 ? ` "${loser.label}" costs ${money(-(loser.savingUsd ?? 0))}.` : '';
    return { answer: `${finding}${which} ${how}${rest}:`, step: UNDO };
  }
  if (status === 'too-early' && losing.length > 0 && (verification.savingUsd ?? 0) < 0)
    return { answer: `${finding} If it goes on losing, undo it:`, step: UNDO };
  const ignored = changes.find(
    ({ inForce, changed, inSettings }) =>
      (inForce === 'no' || (inForce === 'partly' && changed === false)) && inSettings !== false,
  );
  if (!ignored) return { answer: finding, step: null };
  const which = status === 'not-in-force' ? '' : ` But "${ignored.label}" is not in force.`;
  return {
    answer: `${finding}${which} Update Claude Code, and see if something overrides it:`,
    step: `hookreplay apply --dry-run --policy ${quoteWord(ignored.policy)}`,
  };
}

function findingInWords({ status, after, savingUsd, withoutUsd, changes, notRestartedSessions }: Verification): string {
  const size = Math.abs(savingUsd ?? 0);
  const share = shareOf(size, withoutUsd ?? 0);
  const amount = `about ${money(size)} (${percent(share, share < 0.1 ? 1 : 0)})`;
  const effect = (savingUsd ?? 0) > 0 ? `saved ${amount}` : `cost ${amount} more`;
  const restart =
    notRestartedSessions > 0 ? ' Restart Claude Code: one that was open still runs on the old value.' : '';
  switch (status) {
    case 'nothing-applied':
      return 'There is nothing to verify: no change by apply is on record. To make one:';
    case 'saves':
      return `It worked: it has ${effect}. That is an estimate.`;
    case 'loses':
      return `It did not work: it has ${effect}. That is an estimate.`;
    case 'no-difference':
      return changes.some(({ changed }) => changed === false) && !changes.some(({ changed }) => changed)
        ? 'Nothing changed, so nothing was saved: the sessions before it ran the same way.'
        : 'It has made no difference so far: under 1% of the bill.';
    case 'not-in-force':
      return 'It is not in force, so it has saved nothing.';
    case 'unknown':
      if (changes.some((change) => change.status === 'unknown' && change.savingUsd === null))
        return changes.some(({ lacksBefore }) => lacksBefore)
          ? 'Cannot tell what it saved: no session from before the change shows what you had.'
          : 'These sessions cannot tell what it saved.';
      return 'These sessions cannot tell: too many requests have no price or no token counts.';
    case 'too-early': {
      if (after.sessions === 0)
        return `Too early to tell: no session has ${restart ? 'run with' : 'begun since'} the change.${restart}`;
      const few = isTooFew(after);
      const why = few
        ? `that takes ${MIN_SESSIONS} sessions and ${MIN_REQUESTS} requests`
        : 'more sessions may turn it';
      return `Too early to tell: ${why}.${share >= 0.0005 ? ` So far it has ${effect}.` : ''}${restart}`;
    }
  }
}

export function verifyPage(verification: Verification & Answer): Page {
  const { status, appliedOn, after, changes, savingUsd, answer, step } = verification;
  const counts = `${counted(after.sessions, 'session')} since ${appliedOn && dayRange(appliedOn, appliedOn)} · ${counted(after.requests, 'request')}`;
  return [
    { kind: 'title', text: 'hookreplay verify', detail: appliedOn ? counts : '' },
    GAP,
    row(toned('accent', 'Answer'), toned(TONES[status] ?? 'strong', answer)),
    // A command that wraps cannot be copied, so a long one gets the whole width.
    step !== null && labelled('', code(step, 'accent'), step.length > MAX_INDENTED_STEP ? 0 : LABEL_WIDTH),
    GAP,
    after.sessions > 0 && bills(verification),
    perRequest(verification),
    ...changes.flatMap(changeRows),
    GAP,
    ...leftOut(verification),
    savingUsd !== null &&
      line(
        dim(
          "What is in force is read from the transcripts. Savings are estimates, at API list prices; a subscription's limits may weigh requests differently.",
        ),
      ),
  ];
}

function leftOut({ leftOutSessions, notRestartedSessions }: Verification): Page {
  const reasons: [sessions: number, why: string][] = [
    [leftOutSessions - notRestartedSessions, 'that began before the change, or outside its project'],
    [notRestartedSessions, 'opened by /clear in a Claude Code that was not restarted'],
  ];
  return reasons.map(
    ([sessions, why]) => sessions > 0 && line(dim(`Left out: ${counted(sessions, 'session')} ${why}.`)),
  );
}

function bills({ after, withoutUsd, holes: [hole] }: Verification): Section {
  const figure = billFigures(after.costUsd, withoutUsd ?? 0);
  const actual = hole ? toned('warn', `at least: ${wordHole(hole)}`) : dim('the sessions since');
  const without = dim('an estimate, for the same work');
  return figures(
    [
      figure('Actual', after.costUsd, 'accent', actual),
      ...(withoutUsd === null ? [] : [figure('Without it', withoutUsd, 'dim', without)]),
    ],
    LABEL_WIDTH,
  );
}

function perRequest({ before, after }: Verification): Section | false {
  const [then, now] = [before?.costPerRequestUsd ?? null, after.costPerRequestUsd];
  const parts = [
    then === null ? 'unknown before' : `${usd(then, 4)} before`,
    now === null ? 'unknown since' : `${usd(now, 4)} since`,
  ];
  const caution = then !== null && now !== null && dim(' (the work differs too)');
  return (then ?? now) !== null && row('A request', [parts.join(', '), caution]);
}

function changeRows(change: VerifiedChange): Page {
  const { label, inForce, evidence, inSettings, savingUsd, worstSavingUsd, basis } = change;
  const shown = savingUsd !== null && inForce !== 'no' && savingUsd !== 0;
  const ranges = shown && worstSavingUsd !== null && money(worstSavingUsd) !== money(savingUsd);
  const indented = (text: Text): Section => labelled('', text, 0);
  return [
    GAP,
    line([
      strong(label),
      ...(shown ? ['  ', savingInDollars(savingUsd), dim(' (an estimate)')] : []),
      ...(ranges ? [dim('; at worst, '), savingInDollars(worstSavingUsd)] : []),
    ]),
    indented([IN_FORCE[inForce], `: ${evidence}.`]),
    inSettings === false && indented(toned('warn', 'The settings file no longer has it.')),
    inForce !== 'no' && inForce !== 'unseen' && basis !== '' && indented(dim(basis)),
  ];
}
