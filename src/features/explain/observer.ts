import { asFields, parseJson } from '../../base/fields.ts';
import { type Call, type HookHealth, NOT_MATCHED, type Occasion, type Policy } from '../../policy-contract/policy.ts';
import type { Files } from '../../session/files.ts';
import { namedFiles } from '../../user-hooks/named-files.ts';
import { describeFiles } from '../../user-hooks/stand-in.ts';
import type { StartingRun, Watcher } from '../../user-hooks/watcher.ts';
import type { ExplainedRun, Observed } from './explanation.ts';
import { Snapshot } from './kept-run.ts';
import { readingOf } from './readings.ts';

export interface ObserverOptions {
  keep?: boolean;
  leakLines: number;
  /** Called when earlier calls keep a program busy. */
  onLongWait?: () => void;
}

const RUNS_WORTH_WAITING_FOR = 50;
const PASSED_OVER = "Most of the session's earlier calls were not replayed, since the hook's code shows no state.";

interface Started {
  start: StartingRun;
  run?: ExplainedRun;
}

/** Watches a policy at one call or event. */
export class Observer implements Watcher {
  /** The scratch tree as the first hooks found it. */
  snapshot: Snapshot | undefined;
  #wanted = false;
  #otherRuns = 0;
  #passedOver = false;
  #started: Started[] = [];
  #asked: Pick<Observed, 'input' | 'files' | 'path'> = { input: {}, files: [] };

  constructor(private readonly options: ObserverOptions) {}

  passesOver(): boolean {
    const passes = !this.#wanted && this.#otherRuns >= RUNS_WORTH_WAITING_FOR;
    this.#passedOver ||= passes;
    return passes;
  }

  /** The policy, telling this observer what it is asked. Of several wanted calls, the last counts. */
  follow(policy: Policy, wants: (subject: Call | Occasion) => boolean): Policy {
    const meet = (subject: Call | Occasion, files?: Files): void => {
      this.#wanted = wants(subject);
      if (!this.#wanted) return;
      this.#started = [];
      this.snapshot?.discard();
      this.snapshot = undefined;
      this.#asked =
        'tool' in subject
          ? {
              input: { cwd: subject.cwd, tool_name: subject.tool, tool_input: subject.input, tool_use_id: subject.id },
              path: subject.path,
              files: files ? describeFiles(namedFiles(subject, files, this.options.leakLines)) : [],
            }
          : { input: { cwd: subject.cwd, hook_event_name: subject.name, ...subject.fields }, files: [] };
    };
    return {
      ...policy,
      start(host) {
        const run = policy.start(host);
        return {
          ...run,
          event(occasion, files) {
            meet(occasion);
            return run.event?.(occasion, files);
          },
          before(call, files) {
            meet(call, files);
            return run.before?.(call, files) ?? NOT_MATCHED;
          },
        };
      },
    };
  }

  start(start: StartingRun): ReturnType<Watcher['start']> {
    if (!this.#wanted) {
      if (++this.#otherRuns === 2 * RUNS_WORTH_WAITING_FOR) this.options.onLongWait?.();
      return undefined;
    }
    const entry: Started = { start };
    this.#started.push(entry);
    if (this.options.keep) this.snapshot ??= new Snapshot(start);
    this.snapshot?.add(start);
    const startedMs = performance.now();
    return (ran, answer) => {
      const { exitCode = null, stdout, stderr } = ran;
      const ms = performance.now() - startedMs;
      const { event, label: command } = start;
      entry.run = {
        event,
        command,
        exitCode,
        stdout,
        stderr,
        ms,
        reading: readingOf(event, ran, answer),
        advice: answer?.problem?.advice,
      };
    };
  }

  observed(health: HookHealth | undefined): Observed {
    const first = this.#started.find(({ start }) => start.event !== 'filter')?.start;
    const runs = this.#started.flatMap(({ start, run }) => {
      const { stdin } = start.invocation;
      return run ? { ...run, ...(stdin !== first?.invocation.stdin && { stdin }) } : [];
    });
    return {
      input: asFields(parseJson(first?.invocation.stdin ?? '')) ?? this.#asked.input,
      path: this.#asked.path,
      files: first?.files ?? this.#asked.files,
      runs,
      notGiven: [...(health?.notGiven ?? []), ...(this.#passedOver ? [PASSED_OVER] : [])],
    };
  }
}
