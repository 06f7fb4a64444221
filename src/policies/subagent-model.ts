// CLAUDE_CODE_SUBAGENT_MODEL. Alone it moves only general agents whose call names no model; Explore and Plan stay.
import { countBefore } from '../base/lists.ts';
import type { ClientSetting, KeyChange, Watch } from '../policy-contract/lifecycle.ts';
import type { Prices } from '../pricing/prices.ts';
import { familyOf } from '../session/model.ts';
import type { Edit, Rule } from '../simulator/edit.ts';
import { kindOf, modelOf, type Trace, type Turn, threadOf } from '../simulator/trace.ts';
import {
  chosenForSubagents,
  followsMain,
  followsSubagentModel,
  modelMeant,
  onModel,
  standsFor,
  storedName,
  USUAL_MODELS,
} from './models.ts';

type SubagentOptions = {
  model: string;
  force: boolean;
  /** For the user's own setting: its value as written. */
  chosen?: string;
  /** For a reverse: the value that is taken back, and the main model's reverse where there is one. */
  undoes?: string;
  mainFrom?: string;
  mainTo?: string;
};

const DEFAULT_MODEL = modelMeant('sonnet');
const INHERIT = 'inherit';

export const subagentModel: ClientSetting<SubagentOptions> = {
  name: 'subagent-model',
  about: 'A setting: run subagents on another model. Its quality is not tested.',
  options: {
    model: { default: DEFAULT_MODEL, isModel: true, sweep: USUAL_MODELS, about: 'The model for subagents' },
    force: { default: false, about: 'Move every subagent, also Explore, Plan and those that name a model' },
  },
  install: ({ model, force }) => ({
    kind: 'settings',
    settings: { env: { CLAUDE_CODE_SUBAGENT_MODEL: model, ...(force && { CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1' }) } },
  }),
  setting: {
    role: 'your-call',
    touches: ({ modelTokens }) => Object.keys(modelTokens.subagents).length > 0,
    rule(trace, options, prices) {
      if (options.undoes) return undoing(trace, options, prices);
      const { model, force, chosen } = options;
      const edits: Edit[] = [{ kind: 'set-model', model: modelMeant(model) }];
      const differs = (name: string): boolean =>
        [name, modelMeant(model)].every((each) => prices.standardCard(each).priced) &&
        !(chosen && standsFor(chosen, name));
      return {
        before: (turn) =>
          followsSubagentModel(threadOf(trace, turn), force) && differs(modelOf(trace, turn)) ? edits : undefined,
      };
    },
    describe: ({ model, force }) => ({
      title: titleOf(model),
      catch: 'quality is not tested',
      basis: force ? undefined : 'Your own agents are left as they were: one moves too if its file names no model',
    }),
    candidates: ({ modelTokens }, prices) =>
      Object.keys(modelTokens.subagents).some(
        (name) => prices.standardCard(name).base.input > prices.standardCard(DEFAULT_MODEL).base.input,
      )
        ? [{ model: DEFAULT_MODEL }]
        : [],
  },
  lifecycle: {
    read({ env }) {
      const { chosen, force } = chosenForSubagents(env);
      return chosen ? { model: modelMeant(chosen), chosen, ...(force && { force }) } : undefined;
    },
    keys: [{ name: 'env.CLAUDE_CODE_SUBAGENT_MODEL', companions: /^env\.CLAUDE_CODE_SUBAGENT_MODEL_FORCE$/, watch }],
  },
};

function titleOf(model: string): string {
  return `${familyOf(modelMeant(model))} subagents`;
}

function watch({ to, env }: KeyChange, prices: Prices): Watch<SubagentOptions> {
  const [now, { force }] = [String(to), chosenForSubagents(env)];
  return {
    ...onModel(now, 'subagent request'),
    label: titleOf(now),
    dependsOn: force,
    shows({ trace }) {
      const parentModel = parentModels(trace);
      return (turn) => {
        if (!followsSubagentModel(threadOf(trace, turn), force)) return undefined;
        const model = modelOf(trace, turn);
        return model === parentModel(turn) && !standsFor(now, model) ? INHERIT : storedName(model, prices);
      };
    },
    unseen: 'no subagent that it moves has run',
    describe: (value) => (value === INHERIT ? "the main conversation's model" : value),
    reverse(model, { others: { model: main } }) {
      if (model !== INHERIT && !prices.standardCard(model).priced) return undefined;
      return { model, force, undoes: now, ...(main && { mainFrom: String(main.to), mainTo: main.earlier }) };
    },
  };
}

/** An agent that may have a model of its own stays as it ran. */
function undoing(trace: Trace, { model, force, undoes = '', mainFrom, mainTo }: SubagentOptions, prices: Prices): Rule {
  const parentModel = parentModels(trace);
  return {
    before(turn) {
      const thread = threadOf(trace, turn);
      if (!followsSubagentModel(thread, force) || !followsMain(thread)) return undefined;
      if (!standsFor(undoes, modelOf(trace, turn))) return undefined;
      const parent = parentModel(turn) ?? '';
      const inherited = mainFrom && mainTo && standsFor(mainFrom, parent) ? mainTo : parent;
      const earlier = model === INHERIT ? inherited : model;
      return prices.standardCard(earlier).priced ? [{ kind: 'set-model', model: earlier }] : undefined;
    },
  };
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
