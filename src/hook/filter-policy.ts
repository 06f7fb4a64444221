import { asClientShows } from '../policy/client-limits.ts';
import { losesLines } from '../policy/loses-lines.ts';
import type { Policy, PolicyRun } from '../policy/policy.ts';
import { findScripts } from './find-scripts.ts';
import { noHealth, noteProblem } from './health.ts';
import { runProcess } from './run-process.ts';
import { ScratchTree } from './scratch-tree.ts';
import { minimalEnv } from './stage.ts';

const TIMEOUT_MS = 60_000;

/** Pipes the raw output of each recorded Bash call through a command. The output only ever reaches its stdin. */
export function filterPolicy(command: string, env: Record<string, string>): Policy {
  const argv = findScripts(command, undefined, [process.cwd()]);
  return { overheadTokens: 0, start: () => startFilter(argv, env) };
}

function startFilter(argv: string[], env: Record<string, string>): PolicyRun {
  const health = noHealth();
  let tree: ScratchTree | undefined;
  return {
    async after(call, output) {
      const { raw, isError } = output;
      if (!raw || raw.text === '') return undefined;
      tree ??= new ScratchTree();
      const stdin = raw.text.endsWith('\n') ? raw.text : `${raw.text}\n`;
      const started = performance.now();
      const launch = {
        argv,
        cwd: tree.mirror,
        env: { ...minimalEnv(tree.folder(call.home), tree), ...env },
        stdin,
        timeoutMs: TIMEOUT_MS,
      };
      const { exitCode, stdout, stderr, timedOut } = await runProcess(launch);
      health.totalMs += performance.now() - started;
      health.runs++;
      health.calls++;
      // grep exits 1, silently, when it keeps no line.
      if (exitCode !== 0 && !(exitCode === 1 && stderr === '' && /\b(grep|rg)\b/.test(argv[2] ?? ''))) {
        noteProblem(health, {
          problem: timedOut ? 'timeout' : 'crash',
          toolUseId: call.id,
          output: stderr.trim() || `exit code ${exitCode ?? 'none'}`,
        });
        return undefined;
      }
      const text = stdout.trimEnd();
      if (text === raw.text.trimEnd()) return undefined;
      const scale = raw.complete ? 1 : raw.bytes / Buffer.byteLength(stdin);
      const shown = asClientShows(
        call,
        text,
        Math.round(Buffer.byteLength(text) * scale),
        isError ? raw.exitLine : undefined,
      );
      const lossy = losesLines(raw.text, text) || (shown.previewed && !output.previewed);
      return { replacement: { ...shown, kind: 'text', reason: 'filtered', estimated: !raw.complete, lossy } };
    },
    end() {
      tree?.remove();
      return health;
    },
  };
}
