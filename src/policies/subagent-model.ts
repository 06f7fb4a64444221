// CLAUDE_CODE_SUBAGENT_MODEL. Alone it moves only general agents whose call names no model; Explore and Plan stay.
import { definePolicy } from '../policy-contract/define-policy.ts';
import { canonicalModel, familyOf } from '../session/model.ts';
import { COMPACTION_AGENT } from '../session/session.ts';
import type { Edit } from '../simulator/edit.ts';
import { modelOf, type TracedThread, threadOf } from '../simulator/trace.ts';
import { USUAL_MODELS } from './model.ts';

const DEFAULT_MODEL = 'claude-sonnet-5-6';
const GENERAL_AGENTS = ['general-purpose', 'claude'];

export const subagentModel = definePolicy<{ model: string; force: boolean }>({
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
    rule(trace, { model, force }, prices) {
      const edits: Edit[] = [{ kind: 'set-model', model: canonicalModel(model) }];
      return {
        before: (turn) =>
          moves(threadOf(trace, turn), force) && prices.standardCard(modelOf(trace, turn)).priced ? edits : undefined,
      };
    },
    describe: ({ model, force }) => ({
      title: `${familyOf(canonicalModel(model))} subagents`,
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
});

function moves({ agentId, agentType = '', modelAsked }: TracedThread, force: boolean): boolean {
  if (agentId === undefined || agentType === COMPACTION_AGENT) return false;
  return force || (GENERAL_AGENTS.includes(agentType) && !modelAsked);
}
