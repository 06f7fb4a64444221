import { UsageError } from '../base/usage-error.ts';
import { describeThrown } from './evaluate-policy.ts';
import type { OwnPart } from './own-part.ts';

/** Runs a function that sets a user's policy up, before it has met any call. */
export function attemptOwn<T>({ name, source }: Pick<OwnPart, 'name' | 'source'>, what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new UsageError(`${name} failed in ${what}(): ${describeThrown(error, source)}`);
  }
}
