import { UsageError } from '../base/usage-error.ts';

/** Decides where days begin, for the whole process. */
export function setTimeZone(name: string): void {
  let zone = '';
  try {
    zone = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  if (!/^[A-Za-z]/.test(zone))
    throw new UsageError(`--timezone takes an IANA name such as Europe/Paris or UTC, not "${name}".`);
  process.env.TZ = zone;
}
