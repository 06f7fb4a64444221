// The same tokens at another model's rates. Whether that model would have done the same work, replay cannot tell.
import { sum } from '../base/lists.ts';
import { UsageError } from '../base/usage-error.ts';
import type { ClientSetting, KeyChange, Watch } from '../policy-contract/lifecycle.ts';
import type { Prices } from '../pricing/prices.ts';
import { familyOf } from '../session/model.ts';
import type { Edit } from '../simulator/edit.ts';
import type { Facts } from '../simulator/facts.ts';
import { kindOf, modelOf, type Turn, threadOf } from '../simulator/trace.ts';
import {
  chosenForSubagents,
  chosenModel,
  DEFAULT_MODEL,
  followsMain,
  followsSubagentModel,
  modelMeant,
  mostUsed,
  onModel,
  standsFor,
  storedName,
  USUAL_MODELS,
} from './models.ts';

type ModelOptions = {
  to: string;
  from: string;
  /** For the user's own default: its name in the settings, and the time from which the sessions had it. */
  chosen?: string;
  sinceMs?: number;
  /** For a reverse: which subagents have a model of their own through the settings. */
  spares?: 'none' | 'general' | 'all';
};

const STEPS_DOWN = [
  { from: 'fable', to: modelMeant('opus') },
  { from: 'claude-mythos-5-2', to: modelMeant('opus') },
  { from: 'opus', to: modelMeant('sonnet') },
];
// A family with less of the bill than this is not worth a row.
const MIN_SHARE = 0.05;

export const model: ClientSetting<ModelOptions> = {
  name: 'model',
  about: 'A setting: the same work on another model. Its quality is not tested.',
  options: {
    to: { default: modelMeant('sonnet'), isModel: true, sweep: USUAL_MODELS, about: 'The model to use' },
    from: {
      default: '',
      isModel: true,
      keepsAlias: true,
      about: 'Only in place of this one, or of a family such as fable. By default, of every dearer model.',
    },
  },
  install: ({ to }) => ({ kind: 'settings', settings: { model: to } }),
  setting: {
    role: 'your-call',
    resolve: (options, { history }) => (options.chosen ? { ...options, sinceMs: hadSince(options, history) } : options),
    touches: (session, { from, sinceMs }) =>
      (from === '' || modelsOf(session).some((name) => standsFor(from, name))) &&
      (sinceMs === undefined || Object.values(session.mainModels).some(({ firstMs }) => firstMs < sinceMs)),
    rule(trace, options, prices) {
      const edits: Edit[] = [{ kind: 'set-model', model: modelMeant(options.to) }];
      const { sinceMs, spares } = options;
      const moved = new Set(trace.tariffs.map(({ model }) => model).filter((name) => moves(name, options, prices)));
      const reaches = (turn: Turn): boolean => {
        const thread = threadOf(trace, turn);
        if (spares)
          return followsMain(thread) && (spares === 'none' || !followsSubagentModel(thread, spares === 'all'));
        return sinceMs === undefined || ((turn.timeMs ?? sinceMs) < sinceMs && followsMain(thread));
      };
      return { before: (turn) => (reaches(turn) && moved.has(modelOf(trace, turn)) ? edits : undefined) };
    },
    describe(options, { history, prices }) {
      const moved = modelsOf(history).filter((name) => moves(name, options, prices));
      const [from, another] = new Set(moved.map(familyOf));
      const to = familyOf(modelMeant(options.to));
      const plain = `Use ${modelMeant(options.to).replace('claude-', '')}`;
      return {
        title: another ? `${to} throughout` : from && from !== to ? `${to}, not ${from}` : plain,
        catch: 'quality is not tested',
        caution:
          options.from === '' && isCheaper(mostUsed(history.modelTokens.main)[0] ?? '', options.to, prices)
            ? 'Most of your work ran on a cheaper model. The estimate leaves it there, and on this one it would cost more.'
            : undefined,
        basis: 'The same requests and output, with 1.29 times the tokens on models from 4.7 on as on earlier ones',
      };
    },
    candidates(history, prices) {
      const { main, subagents } = history.modelTokens;
      const weight = (name: string): number =>
        ((main[name] ?? 0) + (subagents[name] ?? 0)) * prices.standardCard(name).base.input;
      const names = modelsOf(history);
      return STEPS_DOWN.flatMap(({ from, to }) => {
        const own = names.filter((name) => familyOf(name) === familyOf(modelMeant(from)));
        if (own.length === 0 || sum(own, weight) < sum(names, weight) * MIN_SHARE) return [];
        // Without `from`, a step to Opus would also move the older Opus models, which is no step down.
        const others = names.some((name) => familyOf(name) === familyOf(to) && moves(name, { to, from: '' }, prices));
        return others && familyOf(to) === 'Opus' ? { to, from } : { to };
      });
    },
  },
  lifecycle: {
    read(settings) {
      const chosen = chosenModel(settings);
      return chosen ? { to: modelMeant(chosen), chosen, sinceMs: settings.writtenMs ?? 0 } : undefined;
    },
    // The setting has no `from`: it moves every session that starts on the default.
    settle(options, { settings, history, prices }) {
      const present = [chosenModel(settings), ...mostUsed(history.modelTokens.main), DEFAULT_MODEL].find(
        (name) => name && prices.standardCard(modelMeant(name)).priced,
      );
      const cheaper =
        options.from && [options.from, present].find((name) => name && isCheaper(name, options.to, prices));
      if (!cheaper) return options;
      throw new UsageError(
        `This would move you from ${cheaper} to ${options.to}, which costs more, so nothing was changed. ` +
          `The setting holds for every new session. If you mean that, apply model:to=${options.to} without from.`,
      );
    },
    keys: [
      {
        name: 'model',
        variables: { ANTHROPIC_MODEL: (variable, wanted) => modelMeant(variable) !== modelMeant(String(wanted)) },
        watch,
      },
    ],
  },
};

function moves(name: string, { to, from, chosen }: ModelOptions, prices: Prices): boolean {
  const priced = [name, modelMeant(to)].every((each) => prices.standardCard(each).priced);
  if (!priced || (chosen && standsFor(chosen, name))) return false;
  return from === '' ? isCheaper(to, name, prices) : standsFor(from, name);
}

function isCheaper(name: string, than: string, prices: Prices): boolean {
  const [own, other] = [prices.standardCard(modelMeant(name)), prices.standardCard(modelMeant(than))];
  return own.priced && own.base.input < other.base.input;
}

function watch({ to, env }: KeyChange, prices: Prices): Watch<ModelOptions> {
  const [from, { chosen, force }] = [String(to), chosenForSubagents(env)];
  const spares = chosen ? (force ? 'all' : 'general') : 'none';
  return {
    ...onModel(from, 'request'),
    label: `Use ${modelMeant(from).replace('claude-', '')}`,
    shows:
      ({ trace }) =>
      (turn) =>
        kindOf(trace, turn) === 'main' ? storedName(modelOf(trace, turn), prices) : undefined,
    unseen: 'there is no request in a main conversation',
    describe: (value) => value,
    reverse: (value) => (prices.standardCard(value).priced ? { to: value, from, spares } : undefined),
  };
}

/**
 * A default only says where a session starts. Once the user had it, any other model was picked by hand, and stays.
 * If no session took it up although some ran after the file was written, the user always picks by hand.
 */
function hadSince({ chosen = '', sinceMs = 0 }: ModelOptions, { mainModels }: Facts): number {
  const spans = Object.entries(mainModels);
  const firsts = spans.flatMap(([name, { firstMs }]) => (standsFor(chosen, name) ? firstMs : []));
  if (firsts.length > 0) return Math.min(sinceMs, ...firsts);
  return spans.some(([, { lastMs }]) => lastMs > sinceMs) ? 0 : sinceMs;
}

function modelsOf({ modelTokens }: Facts): string[] {
  return [...new Set([...mostUsed(modelTokens.main), ...mostUsed(modelTokens.subagents)])];
}
