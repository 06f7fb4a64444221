// The page shows all but huge amounts to the cent, so that its columns line up and its differences can be checked.
import { count, usd } from '../../render/format.ts';
import { dim, line, type Section, type Span, toned } from '../../render/page.ts';

const HALF_CENT = 0.005;
const LARGE_USD = 10_000;
const SMALL_SHARE = 0.005;

export function dollars(value: number): string {
  return value > 0 && value < HALF_CENT ? '<$0.01' : usd(value, value >= LARGE_USD ? 0 : 2);
}

/** "saves $3.10" or "costs $0.90". */
export function effect(savingUsd: number): Span {
  if (Math.abs(savingUsd) < HALF_CENT) return dim('no change');
  return savingUsd > 0 ? toned('good', `saves ${dollars(savingUsd)}`) : toned('bad', `costs ${dollars(-savingUsd)}`);
}

/** Too little of the bill for a row in plain view. */
export function isSmall(value: number, billUsd: number): boolean {
  return Math.abs(value) < Math.max(HALF_CENT, billUsd * SMALL_SHARE);
}

/** Ends a list that was cut. */
export function andMore(left: number, leftUsd: number): Section | false {
  return left > 0 && line(`and ${count(left)} more, which cost ${dollars(Math.max(0, leftUsd))}`, 'small');
}

/** The rows in plain view, and those to fold away. */
export function partition<Row>(rows: Row[], isShown: (row: Row, at: number) => boolean): [Row[], Row[]] {
  return [rows.filter(isShown), rows.filter((row, at) => !isShown(row, at))];
}
