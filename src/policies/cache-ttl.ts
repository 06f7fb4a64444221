// How long the API keeps a prompt cached. An hour costs more to write, and pays when breaks of 5 to 60 minutes are common.
import { type ClientSetting, differs, isOn, type SettingKey } from '../policy-contract/lifecycle.ts';
import { writtenTokens } from '../session/usage.ts';
import type { SetTtl } from '../simulator/edit.ts';
import type { Facts } from '../simulator/facts.ts';
import { isCompactionCall, isDated, kindOf, type ThreadKind, type Ttl } from '../simulator/trace.ts';
import { ALIASES } from './models.ts';

type TtlOptions = Record<ThreadKind, string> & { keepsWarmStart?: boolean };

const AS_RECORDED = 'recorded';
const KINDS = ['main', 'subagents'] as const;
const KEYS = {
  main: { key: 'promptCacheTtl', variable: 'CLAUDE_CODE_PROMPT_CACHE_TTL' },
  subagents: { key: 'subagentPromptCacheTtl', variable: 'CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL' },
};
const CHOICES = ['5m', '1h', AS_RECORDED];
const TTL_WORDS: Record<string, string> = { '5m': '5-minute', '1h': '1-hour' };
// With more requests than this undated, the dated ones say too little about the rest.
const MAX_UNDATED_SHARE = 0.5;

export const cacheTtl: ClientSetting<TtlOptions> = {
  name: 'cache-ttl',
  about: 'A setting: how long the prompt stays cached. Expiry follows the recorded gaps.',
  options: {
    main: { default: AS_RECORDED, choices: CHOICES, about: 'For the main conversation: 5m or 1h' },
    subagents: { default: AS_RECORDED, choices: CHOICES, about: 'For subagents: 5m or 1h' },
  },
  install: ({ main, subagents }) => ({
    kind: 'settings',
    settings: {
      ...(main !== AS_RECORDED && { promptCacheTtl: main }),
      ...(subagents !== AS_RECORDED && { subagentPromptCacheTtl: subagents }),
    },
  }),
  setting: {
    resolve: (options, { outlook }) =>
      outlook === 'best' && Object.values(options).includes('5m') ? { ...options, keepsWarmStart: true } : options,
    touches: (session, options) => KINDS.some((kind) => requestsMoved(session, kind, options[kind]) > 0),
    rule(trace, options) {
      const editOf = (ttl: string): SetTtl[] =>
        ttl === AS_RECORDED
          ? []
          : [{ kind: 'set-ttl', ttl: ttl as Ttl, keepsWarmStart: options.keepsWarmStart === true }];
      const edits = { main: editOf(options.main), subagents: editOf(options.subagents) };
      return { before: (turn) => (isDated(turn) ? edits[kindOf(trace, turn)] : undefined) };
    },
    describe(options, { history }) {
      const kinds = KINDS.filter((kind) => options[kind] !== AS_RECORDED);
      const titles = kinds.map((kind) => cacheWords(kind, options[kind]));
      const count = (of: (requests: Facts['requests'][ThreadKind]) => number): number =>
        kinds.reduce((total, kind) => total + of(history.requests[kind]), 0);
      const undated = count((requests) => requests.undated);
      const all = count((requests) => requests.undated + requests['5m'] + requests['1h']);
      return {
        title: titles.length > 0 ? `Use ${titles.join(' and ')}` : 'Keep the cache as it was',
        catch: Object.values(options).includes('5m') ? '5 idle minutes lose the cache' : 'every cache write costs more',
        basis: undated > 0 ? `${undated} requests with no time are left as they were` : undefined,
        unknown: undated > all * MAX_UNDATED_SHARE ? 'most requests have no time, so expiry is unknown' : undefined,
      };
    },
    candidates: (history) =>
      KINDS.flatMap((kind) =>
        ['1h', '5m'].filter((ttl) => requestsMoved(history, kind, ttl) > 0).map((ttl) => ({ [kind]: ttl })),
      ),
  },
  lifecycle: {
    read({ values, env }) {
      if (isOn(env.DISABLE_PROMPT_CACHING)) return undefined;
      const ttlOf = (kind: ThreadKind): unknown[] => [
        isOn(env.FORCE_PROMPT_CACHING_5M) && '5m',
        env[KEYS[kind].variable],
        values[KEYS[kind].key],
        isOn(env.ENABLE_PROMPT_CACHING_1H) && '1h',
      ];
      const set = chosen((kind) => ttlOf(kind).find(isTtl));
      return Object.keys(set).length > 0 ? set : undefined;
    },
    merge: (earlier, later) => chosen((kind) => [later[kind], earlier[kind]].find(isTtl)),
    keys: KINDS.map(keyOf),
  },
};

function cacheWords(kind: ThreadKind, ttl: unknown): string {
  return `a ${TTL_WORDS[String(ttl)]} ${kind === 'main' ? '' : 'subagent '}cache`;
}

function keyOf(kind: ThreadKind): SettingKey<TtlOptions> {
  const byAlias = [...ALIASES].map(([alias, model]) => [
    `DISABLE_PROMPT_CACHING_${alias.toUpperCase()}`,
    (variable: string) => isOn(variable) && model,
  ]);
  return {
    name: KEYS[kind].key,
    reloads: kind === 'main',
    variables: {
      [KEYS[kind].variable]: (variable, wanted) => isTtl(variable) && differs(variable, wanted),
      FORCE_PROMPT_CACHING_5M: (variable, wanted) => isOn(variable) && wanted !== '5m',
      DISABLE_PROMPT_CACHING: isOn,
      ...Object.fromEntries(byAlias),
    },
    watch: ({ to }) => ({
      label: `Use ${cacheWords(kind, to)}`,
      shows:
        ({ trace }) =>
        (turn) =>
          !isCompactionCall(trace, turn) && kindOf(trace, turn) === kind && writtenTokens(turn.usage) > 0
            ? turn.ttl
            : undefined,
      follows: (value) => value === to,
      inForce: ['request', `wrote ${cacheWords(kind, to)}`],
      against: ['request', `wrote ${cacheWords(kind, to === '1h' ? '5m' : '1h')}`],
      unseen: `no ${kind === 'main' ? '' : 'subagent '}request has written to the cache`,
      describe: (value) => cacheWords(kind, value),
      reverse: (value) => ({ [kind]: value }),
    }),
  };
}

function isTtl(value: unknown): value is Ttl {
  return value === '5m' || value === '1h';
}

/** The options of the kinds that have a lifetime. */
function chosen(ttlOf: (kind: ThreadKind) => Ttl | undefined): Partial<TtlOptions> {
  return Object.fromEntries(KINDS.map((kind) => [kind, ttlOf(kind)]).filter(([, ttl]) => ttl));
}

function requestsMoved({ requests }: Facts, kind: ThreadKind, ttl: string): number {
  return ttl === AS_RECORDED ? 0 : requests[kind][ttl === '1h' ? '5m' : '1h'];
}
