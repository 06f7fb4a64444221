import { pushTo } from '../base/lists.ts';

/** Partitions items into the sets that share ids, keeping their order. */
export function joinBySharedIds<T extends { ids: number[] }>(items: T[]): T[][] {
  // Sorting finds the few repeated ids without a map of millions.
  const all = new Float64Array(items.reduce((count, { ids }) => count + ids.length, 0));
  let filled = 0;
  for (const { ids } of items) {
    all.set(ids, filled);
    filled += ids.length;
  }
  all.sort();
  const firstHolder = new Map<number, number | undefined>();
  for (let at = 1; at < all.length; at++) if (all[at] === all[at - 1]) firstHolder.set(all[at] as number, undefined);

  const leaders = items.map((_, index) => index);
  const leaderOf = (index: number): number => {
    let at = index;
    while (leaders[at] !== at) at = leaders[at] as number;
    leaders[index] = at;
    return at;
  };
  items.forEach(({ ids }, index) => {
    for (const id of firstHolder.size > 0 ? ids : []) {
      if (!firstHolder.has(id)) continue;
      const holder = firstHolder.get(id) ?? index;
      firstHolder.set(id, holder);
      const [a, b] = [leaderOf(holder), leaderOf(index)];
      leaders[Math.max(a, b)] = Math.min(a, b);
    }
  });
  const sets = new Map<number, T[]>();
  for (const [index, item] of items.entries()) pushTo(sets, leaderOf(index), item);
  return [...sets.values()];
}
