import { UsageError } from '../../base/usage-error.ts';
import { Warnings } from '../../base/warnings.ts';
import { explain } from '../../features/explain/explain.ts';
import { explainPage } from '../../features/explain/explain-page.ts';
import { WHOLE_REPLAY } from '../../features/explain/explain-recorded.ts';
import { findPlace, type RecordedPlace } from '../../features/explain/find-place.ts';
import { runAgain } from '../../features/explain/kept-run.ts';
import { Observer } from '../../features/explain/observer.ts';
import type { History } from '../../history/history.ts';
import { printableLines } from '../../render/printable.ts';
import { chooseOnePolicy, makePlan } from '../../setup/make-plan.ts';
import { findTranscripts, openHistory } from '../../setup/open-history.ts';
import { packagePath } from '../../setup/package-path.ts';
import { quoteWord } from '../../shell/quote.ts';
import { findSandbox } from '../../user-hooks/sandbox/sandbox.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';

interface ExplainFlags extends ReplayFlags {
  alone?: boolean;
  keep?: boolean;
  again?: string;
}

const LONG_WAIT = "The hook may keep state, so the session's earlier calls come first. --alone skips them.\n";

export async function run(where: string | undefined, paths: string[], flags: ExplainFlags): Promise<void> {
  if (flags.again !== undefined) return again(flags.again, flags);
  if (where === undefined) throw new UsageError('explain needs a FILE:LINE or a tool-use id, as lists print them.');
  const choice = chooseOnePolicy(flags, 'explain');
  const place = await findPlace(where, async () => (await findTranscripts(paths, flags)).files);
  const plan = await makePlan(flags, [choice]);
  const warnings = new Warnings();
  const onLongWait = (): void => void process.stderr.write(LONG_WAIT);
  const observer = new Observer({ keep: flags.keep, leakLines: plan.hooks.leakLines, onLongWait });
  const read = ({ files }: RecordedPlace): Promise<History> =>
    openHistory(
      { files, sources: [], named: true, asked: { jobs: 1 }, warnings },
      { ...plan, policies: [] },
      WHOLE_REPLAY,
    );

  const found = await explain(place, { choice, plan, observer, warnings, alone: flags.alone === true, read });
  const folders = observer.snapshot?.keep(flags.sandbox !== false && (await findSandbox()) !== undefined);
  if (folders) {
    const words = [process.execPath, packagePath('dist/hookreplay.cjs'), 'explain', '--again', folders[0] ?? ''];
    found.kept = { folders, again: words.map(quoteWord).join(' ') };
  } else if (flags.keep) process.stderr.write('No hook or filter ran on this call, so there is nothing to keep.\n');
  await printResult(found, warnings.list(), flags, explainPage);
}

/** Passes on what the hooks print, and the highest of their exit codes. */
async function again(folder: string, { sandbox = true }: ExplainFlags): Promise<void> {
  const ended = await runAgain(folder, sandbox);
  process.exitCode = Math.max(...ended.map(({ exitCode = 1 }) => exitCode));
  for (const ran of ended)
    for (const name of ['stdout', 'stderr'] as const)
      process[name].write(process[name].isTTY ? printableLines(ran[name]) : ran[name]);
}
