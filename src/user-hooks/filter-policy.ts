import { asText } from '../base/fields.ts';
import type { Warnings } from '../base/warnings.ts';
import { losesLines } from '../policy-contract/loses-lines.ts';
import { type Call, NOT_MATCHED, type Policy, type PolicyRun } from '../policy-contract/policy.ts';
import type { RawOutput } from '../session/raw-output.ts';
import { findScripts } from './find-scripts.ts';
import { GIVEN_UP, noHealth, noteRun, type Problem } from './health.ts';
import { codeOf } from './hook-code.ts';
import type { HookSettings } from './hook-source.ts';
import { mayKeepState } from './keeps-state.ts';
import { Launcher, needShell, type Sandbox } from './launcher.ts';
import { minimalEnv } from './minimal-env.ts';
import { neverStarted } from './never-started.ts';
import { LONGEST_WAIT_MS, Patience } from './patience.ts';
import type { Finished } from './run-process.ts';
import { type Backend, planConfinement } from './sandbox/confinement.ts';
import { ScratchTree } from './scratch-tree.ts';
import type { Watcher } from './watcher.ts';

// At four bytes a character, this stays under Linux's limit on one variable.
const MAX_VARIABLE_CHARS = 30_000;

interface Filter {
  label: string;
  code: string;
  keepsState: boolean;
  argv: string[];
  env: Record<string, string>;
  timeoutMs: number;
  patience: Patience;
  sandbox: Sandbox | undefined;
  watcher: Watcher | undefined;
}

/** Pipes the raw output of each recorded Bash call through a command. The output only ever reaches its stdin. */
export function filterPolicy(
  command: string,
  { env, watcher }: Pick<HookSettings, 'env' | 'watcher'>,
  warnings: Warnings,
  backend?: Backend,
  timeoutMs = LONGEST_WAIT_MS,
): Policy {
  const argv = findScripts(command, undefined, [process.cwd()]);
  needShell([argv]);
  const patience = new Patience(timeoutMs, 'filter', warnings);
  const sandbox = backend && { backend, confinement: planConfinement([{ argv }], env, [], [process.cwd()]) };
  const filter = {
    label: command,
    code: codeOf({ argv }).text,
    keepsState: watcher !== undefined && mayKeepState({ argv }),
    argv,
    env,
    timeoutMs,
    patience,
    sandbox,
    watcher,
  };
  const interest = { call: ({ tool }: Call) => tool === 'Bash', event: () => false, code: () => '' };
  return { interests: [interest], start: () => startFilter(filter) };
}

function startFilter(filter: Filter): PolicyRun {
  const { argv, env, timeoutMs, patience } = filter;
  const health = noHealth(1);
  let tree: ScratchTree | undefined;
  let launcher: Launcher | undefined;
  let skipped: Call | undefined;
  return {
    before(call) {
      if (!patience.exhausted || call.tool !== 'Bash') return NOT_MATCHED;
      skipped = call;
      health.skipped++;
      return GIVEN_UP;
    },
    async wrap(call, raw) {
      if (raw.text === '' || call.id === skipped?.id) return undefined;
      if (!filter.keepsState && filter.watcher?.passesOver()) return undefined;
      tree ??= new ScratchTree();
      launcher ??= new Launcher(filter.sandbox, tree);
      const stdin = raw.text.endsWith('\n') ? raw.text : `${raw.text}\n`;
      const started = performance.now();
      const variables = { ...minimalEnv(tree.folder(call.home), tree), ...commandEnv(call, raw), ...env };
      const invocation = { argv, cwd: tree.mirror, env: variables, stdin, timeoutMs };
      const ended = filter.watcher?.start({
        event: 'filter',
        label: filter.label,
        program: { argv },
        call,
        invocation,
        files: [],
        tops: tree.tops,
      });
      const finished = await launcher.run(invocation, filter);
      ended?.(finished);
      patience.note(finished);
      health.totalMs += performance.now() - started;
      health.calls++;
      const problem = problemOf(finished, argv[2] ?? '');
      noteRun(health, 0, call.id, problem, finished.refusal);
      if (problem) return undefined;
      const text = finished.stdout.trimEnd();
      if (text === raw.text.trimEnd()) return undefined;
      const scale = raw.complete ? 1 : raw.bytes / Buffer.byteLength(stdin);
      const bytes = Math.round(Buffer.byteLength(text) * scale);
      return { reason: 'filtered', text, bytes, estimated: !raw.complete, lossy: losesLines(raw.text, text) };
    },
    end() {
      tree?.remove();
      return health;
    },
  };
}

function commandEnv({ input }: Call, { exitLine }: RawOutput): Record<string, string> {
  return {
    HOOKREPLAY_COMMAND: (asText(input.command) ?? '').slice(0, MAX_VARIABLE_CHARS).replaceAll('\0', ''),
    HOOKREPLAY_EXIT_CODE: /\d+/.exec(exitLine)?.[0] ?? '0',
  };
}

function problemOf(finished: Finished, command: string): Problem | undefined {
  const { exitCode, stderr, timedOut } = finished;
  const notStarted = neverStarted(finished);
  // grep exits 1, silently, when it keeps no line.
  const worked = exitCode === 0 || (exitCode === 1 && stderr === '' && /\b(grep|rg)\b/.test(command));
  if (worked && !notStarted) return undefined;
  const output = stderr.trim() || `exit code ${exitCode ?? 'none'}`;
  return { problem: timedOut ? 'timeout' : 'crash', output, notStarted };
}
