import { setMaxListeners } from 'node:events';
import { onStopSignal } from '../base/signals.ts';
import { Janitor } from '../experiment/janitor.ts';
import type { Site } from '../experiment/workplace.ts';
import { packagePath } from '../setup/package-path.ts';

/**
 * Does work that starts programs. A signal asks it to stop, and then sets the exit status. A second signal ends us at
 * once, and leaves the rest to the janitor. With `ledger`, no other process may write to that meanwhile.
 */
export async function onSite<T>(
  { repo, timeoutMinutes }: { repo: string; timeoutMinutes: number },
  work: (site: Site) => Promise<T>,
  ledger?: string,
): Promise<T> {
  const janitor = await Janitor.start(packagePath('dist/ab-janitor.js'), ledger);
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  let firstMs = Infinity;
  onStopSignal((exitCode) => {
    // Under npx, one Ctrl-C arrives twice.
    if (Date.now() - firstMs > 500) process.exit(exitCode);
    firstMs = Math.min(firstMs, Date.now());
    stopper.abort(exitCode);
  });
  const site = { repo, janitor, timeoutMs: timeoutMinutes * 60_000, stop: stopper.signal };
  const [outcome] = await Promise.allSettled([work(site)]);
  await janitor.dismiss();
  if (site.stop.aborted) process.exit(site.stop.reason);
  onStopSignal((exitCode) => process.exit(exitCode));
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}
