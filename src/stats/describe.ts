export function total(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

export function mean(values: number[]): number {
  return total(values) / values.length;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The standard deviation as a share of the mean, pooled over groups. Undefined when no group has two values. */
export function pooledVariation(groups: number[][]): number | undefined {
  let squares = 0;
  let freedom = 0;
  for (const group of groups) {
    const centre = mean(group);
    if (!(centre > 0)) continue;
    for (const value of group) squares += (value / centre - 1) ** 2;
    freedom += group.length - 1;
  }
  return freedom > 0 ? Math.sqrt(squares / freedom) : undefined;
}
