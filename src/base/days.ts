import { UsageError } from './usage-error.ts';

export const HOUR_MS = 3_600_000;
export const DAY_MS: number = 24 * HOUR_MS;

// Days are those of the process's time zone.

/** `YYYY-MM-DD` */
export function dayOf(timeMs: number): string {
  const date = new Date(timeMs);
  const two = (part: number): string => String(part).padStart(2, '0');
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** The day on which its week starts. */
export function mondayOf(timeMs: number): string {
  const date = new Date(timeMs);
  return dayOf(date.setDate(date.getDate() - ((date.getDay() + 6) % 7)));
}

function startOfDay(day: string, flag: string, daysLater = 0): number {
  const [, year, month, date] = /^(\d{4})-?(\d\d)-?(\d\d)$/.exec(day) ?? [];
  const at = (offset: number): number => new Date(Number(year), Number(month) - 1, Number(date) + offset).getTime();
  if (!year || dayOf(at(0)) !== `${year}-${month}-${date}`)
    throw new UsageError(`${flag} takes a date as YYYY-MM-DD, not "${day}".`);
  return at(daysLater);
}

export interface DateFlags {
  since?: string;
  until?: string;
  last?: string;
}

/** Whole days, both ends included. `--last` counts back from `--until`, or from today; in hours, from this moment. */
export function dateRange({ since, until, last }: DateFlags, nowMs: number): { sinceMs?: number; untilMs?: number } {
  const untilMs = until === undefined ? undefined : startOfDay(until, '--until', 1);
  let sinceMs = since === undefined ? undefined : startOfDay(since, '--since');
  if (last !== undefined) {
    const [, count, unit] = /^([1-9]\d{0,3})([hdw])$/.exec(last) ?? [];
    if (!count)
      throw new UsageError(`--last takes a number of hours, days or weeks, such as 5h, 30d or 2w, not "${last}".`);
    if (since !== undefined) throw new UsageError('Give --since or --last, not both.');
    if (unit === 'h') sinceMs = (untilMs ?? nowMs) - Number(count) * HOUR_MS;
    else sinceMs = startOfDay(until ?? dayOf(nowMs), '--until', 1 - Number(count) * (unit === 'w' ? 7 : 1));
  }
  if (sinceMs !== undefined && untilMs !== undefined && sinceMs >= untilMs)
    throw new UsageError(`--since ${since} is after --until ${until}.`);
  return { sinceMs, untilMs };
}
