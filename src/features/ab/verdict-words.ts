import { percent, signedPercent } from '../../render/format.ts';
import type { Change } from '../../stats/cost-ratio.ts';

/** `−31.0% to −12.5%` */
export function intervalText({ low, high }: Change): string {
  return low === null || high === null ? 'too few runs' : `${signedPercent(low)} to ${signedPercent(high)}`;
}

export function passFallText(passFall: number): string {
  return passFall > 0
    ? `These runs cannot rule out a fall in passes of ${percent(passFall).replace('%', ' in 100')}.`
    : 'These runs rule out a fall in passes.';
}

/** Why there is no verdict although the cost's interval leaves out zero. */
export function heldBackText(change: Change | null, cheaperButFailing: boolean): string | false {
  if (cheaperButFailing) return 'Its runs cost less, but too many failed for a passed run to cost less.';
  const isClear = (change?.high ?? 0) < 0 || (change?.low ?? 0) > 0;
  return isClear && 'The interval leaves out zero, but chance could still have put so few runs in this order.';
}
