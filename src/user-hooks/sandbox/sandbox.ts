// @anthropic-ai/sandbox-runtime wraps the same two programs. It is not used because it needs Node 22, socat and ripgrep,
// and most of it is a proxy that lets some traffic through, where we want none.
import { makeWorkFolder, removeWorkFolder } from '../../base/work-folders.ts';
import { runProcess } from '../run-process.ts';
import { BUBBLEWRAP } from './bubblewrap.ts';
import type { Backend } from './confinement.ts';
import { SEATBELT } from './seatbelt.ts';

const BACKEND = ({ linux: BUBBLEWRAP, darwin: SEATBELT } as Record<string, Backend>)[process.platform];
const PROBE_MS = 30_000;
let found: Promise<Backend | undefined> | undefined;

/** This machine's sandbox, if it can start. That is tried once. */
export function findSandbox(): Promise<Backend | undefined> {
  found ??= probe();
  return found;
}

async function probe(): Promise<Backend | undefined> {
  if (!BACKEND?.find()) return undefined;
  const store = makeWorkFolder();
  try {
    const { wrap } = BACKEND.open({ own: [], secret: [], inTmp: [] }, [], store);
    const { exitCode } = await runProcess(
      wrap({ argv: ['/bin/sh', '-c', ':'], cwd: '/', env: {}, stdin: '', timeoutMs: PROBE_MS }),
    );
    return exitCode === 0 ? BACKEND : undefined;
  } finally {
    removeWorkFolder(store);
  }
}

/** The one line for a machine on which none can start. */
export function noSandboxNotice(): string {
  return `No sandbox, so hooks run as you. ${BACKEND?.howToGet() ?? 'To get one, replay under Linux or WSL, with bubblewrap.'}`;
}
