import { asFields, asText, type Fields } from '../base/fields.ts';

const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;
// Five hours, and the rounding of a reset to the next full hour.
const LONGEST_WAIT_MS = 6 * 60 * MINUTE_MS;
const OTHER_LIMIT = /week|month|spend|opus|sonnet|fable/i;
const RESET = /\bresets? (?:at )?(\d\d?)(?::(\d\d))? ?([ap]m)? \(([\w/+-]+)\)/i;

/** When the five-hour window that refused a request resets: from the row's own field, or else from its words. */
export function blockEndOf(row: Fields, text: string, timeMs: number | undefined): number | undefined {
  const { rateLimitType, resetsAt } = asFields(row.quotaLimits) ?? {};
  const type = asText(rateLimitType);
  if (type ? type !== 'five_hour' : OTHER_LIMIT.test(text.split(/reset/i)[0] ?? '')) return undefined;
  // Early clients put the seconds after a bar.
  const seconds = typeof resetsAt === 'number' ? resetsAt : Number(/\|(\d{10})\b/.exec(text)?.[1]);
  const endMs = seconds * 1000 || (timeMs && resetInWords(text, timeMs));
  // A message that names no limit may be of a weekly one.
  return endMs && Math.abs(endMs - (timeMs ?? endMs)) <= LONGEST_WAIT_MS ? endMs : undefined;
}

/** The next moment at which the named zone's clock shows the named time. */
function resetInWords(text: string, timeMs: number): number | undefined {
  const [, hour, minute = '0', half, timeZone] = RESET.exec(text) ?? [];
  if (!timeZone) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  try {
    const clock = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' });
    const minutesFrom = (fromMs: number): number => {
      const [shownHours = 0, shownMinutes = 0] = clock.format(fromMs).split(':').map(Number);
      return ((hours - shownHours) * 60 + Number(minute) - shownMinutes + DAY_MINUTES) % DAY_MINUTES;
    };
    const guessMs = timeMs - (timeMs % MINUTE_MS) + minutesFrom(timeMs) * MINUTE_MS;
    // The clocks may change in between.
    const off = minutesFrom(guessMs);
    return guessMs + (off > DAY_MINUTES / 2 ? off - DAY_MINUTES : off) * MINUTE_MS;
  } catch {
    // A zone that this machine does not know.
    return undefined;
  }
}
