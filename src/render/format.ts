/** Makes its formatter when first used, since loading the locale data would slow `--help`. */
function numberFormat(options: Intl.NumberFormatOptions): (value: number, decimals: number) => string {
  const byDecimals: Intl.NumberFormat[] = [];
  return (value, decimals) => {
    byDecimals[decimals] ??= new Intl.NumberFormat('en-US', {
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
      signDisplay: 'negative',
      ...options,
    });
    return byDecimals[decimals].format(value).replace('-', '−');
  };
}

const asNumber = numberFormat({});
const asUsd = numberFormat({ style: 'currency', currency: 'USD' });
const asPercent = numberFormat({ style: 'percent' });
const asCompact = numberFormat({
  notation: 'compact',
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  roundingPriority: 'lessPrecision',
});

export function count(value: number): string {
  return asNumber(value, 0);
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${Math.round(value) === 1 ? one : many}`;
}

export function usd(value: number, decimals?: number): string {
  const size = Math.abs(value);
  return asUsd(value, decimals ?? (size >= 0.1 || size < 0.00005 ? 2 : size >= 0.01 ? 3 : 4));
}

/** Dollars for a headline: from a hundred on, cents are noise. */
export function money(value: number): string {
  return usd(value, Math.abs(value) >= 100 ? 0 : undefined);
}

export function signedUsd(value: number): string {
  return `${value >= 0.00005 ? '+' : ''}${usd(value)}`;
}

export function percent(share: number, decimals = 0): string {
  return asPercent(share, decimals);
}

export function signedPercent(share: number): string {
  return `${share >= 0.0005 ? '+' : ''}${percent(share, 1)}`;
}

export function shareOf(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}

/** 950, 12.3k, 4.5M */
export function compact(value: number): string {
  return Math.abs(value) < 1000 ? count(value) : asCompact(value, 1).replace('K', 'k');
}

export function bytes(value: number): string {
  if (value < 1000) return counted(value, 'byte');
  return value < 1e6 ? `${asNumber(value / 1e3, 1)} KB` : `${asNumber(value / 1e6, 1)} MB`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${count(seconds * 1000)} ms`;
  if (seconds < 90) return `${asNumber(seconds, seconds < 10 ? 1 : 0)} s`;
  if (seconds < 5400) return `${count(seconds / 60)} min`;
  return seconds < 172_800 ? `${asNumber(seconds / 3600, 1)} h` : `${count(seconds / 86_400)} days`;
}

/** Midnight UTC of a `YYYY-MM-DD` day, or NaN. `Date.parse` would guess at any other text. */
export function dayStartMs(day: string): number {
  const [, year, month, date] = /^([+-]?\d+)-(\d\d)-(\d\d)$/.exec(day) ?? [];
  return new Date(0).setUTCFullYear(Number(year), Number(month) - 1, Number(date));
}

let asDay: Intl.DateTimeFormat | undefined;

/** `3 Nov – 30 Dec 2026`, from two `YYYY-MM-DD` days. */
export function dayRange(first: string, last: string): string {
  asDay ??= new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeZone: 'UTC' });
  // The spaces around the dash differ between releases of Node.
  return asDay.formatRange(dayStartMs(first), dayStartMs(last)).replace(/\s*–\s*/, ' – ');
}

/** A label, made fit for the middle of a sentence. */
export function lowerFirst(label: string): string {
  return label.replace(/^[A-Z]/, (first) => first.toLowerCase());
}

/** `Compact at 250k and drop 3 tools` */
export function sentenceList(labels: string[]): string {
  return new Intl.ListFormat('en').format(labels.map((label, at) => (at > 0 ? lowerFirst(label) : label)));
}

/** The start of a text, with a mark where it was cut. */
export function shortened(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars)}…` : text;
}
