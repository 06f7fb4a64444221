import { createHash } from 'node:crypto';

/** Items in a seeded random order, in which one of twice the weight is twice as likely to come next. */
export function drawInOrder<T>(
  items: T[],
  seed: number,
  nameOf: (item: T) => string,
  weightOf: (item: T) => number,
): T[] {
  // An item's luck hangs on its name alone, so a history that has grown gives much the same sample.
  const luck = (item: T): number =>
    (createHash('sha1')
      .update(`${seed} ${nameOf(item)}`)
      .digest()
      .readUInt32BE() +
      1) /
    2 ** 32;
  return items
    .map((item) => ({ item, wait: -Math.log(luck(item)) / weightOf(item) }))
    .sort((a, b) => a.wait - b.wait)
    .map(({ item }) => item);
}
