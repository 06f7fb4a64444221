import { instantiate } from '../policy-contract/define-policy.ts';
import {
  type Awaitable,
  type Call,
  type HookHealth,
  NOT_MATCHED,
  type Output,
  type Policy,
  type PolicyRun,
} from '../policy-contract/policy.ts';
import { nameMatcher } from '../user-hooks/matches-call.ts';
import { attemptOwn } from './attempt-own.ts';
import { checkAfterwards, checkDecision, checkShare, checkTraits, checkWrapped } from './check-answers.ts';
import { describeThrown } from './evaluate-policy.ts';
import { ownInstall, REPLACEABLE_TOOLS } from './own-install.ts';
import { type OwnPart, ownDefinition } from './own-part.ts';

type Runnable = Pick<OwnPart, 'name' | 'source' | 'options'>;

interface Reach {
  before(call: Call): boolean;
  after(call: Call, output: Output): boolean;
}

// The exported plugin gets no longer. Without a limit, a promise that never settles would end the process with no word.
const MAX_WAIT_MS = 10_000;

/** A user's definition as a policy whose answers are checked. Whatever goes wrong is thrown with its place. */
export function ownPolicy(part: Runnable): Policy {
  const { traits, ...definition } = ownDefinition(part);
  const stated = attemptOwn(part, 'traits', () => checkTraits(traits ? traits(part.options) : {}));
  const { start } = instantiate(definition, part.options);
  const reach = reachOf(part);
  return { ...stated, start: (host) => checkedRun(part, start(host), reach) };
}

/** A policy that would be a plugin meets only the calls that its plugin would, so its saving can be had. */
function reachOf(part: Runnable): Reach {
  const install = ownInstall(part);
  if (install.kind !== 'plugin') return { before: () => true, after: () => true };
  const matching = (matcher = ''): ((tool: string) => boolean) => nameMatcher(matcher, part.name);
  const [before, after, replaceable] = [matching(install.before), matching(install.after), matching(REPLACEABLE_TOOLS)];
  return {
    before: ({ tool }) => before(tool),
    after: ({ tool }, { isError, previewed }) => !isError && !previewed && after(tool) && replaceable(tool),
  };
}

function checkedRun({ name, source }: Runnable, { before, after, wrap, steer }: PolicyRun, reach: Reach): PolicyRun {
  let health: HookHealth | undefined;
  const fail = (phase: string, { id, tool, origin }: Call, error: unknown): never => {
    const output = describeThrown(error, source);
    const examples = [{ problem: 'crash' as const, toolUseId: id, output }];
    health = { runs: 1, calls: 1, totalMs: 0, crashes: 1, timeouts: 0, rejected: 0, stops: 0, examples };
    const place = origin ? ` at line ${origin.line}` : '';
    throw new Error(`${name} failed in ${phase}() on the ${tool} call${place}: ${output}`, { cause: error });
  };
  // It stays synchronous when the policy does: awaiting every answer would cost more than most policies do.
  const ask = <T>(phase: string, call: Call, answer: () => unknown, check: (answer: unknown) => T): Awaitable<T> => {
    try {
      const given = answer();
      if (!(given instanceof Promise) || phase === 'steer') return check(given);
      return inTime(given)
        .then(check)
        .catch((error) => fail(phase, call, error));
    } catch (error) {
      return fail(phase, call, error);
    }
  };
  return {
    before:
      before &&
      ((call, files) => {
        const check = (answer: unknown): ReturnType<typeof checkDecision> => checkDecision(answer, call);
        return reach.before(call) ? ask('before', call, () => before(call, files), check) : NOT_MATCHED;
      }),
    after:
      after &&
      ((call, output, files) => {
        const check = (answer: unknown): ReturnType<typeof checkAfterwards> => checkAfterwards(answer, call, output);
        return reach.after(call, output) ? ask('after', call, () => after(call, output, files), check) : undefined;
      }),
    wrap: wrap && ((call, raw) => ask('wrap', call, () => wrap(call, raw), checkWrapped)),
    steer: steer && ((call, output) => ask('steer', call, () => steer(call, output), checkShare) as number),
    end: () => health,
  };
}

function inTime<T>(answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${MAX_WAIT_MS / 1000} seconds`)), MAX_WAIT_MS);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
