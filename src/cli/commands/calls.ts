import { once } from 'node:events';
import { DEMO_NOTICE } from '../../advice/actual.ts';
import { healthOf } from '../../advice/policy-result.ts';
import { streamCalls } from '../../features/calls/stream-calls.ts';
import { DEFAULT_POLICIES } from '../../policies/registry.ts';
import { printableJson } from '../../render/printable.ts';
import { choosePolicies, makePlan } from '../../setup/make-plan.ts';
import { findTranscripts } from '../../setup/open-history.ts';
import { scrubFor } from '../../setup/privacy.ts';
import { failIfNeverRan } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printWarnings } from '../print.ts';
import { readHistory } from '../read-history.ts';

export async function run(paths: string[], flags: ReplayFlags): Promise<void> {
  const plan = await makePlan(flags, choosePolicies(flags, DEFAULT_POLICIES));
  const history = await readHistory(await findTranscripts(paths, flags), plan);
  await printWarnings(history.warnings.list(), flags);
  if (flags.demo) process.stderr.write(`${DEMO_NOTICE}\n`);

  for await (const batch of streamCalls(history)) {
    const lines = (await scrubFor(batch, flags)).map((row) => `${printableJson(JSON.stringify(row))}\n`);
    process.stdout.write(lines.join(''));
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }
  failIfNeverRan(history.policies.map((policy) => ({ health: healthOf(history, policy) })));
}
