import type { Fields } from '../base/fields.ts';
import type { Call, HookHealth, Refusal } from '../policy-contract/policy.ts';
import type { Files } from '../session/files.ts';
import type { Handler } from './handlers.ts';
import { type Health, noHealth, noteRun, type Problem } from './health.ts';
import { pointResponseAtTree } from './move-paths.ts';
import { NOT_GIVEN } from './not-given.ts';
import { LONGEST_WAIT_MS, type Patience } from './patience.ts';
import { type Answer, readAnswer } from './read-answer.ts';
import { resumeFields } from './resume-fields.ts';
import { type Scene, Stage, type StagePlan } from './stage.ts';
import { TranscriptSoFar } from './transcript-so-far.ts';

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
  /** In the order in which the hooks finished. */
  answers: Answer[];
  /** Replay stopped waiting sooner than the client would have. */
  cutShort: boolean;
}

/** With this first line a hook moves to the background, and the client does not wait for it. */
const GOES_ASYNC = /^\{\s*"async"\s*:\s*true\b[^\n]*\}\s*$/;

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
    const payload = {
      session_id: call.sessionId,
      transcript_path: tree.pathOf(main.path),
      cwd: scene.cwd,
      ...((event !== 'SessionStart' || fields.source === 'compact') && { prompt_id: main.promptId ?? call.sessionId }),
      ...(!/^Session|Compact$/.test(event) && { permission_mode: main.permissionMode ?? 'default' }),
      ...(call.agentId !== undefined && { agent_id: call.agentId, agent_type: call.agentType ?? 'general-purpose' }),
      hook_event_name: event,
      ...(call.tool !== '' && toolFields(call, scene)),
      ...(event === 'SessionStart' && fields.source === 'resume' && resumeFields(main.lastResponse, call)),
      ...fields,
      ...(event === 'SubagentStop' && { agent_transcript_path: tree.pathOf(transcript.ownPath(call)) }),
    };
    const stdin = `${pointResponseAtTree(payload, call, tree)}\n`;

    const fired: Fired = {
      scene: { ...scene, input: JSON.parse(tree.restore(JSON.stringify(scene.input))) },
      answers: [],
      cutShort: false,
    };
    const started = performance.now();
    await Promise.all(
      hooks.map(async (hook) => {
        const { answer, refusal } = await ask(hook, stage, call, scene.cwd, stdin, fired);
        answer.problem ??= misfit?.(answer);
        noteRun(health, hook.place, call.id, answer.problem, refusal);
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

async function ask(
  hook: Hook,
  stage: Stage,
  call: Call,
  cwd: string,
  stdin: string,
  fired: Fired,
): Promise<{ answer: Answer; refusal?: Refusal }> {
  const env = stage.envOf(hook, call);
  // Where no shell starts the hook, the client expands its own variables.
  const expand = (word: string): string => word.replace(/\$\{(CLAUDE_\w+)\}/g, (whole, name) => env[name] ?? whole);
  const argv = hook.argv[0] === 'sh' && hook.argv[1] === '-c' ? hook.argv : hook.argv.map(expand);
  const timeoutMs = hook.timeoutMs ?? LONGEST_WAIT_MS;
  const finished = await stage.launcher.run({ argv, cwd, env, stdin, timeoutMs, doneAt: GOES_ASYNC }, hook);
  hook.patience.note(finished);
  const cutShort = finished.timedOut && hook.timeoutMs === undefined;
  fired.cutShort ||= cutShort;
  const answer = readAnswer(cutShort ? { ...hook, blocksOnFailure: false } : hook, finished);
  fired.answers.push(answer);
  return { answer, refusal: finished.refusal };
}

function toolFields(call: Call, scene: Scene): Fields {
  return {
    // Effort is not replayed. It gets its usual value, so that a hook finds it.
    effort: { level: 'medium' },
    model: call.model,
    context_window: { context_window_size: call.contextWindow },
    tool_name: call.tool,
    tool_input: scene.input,
    tool_use_id: call.id,
  };
}
