// CLAUDE_CODE_SUBAGENT_MODEL. Alone it moves only general agents whose call names no model; Explore and Plan stay.
import { type ClientSetting, isOn } from '../policy-contract/lifecycle.ts';
import { familyOf } from '../session/model.ts';
import { COMPACTION_AGENT } from '../session/session.ts';
import type { Edit } from '../simulator/edit.ts';
import { modelOf, type TracedThread, threadOf } from '../simulator/trace.ts';
import { GENERAL_AGENTS, isFork, modelMeant, standsFor, USUAL_MODELS } from './models.ts';

type SubagentOptions = {
  model: string;
  force: boolean;
  /** For the user's own setting: its value as written. */
  chosen?: string;
};

const DEFAULT_MODEL = modelMeant('sonnet');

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
    rule(trace, { model, force, chosen }, prices) {
      const edits: Edit[] = [{ kind: 'set-model', model: modelMeant(model) }];
      const differs = (name: string): boolean =>
        [name, modelMeant(model)].every((each) => prices.standardCard(each).priced) &&
        !(chosen && standsFor(chosen, name));
      return {
        before: (turn) => (moves(threadOf(trace, turn), force) && differs(modelOf(trace, turn)) ? edits : undefined),
      };
    },
    describe: ({ model, force }) => ({
      title: `${familyOf(modelMeant(model))} subagents`,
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
      const chosen = env.CLAUDE_CODE_SUBAGENT_MODEL;
      if (!chosen || chosen === 'inherit') return undefined;
      return { model: modelMeant(chosen), chosen, ...(isOn(env.CLAUDE_CODE_SUBAGENT_MODEL_FORCE) && { force: true }) };
    },
  },
};

function moves({ agentId, agentType = '', modelAsked }: TracedThread, force: boolean): boolean {
  if (agentId === undefined || agentType === COMPACTION_AGENT || isFork(agentType)) return false;
  return force || (GENERAL_AGENTS.includes(agentType) && !modelAsked);
}
