export const GROUPINGS = [
  'session',
  'project',
  'branch',
  'source',
  'day',
  'week',
  'month',
  'block',
  'model',
  'agent',
  'context',
  'tool',
  'file',
] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** Tools and files only account for their own results. */
export function coversBill(by: Grouping): boolean {
  return by !== 'tool' && by !== 'file';
}

/** These are listed in their own order, and whole. The others go by cost. */
export function isOrdered(by: Grouping): boolean {
  return ['day', 'week', 'month', 'block', 'context'].includes(by);
}
