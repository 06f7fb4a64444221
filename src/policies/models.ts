// What the settings about models have in common.
import { asText } from '../base/fields.ts';
import { isOn, type UserSettings, type Watch } from '../policy-contract/lifecycle.ts';
import type { Prices } from '../pricing/prices.ts';
import { canonicalModel, familyOf } from '../session/model.ts';
import { COMPACTION_AGENT } from '../session/session.ts';
import type { Facts } from '../simulator/facts.ts';
import type { TracedThread } from '../simulator/trace.ts';

/** What each alias means in Claude Code 2.1.358. */
export const ALIASES = new Map([
  ['haiku', 'claude-haiku-5-5'],
  ['sonnet', 'claude-sonnet-5-6'],
  ['opus', 'claude-opus-5-6'],
  ['fable', 'claude-fable-5-2'],
]);
export const USUAL_MODELS = ['haiku', 'sonnet', 'opus'].map(modelMeant);
export const DEFAULT_MODEL = modelMeant('opus');
const GENERAL_AGENTS = ['general-purpose', 'claude'];
const INHERITING_AGENTS = [...GENERAL_AGENTS, 'Explore', 'Plan'];

/** The model that a name or an alias stands for today. */
export function modelMeant(name: string): string {
  const canonical = canonicalModel(name);
  return ALIASES.get(canonical) ?? canonical;
}

function isAlias(name: string): boolean {
  return ALIASES.has(canonicalModel(name));
}

/** Whether a setting with this value could have given this model. An alias stood for older versions too. */
export function standsFor(name: string, model: string): boolean {
  return isAlias(name) ? familyOf(modelMeant(name)) === familyOf(model) : canonicalModel(name) === model;
}

/** The model that the user's sessions start on, as the user wrote it. */
export function chosenModel({ values, env }: UserSettings): string | undefined {
  const name = env.ANTHROPIC_MODEL || asText(values.model);
  return name && name !== 'default' ? name : undefined;
}

export function chosenForSubagents(env: UserSettings['env']): { chosen: string | undefined; force: boolean } {
  const chosen = env.CLAUDE_CODE_SUBAGENT_MODEL;
  return { chosen: (chosen !== 'inherit' && chosen) || undefined, force: isOn(env.CLAUDE_CODE_SUBAGENT_MODEL_FORCE) };
}

/** Whether it runs on the main conversation's model when nothing is set for subagents. */
export function followsMain({ agentId, agentType = '', modelAsked, fork }: TracedThread): boolean {
  return agentId === undefined || fork === true || (INHERITING_AGENTS.includes(agentType) && !modelAsked);
}

/** Whether the model for subagents moves it. A fork keeps its parent's, whatever is set. */
export function followsSubagentModel(
  { agentId, agentType = '', modelAsked, fork }: TracedThread,
  force: boolean,
): boolean {
  if (agentId === undefined || agentType === COMPACTION_AGENT || fork) return false;
  return force || (GENERAL_AGENTS.includes(agentType) && !modelAsked);
}

/** The name of a model with no price may hold an account's id. */
export function storedName(model: string, prices: Prices): string {
  return prices.standardCard(model).priced ? model : 'a model with no price';
}

/** How sessions show that requests run on a model. */
export function onModel(name: string, noun: string): Pick<Watch, 'follows' | 'inForce' | 'against' | 'caveat'> {
  return {
    follows: (value) => standsFor(name, value),
    inForce: [noun, `ran on ${name}`],
    against: [noun, 'ran on another model'],
    caveat: 'Quality is not tested.',
  };
}

export function mostUsed(tokens: Facts['modelTokens']['main']): string[] {
  return Object.keys(tokens).sort((a, b) => (tokens[b] ?? 0) - (tokens[a] ?? 0));
}
