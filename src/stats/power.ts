// Two-sided at 5%, with 80% power. This is the normal approximation, so for a rank test it is a little hopeful.
const Z_SQUARED = (1.96 + 0.84) ** 2;

/** Run-to-run noise in the published A/B, as a share of the cost. */
export const PUBLISHED_NOISE = 0.11;

/** Runs an arm needs to detect `effect`. Both arguments are shares of the cost. */
export function runsNeeded(noise: number, effect: number): number {
  return Math.ceil(2 * Z_SQUARED * (noise / effect) ** 2);
}

/** Runs an arm needs for a rank test, when one arm is the dearer in this share of pairs (Noether's formula). */
export function runsToSeparate(share: number): number {
  return Math.ceil(Z_SQUARED / (6 * (share - 0.5) ** 2));
}

export function smallestDetectable(noise: number, runsA: number, runsB: number = runsA): number {
  return noise * Math.sqrt(Z_SQUARED * (1 / runsA + 1 / runsB));
}

// With fewer runs an arm, no ordering reaches p < 0.05, and the spread is hardly known.
export const MIN_RUNS = 4;

export function runsToConfirm(noise: number, effect: number): number {
  return Math.max(MIN_RUNS, runsNeeded(noise, effect));
}
