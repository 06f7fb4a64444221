import type { Fields } from '../base/fields.ts';
import type { Call, HookHealth } from '../policy-contract/policy.ts';
import type { Files } from '../session/files.ts';
import { goesOn } from './decide-event.ts';
import type { Handler } from './handlers.ts';
import { type Health, noHealth, noteRun, type Problem } from './health.ts';
import { ON_WINDOWS } from './host-paths.ts';
import { toStdin } from './move-paths.ts';
import { NOT_GIVEN } from './not-given.ts';
import { LONGEST_WAIT_MS, type Patience } from './patience.ts';
import { type Answer, readAnswer } from './read-answer.ts';
import { resumeFields } from './resume-fields.ts';
import type { Invocation } from './run-process.ts';
import { type Scene, Stage, type StagePlan } from './stage.ts';
import { TranscriptSoFar } from './transcript-so-far.ts';
import { respelt, type Spelling } from './windows-paths.ts';

/** A handler, with what replay has learnt of it over all sessions. */
export interface Hook extends Handler {
  /** Among its policy's hooks. */
  place: number;
  /** What can be read of it. */
  code: string;
  patience: Patience;
  blocksReads: boolean;
}

export interface Fired {
  scene: Scene;
  /** The input that a hook's new one is compared with. */
  input(): Fields;
  /** In the order in which the hooks finished. */
  answers: Answer[];
  /** Replay stopped waiting sooner than the client would have. */
  cutShort: boolean;
}

/** With this first line a hook moves to the background, and the client does not wait for it. */
const GOES_ASYNC = /^\{\s*"async"\s*:\s*true\b[^\n]*\}[ \r]*(\n|$)/;

/** Runs hooks for one session, and keeps count. */
export class SessionHooks {
  readonly health: Health;
  readonly notGiven = new Set<string>();
  readonly transcript: TranscriptSoFar = new TranscriptSoFar();
  #stage: Stage | undefined;
  #lastCallId: string | undefined;

  constructor(
    private readonly plan: StagePlan,
    hookCount: number,
  ) {
    this.health = noHealth(hookCount);
  }

  /** Runs hooks of one event at once. `fields` are that event's own, and `misfit` checks an answer against the tool. */
  async fire(
    hooks: Hook[],
    call: Call,
    files: Files,
    fields: Fields,
    misfit?: (answer: Answer) => Problem | undefined,
  ): Promise<Fired> {
    this.#stage ??= new Stage(this.plan, this.notGiven);
    const { health, transcript } = this;
    const stage = this.#stage;
    const { tree } = stage;
    const event = hooks[0]?.event ?? 'PreToolUse';
    const scene = stage.set(call, files, event.startsWith('PostToolUse'));
    const main = transcript.main(call);
    await transcript.write(tree);
    const payload = ({ cwd, input }: Spelling): Fields => ({
      session_id: call.sessionId,
      transcript_path: tree.pathOf(main.path),
      cwd,
      ...((event !== 'SessionStart' || fields.source === 'compact') && { prompt_id: main.promptId ?? call.sessionId }),
      ...(!/^Session|Compact$/.test(event) && { permission_mode: main.permissionMode ?? 'default' }),
      ...(call.agentId !== undefined && { agent_id: call.agentId, agent_type: call.agentType ?? 'general-purpose' }),
      hook_event_name: event,
      ...(call.tool !== '' && toolFields(call, input)),
      ...(event === 'SessionStart' && goesOn(fields) && resumeFields(main.lastResponse, call)),
      ...fields,
      ...(event === 'SubagentStop' && { agent_transcript_path: tree.pathOf(transcript.ownPath(call)) }),
    });
    const restored = (input: Fields): Fields => JSON.parse(tree.restore(JSON.stringify(input)));

    const fired: Fired = { scene, input: () => restored(scene.input), answers: [], cutShort: false };
    const started = performance.now();
    await Promise.all(
      hooks.map(async (hook) => {
        // A read blocker has to measure the file, however it treats a path.
        const measures = !ON_WINDOWS && hook.blocksReads && (call.tool === 'Read' || call.command !== undefined);
        const spelling = (!measures && scene.windows) || scene;
        const invocation = invocationOf(
          hook,
          stage.envOf(hook, call, spelling),
          scene.cwd,
          toStdin(payload(spelling), spelling.input),
        );
        const ended = this.plan.watcher?.start({
          event,
          label: hook.label,
          program: hook,
          call,
          invocation,
          files: scene.files,
          tops: tree.tops,
        });
        const ran = await stage.launcher.run(invocation, hook);
        hook.patience.note(ran);
        const cutShort = ran.timedOut && hook.timeoutMs === undefined;
        const answer = readAnswer(cutShort ? { ...hook, blocksOnFailure: false } : hook, ran);
        if (spelling !== scene)
          answer.updatedInput = respelt(answer.updatedInput, restored(spelling.input), fired.input());
        answer.problem ??= misfit?.(answer);
        ended?.(ran, answer);
        fired.cutShort ||= cutShort;
        fired.answers.push(answer);
        noteRun(health, hook.place, call.id, answer.problem, ran.refusal);
        if (answer.stops) health.stops++;
      }),
    );
    health.totalMs += performance.now() - started;
    stage.strike(call);

    if (call.tool === '' || call.id !== this.#lastCallId) health.calls++;
    this.#lastCallId = call.id;
    return fired;
  }

  /** `always` is what any run of these hooks lacks. */
  end(always: string[]): HookHealth {
    this.#stage?.tree.remove();
    if (!this.transcript.whole) this.notGiven.add(NOT_GIVEN.transcript);
    return { ...this.health, notGiven: this.#stage ? [...always, ...this.notGiven] : [] };
  }
}

function invocationOf(
  { argv, timeoutMs = LONGEST_WAIT_MS }: Hook,
  env: Record<string, string>,
  cwd: string,
  stdin: string,
): Invocation {
  // Where no shell starts the hook, the client expands its own variables.
  const expand = (word: string): string => word.replace(/\$\{(CLAUDE_\w+)\}/g, (whole, name) => env[name] ?? whole);
  const inShell = argv[0] === 'sh' && argv[1] === '-c';
  return { argv: inShell ? argv : argv.map(expand), cwd, env, stdin, timeoutMs, doneAt: GOES_ASYNC };
}

function toolFields(call: Call, input: Fields): Fields {
  return {
    // Effort is not replayed. It gets its usual value, so that a hook finds it.
    effort: { level: 'medium' },
    model: call.model,
    context_window: { context_window_size: call.contextWindow },
    tool_name: call.tool,
    tool_input: input,
    tool_use_id: call.id,
  };
}
