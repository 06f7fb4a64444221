import type { Warnings } from '../base/warnings.ts';
import {
  type Call,
  type Decision,
  NOT_MATCHED,
  type Policy,
  type PolicyRun,
  SIZE_UNKNOWN,
} from '../policy-contract/policy.ts';
import type { Files } from '../session/files.ts';
import { decideAfter, misfitOutput, outputFields } from './decide-after.ts';
import { decideBefore, misfitInput } from './decide-before.ts';
import { asCall, causeOf, decideEvent, endsTurn, eventFields } from './decide-event.ts';
import { applyDenyRules } from './deny-rules.ts';
import { GIVEN_UP } from './health.ts';
import { asksGit, codeOf, mayBlockReads, missedByCode } from './hook-code.ts';
import type { HookConfig } from './hook-config.ts';
import { type HookEvent, type HookSettings, leakThresholds } from './hook-source.ts';
import { mayKeepState } from './keeps-state.ts';
import { LargerFiles } from './larger-files.ts';
import { needShell } from './launcher.ts';
import { matchesIf, type PermissionRule } from './matches-call.ts';
import { NOT_GIVEN } from './not-given.ts';
import { LONGEST_WAIT_MS, Patience } from './patience.ts';
import { currentProject, projectFiles } from './project-files.ts';
import { type Backend, planConfinement } from './sandbox/confinement.ts';
import { type Fired, type Hook, SessionHooks } from './session-hooks.ts';
import type { StagePlan } from './stage.ts';

/** What is settled before the first session. */
interface Loaded {
  hooks: Hook[];
  rules: PermissionRule[][];
  plan: StagePlan;
  notGiven: string[];
  /** Whether the present call can be passed over. */
  isNeedless(): boolean;
  /** Called when a hook stops a large Read. */
  onReadStopped(): void;
}

const NO_FILES: Files = { stat: () => 'missing' };

/** A user's scripts, settings and plugins, run unmodified under Claude Code's hook contract. */
export function hookPolicy(config: HookConfig, settings: HookSettings, warnings: Warnings, backend?: Backend): Policy {
  const { handlers, hooksFolder, overheadTokens = 0, worker, untried, loneScript } = config;
  needShell(handlers.map(({ argv }) => argv));
  const hooks = handlers.map((handler, place) => ({
    ...handler,
    place,
    code: codeOf(handler).text,
    patience: new Patience(handler.timeoutMs ?? LONGEST_WAIT_MS, handler.file, warnings),
    blocksReads: handler.event === 'PreToolUse' && (settings.blocksReads ?? mayBlockReads(handler)),
  }));
  const blocksReads = hooks.some((hook) => hook.blocksReads);
  const project = config.project ?? settings.project ?? currentProject();
  const files = projectFiles(project, settings.projectFiles ?? []);
  const env = { ...config.env, ...settings.env };
  const read = handlers.map(({ file }) => file);
  const sandbox = backend && { backend, confinement: planConfinement(handlers, env, read, [project]) };
  const keepsState = settings.watcher !== undefined && handlers.some(mayKeepState);
  let unsure = !blocksReads && settings.blocksReads === undefined;
  const loaded: Loaded = {
    hooks,
    rules: config.denyRules ?? [],
    plan: {
      env,
      sandbox,
      projectFiles: files,
      hooksFolder,
      smallLines: settings.leakLines,
      asksGit: hooks.some(({ code }) => asksGit(code)),
      watcher: settings.watcher,
    },
    notGiven: [...(config.notGiven ?? []), ...missedByCode(handlers, files.length > 0, sandbox !== undefined)],
    isNeedless: () => !keepsState && settings.watcher?.passesOver() === true,
    onReadStopped() {
      if (unsure) warnings.add('hook-stops-reads', handlers[0]?.file ?? '');
      unsure = false;
    },
  };
  const thresholds = blocksReads ? leakThresholds(settings) : undefined;
  const interest = {
    call: (call: Call) => hooks.some((hook) => hook.event.includes('ToolUse') && takes(hook, call)),
    event: (name: string) => hooks.some(({ event }) => event === name),
    code: () => hooks.map(({ code }) => code).join('\n'),
  };
  return {
    thresholds,
    overheadTokens,
    worker,
    untried,
    loneScript: loneScript && !settings.matcher && !settings.events?.length,
    interests: [interest],
    start: () => startHooks(loaded),
  };
}

function takes({ matches, rule }: Hook, call: Call): boolean {
  return matches(call.tool) && (!rule || matchesIf(rule, call));
}

/** The client runs identical handlers once. */
function select(hooks: Hook[], event: HookEvent, fits: (hook: Hook) => boolean): Hook[] {
  const matching = hooks.filter((hook) => hook.event === event && fits(hook));
  return [...new Map(matching.map((hook) => [JSON.stringify([hook.plugin?.root, hook.argv]), hook])).values()];
}

function startHooks({ hooks, rules, plan, notGiven, isNeedless, onReadStopped }: Loaded): PolicyRun {
  const session = new SessionHooks(plan, hooks.length);
  const larger = new LargerFiles(plan, hooks.length);
  const reach = (call: Call): void => {
    for (const { transcript } of [session, larger.session]) transcript.reach(call);
  };
  const standing = new Map<string, Set<string>>();
  const forCall = (event: HookEvent, call: Call): Hook[] =>
    isNeedless() ? [] : select(hooks, event, (hook) => takes(hook, call));
  const stillAsked = (all: Hook[]): Hook[] => all.filter(({ patience }) => !patience.exhausted);
  const anyGivenUp = (all: Hook[]): boolean => all.some(({ patience }) => patience.exhausted);

  const askHooks = async (call: Call, files: Files): Promise<Decision> => {
    const matching = forCall('PreToolUse', call);
    const asked = stillAsked(matching);
    const skipped = anyGivenUp(hooks) && anyGivenUp([...matching, ...forCall('PostToolUse', call)]);
    if (skipped) session.health.skipped++;
    if (asked.length === 0) return skipped ? GIVEN_UP : NOT_MATCHED;
    const { scene, input, answers, cutShort } = await session.fire(asked, call, files, {}, (answer) =>
      misfitInput(call, answer),
    );
    const decision = decideBefore(call, input, answers);
    const bySize = asked.filter(({ blocksReads }) => blocksReads);
    if (scene.files.some(({ standIn }) => standIn) && (bySize.length > 0 || call.tool === 'Read'))
      session.notGiven.add(NOT_GIVEN.filler);
    if (stopsLargeRead(decision, call, files, plan.smallLines)) onReadStopped();
    if (decision.decision !== 'allow' || decision.rewrite) return decision;
    if (skipped || cutShort) return { ...GIVEN_UP, context: decision.context };
    const { incomplete, unknown } = scene;
    const stands =
      bySize.length === 0 ||
      (!incomplete && (unknown.size === 0 || (await larger.stillAllow(bySize, call, files, unknown))));
    return stands ? decision : { ...SIZE_UNKNOWN, context: decision.context };
  };

  return {
    async event(occasion, files = NO_FILES) {
      const call = asCall(occasion);
      reach(call);
      const cause = causeOf(occasion);
      // An `if` is about a tool call, so it never holds here.
      const matching = select(
        hooks,
        occasion.name,
        ({ matches, rule }) => !rule && (cause === undefined || matches(cause)),
      );
      if (anyGivenUp(matching)) session.health.skipped++;
      const asked = stillAsked(matching);
      if (asked.length === 0) return undefined;
      const fire = (on: SessionHooks): Promise<Fired> => on.fire(asked, call, files, eventFields(occasion));
      if (occasion.name === 'SessionStart') larger.start = fire;
      const { answers } = await fire(session);
      // A fork has the text of the sessions that it shares its rows with.
      const inherited = occasion.fields.source === 'fork' ? [...standing.values()].flatMap((texts) => [...texts]) : [];
      const added = standing.get(call.sessionId) ?? new Set(inherited);
      standing.set(call.sessionId, added);
      const answer = decideEvent(occasion, answers, added);
      if (answer.context && endsTurn(occasion)) session.notGiven.add(NOT_GIVEN.nextTurn);
      return answer;
    },
    async before(call, files) {
      reach(call);
      const ruled = applyDenyRules(rules, call);
      // The client checks a file's path before it runs hooks, and a command after.
      if (ruled && !call.command) return ruled;
      const decision = await askHooks(call, files);
      return ruled && decision.decision !== 'deny' ? { ...ruled, context: decision.context } : decision;
    },
    async after(call, output, files) {
      const event = output.isError ? 'PostToolUseFailure' : 'PostToolUse';
      const matching = forCall(event, call);
      if (output.isError && anyGivenUp(matching)) session.health.skipped++;
      const asked = stillAsked(matching);
      if (asked.length === 0) return undefined;
      const { answers } = await session.fire(asked, call, files, outputFields(call, output), (answer) =>
        misfitOutput(call, output, answer),
      );
      return decideAfter(call, event, output, answers);
    },
    end() {
      larger.session.end([]);
      return session.end(notGiven);
    },
  };
}

function stopsLargeRead({ decision, rewrite }: Decision, { tool, path }: Call, files: Files, lines: number): boolean {
  if (tool !== 'Read' || path === undefined || (decision !== 'deny' && !rewrite)) return false;
  const facts = files.stat(path);
  return facts !== 'missing' && facts.minLines > lines;
}
