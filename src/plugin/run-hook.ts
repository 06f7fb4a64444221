import { readFileSync, writeFileSync } from 'node:fs';
import { asFields } from '../base/fields.ts';
import type { Host } from '../policy-contract/policy.ts';
import { answerEvent } from './answer-event.ts';
import { type Exported, POLICY_GLOBAL } from './exportable.ts';

/** The exported script's whole life. It fails open: on any error it prints nothing and exits 0. */
export async function runHook(summarise?: Host['summarise']): Promise<void> {
  try {
    const event = asFields(JSON.parse(readFileSync(0, 'utf8')));
    const exported = Reflect.get(globalThis, POLICY_GLOBAL) as Exported;
    const hookSpecificOutput = event && (await answerEvent(event, exported, summarise));
    if (hookSpecificOutput) writeFileSync(1, JSON.stringify({ hookSpecificOutput }));
  } catch {
    // A broken hook must never get in the way of the user's work.
  }
}
