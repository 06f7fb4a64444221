// Each key that `apply` writes, as a lever. Where a policy has a rule for the old value, that rule is the reverse.

import type { Before } from '../../applied/before.ts';
import { countBefore } from '../../base/lists.ts';
import { cacheTtl, TTL_WORDS } from '../../policies/cache-ttl.ts';
import { compact } from '../../policies/compact.ts';
import { DEFAULT_WINDOW, WINDOW_RESERVE_TOKENS } from '../../policies/compaction-costs.ts';
import { outputLimit } from '../../policies/output-limit.ts';
import { subagentModel } from '../../policies/subagent-model.ts';
import { INLINE_LIMIT_BYTES } from '../../policy-contract/client-limits.ts';
import type { PolicyDefinition } from '../../policy-contract/define-policy.ts';
import type { Options } from '../../policy-contract/options.ts';
import type { Prices } from '../../pricing/prices.ts';
import { count, counted } from '../../render/format.ts';
import { canonicalModel, familyOf } from '../../session/model.ts';
import { promptTokens, writtenTokens } from '../../session/usage.ts';
import type { Rule } from '../../simulator/edit.ts';
import {
  isCompactionCall,
  kindOf,
  modelOf,
  type ThreadKind,
  type Trace,
  type Turn,
  threadOf,
} from '../../simulator/trace.ts';
import type { Lever } from './lever.ts';

/** A key's value, and what was known before it was set. */
export interface Applied {
  setting: string;
  to: unknown;
  from: unknown;
  before: Before | null;
}

const DEFAULT_MODEL = 'claude-opus-5-6';
// The client goes by its own estimate of the context, and older ones kept a larger reserve.
const SLACK_TOKENS = 15_000;

function ruleOf({ name, setting }: PolicyDefinition, trace: Trace, options: Options, prices: Prices): Rule {
  if (!setting) throw new Error(`${name} is not a setting`);
  return setting.rule(trace, options, prices);
}

export function windowLever({ setting, to, from }: Applied): Lever {
  const window = Number(to);
  // The client ignores a window that is too small.
  const old = typeof from === 'number' && from >= (compact.options.window.min ?? 0) ? from : undefined;
  const without = old ?? DEFAULT_WINDOW;
  const thousands = (tokens: number): string => `${count(tokens / 1000)}k`;
  const point = thousands(window - WINDOW_RESERVE_TOKENS);
  return {
    setting,
    label: `Compact at ${thousands(window)}`,
    identity: [window, without],
    basis: `Compared with ${old ? 'your earlier' : 'the default'} window of ${thousands(without)}.`,
    unseen: 'no conversation has grown large enough for it to act',
    inForce: (signs) => `${counted(signs, 'compaction')} at about ${point} tokens`,
    notInForce: (signs) =>
      `this window compacts at about ${point} tokens, and ${counted(signs, 'request')} did not fit that`,
    signs: (trace) => (turn) => {
      if (isCompactionCall(trace, turn)) return undefined;
      const { contextWindow } = threadOf(trace, turn);
      if (Math.min(window, contextWindow) === Math.min(without, contextWindow)) return undefined;
      const threshold = Math.min(window, contextWindow) - WINDOW_RESERVE_TOKENS;
      if (!turn.compaction?.auto) return promptTokens(turn.usage) > threshold + SLACK_TOKENS ? false : undefined;
      const last = promptTokens((trace.turns[turn.parent] as Turn).usage);
      return last <= threshold + SLACK_TOKENS && turn.compaction.uncompactedTokens >= threshold - SLACK_TOKENS;
    },
    reverse: (trace, { costs, prices }) => ruleOf(compact, trace, { ...costs, window: without }, prices),
    compacts: true,
  };
}

export function ttlLever({ setting, to, from, before }: Applied, kind: ThreadKind): Lever {
  const ttl = String(to);
  // The sessions know best: a variable may have overridden the file, and with nothing set it depends on the plan.
  const known = before?.[kind].ttl ?? (from === '5m' || from === '1h' ? from : undefined);
  const without = known ?? (kind === 'subagents' || ttl === '1h' ? '5m' : '1h');
  const whose = kind === 'main' ? '' : 'subagent ';
  const cache = (lifetime: string): string => `${TTL_WORDS[lifetime]} ${whose}cache`;
  return {
    setting,
    label: `Use a ${cache(ttl)}`,
    identity: [ttl, without],
    basis: `Compared with a ${cache(without)}, which ${known ? 'you had before' : 'is assumed: no earlier session shows what you had'}.`,
    unseen: `no ${whose}request has written to the cache`,
    inForce: (signs) => `${counted(signs, 'request')} wrote a ${cache(ttl)}`,
    notInForce: (signs) => `${counted(signs, 'request')} wrote a ${cache(ttl === '1h' ? '5m' : '1h')}`,
    signs: (trace) => (turn) =>
      !isCompactionCall(trace, turn) && kindOf(trace, turn) === kind && writtenTokens(turn.usage) > 0
        ? turn.ttl === ttl
        : undefined,
    reverse(trace, { keepsWarmStart, prices }) {
      const options = { main: 'recorded', subagents: 'recorded', [kind]: without, keepsWarmStart };
      const rule = ruleOf(cacheTtl, trace, options, prices);
      return { before: (turn, ...rest) => (turn.ttl === ttl ? rule.before(turn, ...rest) : undefined) };
    },
    estimated: !known,
  };
}

/** The priced model that a setting's value stood for. An alias such as `opus` is known only from the sessions. */
function modelBefore(from: unknown, usual: string | null | undefined, prices: Prices): string | undefined {
  const named = canonicalModel(String(from));
  return prices.standardCard(named).priced ? named : (usual ?? undefined);
}

export function modelLever({ setting, to, from, before }: Applied, prices: Prices): Lever {
  const now = canonicalModel(String(to));
  const known = modelBefore(from, before?.main.model, prices);
  const without = known ?? (from === undefined ? DEFAULT_MODEL : undefined);
  // Other agents have a model of their own, whatever the main one is.
  const follows = (trace: Trace, turn: Turn): boolean => kindOf(trace, turn) === 'main' || inherits(trace, turn);
  return {
    setting,
    label: `Use ${now.replace('claude-', '')}`,
    identity: [now, without],
    ...onModel(now, without && (known ? without : `${without}, the default`), 'request'),
    unseen: 'there is no request in a main conversation',
    signs: (trace) => (turn) => (kindOf(trace, turn) === 'main' ? modelOf(trace, turn) === now : undefined),
    ...(without !== undefined && {
      model: { now, without },
      reverse: (trace) => ({
        before: (turn) =>
          modelOf(trace, turn) === now && follows(trace, turn) ? [{ kind: 'set-model', model: without }] : undefined,
      }),
    }),
    estimated: !known,
  };
}

export function subagentModelLever({ setting, to, from, before }: Applied, force: boolean, prices: Prices): Lever {
  const now = canonicalModel(String(to));
  const wasSet = from !== undefined && from !== 'inherit';
  const without = wasSet ? modelBefore(from, before?.subagents.model, prices) : undefined;
  const movedIn = (trace: Trace): ((turn: Turn) => boolean) => {
    const rule = ruleOf(subagentModel, trace, { model: now, force }, prices);
    return (turn) => rule.before(turn, 0, undefined) !== undefined;
  };
  return {
    setting,
    label: `${familyOf(now)} subagents`,
    identity: [now, force, wasSet, without],
    ...onModel(now, wasSet ? without : "the main conversation's model", 'subagent request'),
    unseen: 'no subagent that it moves has run',
    signs(trace) {
      const isMoved = movedIn(trace);
      return (turn) => (isMoved(turn) ? modelOf(trace, turn) === now : undefined);
    },
    ...((!wasSet || without !== undefined) && {
      reverse(trace, { modelWithout }) {
        const isMoved = movedIn(trace);
        const parentModel = parentModels(trace);
        return {
          before(turn) {
            if (!isMoved(turn) || !inherits(trace, turn) || modelOf(trace, turn) !== now) return undefined;
            const parent = parentModel(turn);
            const model = without ?? (parent && modelWithout(parent));
            return model && prices.standardCard(model).priced ? [{ kind: 'set-model', model }] : undefined;
          },
        };
      },
    }),
  };
}

function onModel(
  now: string,
  without: string | undefined,
  what: string,
): Pick<Lever, 'basis' | 'inForce' | 'notInForce'> {
  return {
    basis: without
      ? `Compared with the same work on ${without}. Quality is not tested.`
      : 'No earlier session shows which model your old setting stood for.',
    inForce: (signs) => `${counted(signs, what)} ran on ${now}`,
    notInForce: (signs) => `${counted(signs, what)} ran on another model`,
  };
}

const INHERITING_AGENTS = ['general-purpose', 'claude', 'Explore', 'Plan'];

/** Whether a subagent is known to take its parent's model when nothing is set. */
function inherits(trace: Trace, turn: Turn): boolean {
  const { agentType = '', modelAsked } = threadOf(trace, turn);
  return INHERITING_AGENTS.includes(agentType) && !modelAsked;
}

/** The main conversation's model at the time when a subagent started. */
function parentModels(trace: Trace): (turn: Turn) => string | undefined {
  const timeOf = (turn: Turn): number => turn.timeMs ?? 0;
  const main = trace.turns.filter((turn) => kindOf(trace, turn) === 'main').sort((a, b) => timeOf(a) - timeOf(b));
  return ({ root }) => {
    const startMs = timeOf(trace.turns[root] as Turn);
    const parent = main[countBefore(main, (turn) => timeOf(turn) <= startMs) - 1] ?? main[0];
    return parent && modelOf(trace, parent);
  };
}

export function outputLimitLever({ setting, to, from }: Applied): Lever {
  const { min = 0, max = Infinity } = outputLimit.options.chars;
  const without = Number.isInteger(from) ? Math.min(max, Math.max(min, Number(from))) : INLINE_LIMIT_BYTES;
  return {
    setting,
    label: `Cap output at ${count(Number(to))}`,
    identity: [to, without],
    basis: `Compared with a cap of ${count(without)} characters. Turns spent going back for cut output count on both sides, so the true saving may be smaller.`,
    unseen: 'no command has printed enough to tell',
    inForce: (signs) => `the cap decided how ${counted(signs, 'output')} showed`,
    notInForce: (signs) => `${counted(signs, 'output')} did not follow the cap`,
    replays: { now: `${outputLimit.name}:chars=${to}`, without: `${outputLimit.name}:chars=${without}` },
    estimated: true,
  };
}

export function pluginLever(policy: string, savingShare: number | null): Lever {
  return {
    setting: 'plugin',
    label: `Plugin ${policy}`,
    identity: policy,
    basis: `A transcript does not show what the model would have done without a hook. ${
      savingShare === null ? '' : 'The figure is the forecast made when you applied it, and is not in the total. '
    }To measure it, use hookreplay ab.`,
    unseen: 'no session shows the plugin, so check that it is installed',
    inForce: (signs) => `${counted(signs, 'session')} ran with the plugin`,
    notInForce: () => '',
    plugin: { savingShare },
    estimated: true,
  };
}

/** A key that only a user's own policy writes. */
export function unknownLever(setting: string): Lever {
  return {
    setting,
    label: `Set ${setting}`,
    identity: setting,
    basis: 'Its effect cannot be simulated.',
    unseen: 'hookreplay does not know what this key does to a session',
    inForce: () => '',
    notInForce: () => '',
  };
}
