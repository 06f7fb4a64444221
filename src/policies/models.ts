// What the settings about models have in common.
import { asText } from '../base/fields.ts';
import type { UserSettings } from '../policy-contract/lifecycle.ts';
import { canonicalModel, familyOf } from '../session/model.ts';
import type { Facts } from '../simulator/facts.ts';
import type { TracedThread } from '../simulator/trace.ts';

/** What each alias means in Claude Code 2.1.358. */
const ALIASES = new Map([
  ['haiku', 'claude-haiku-5-5'],
  ['sonnet', 'claude-sonnet-5-6'],
  ['opus', 'claude-opus-5-6'],
  ['fable', 'claude-fable-5-2'],
]);
export const USUAL_MODELS = ['haiku', 'sonnet', 'opus'].map(modelMeant);
export const DEFAULT_MODEL = modelMeant('opus');
export const GENERAL_AGENTS = ['general-purpose', 'claude'];
const INHERITING_AGENTS = [...GENERAL_AGENTS, 'Explore', 'Plan'];

/** The model that a name or an alias stands for today. */
export function modelMeant(name: string): string {
  const canonical = canonicalModel(name);
  return ALIASES.get(canonical) ?? canonical;
}

export function isAlias(name: string): boolean {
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

/** Whether it runs on the main conversation's model when nothing is set for subagents. */
export function followsMain({ agentId, agentType = '', modelAsked }: TracedThread): boolean {
  return agentId === undefined || isFork(agentType) || (INHERITING_AGENTS.includes(agentType) && !modelAsked);
}

/** A fork of the conversation keeps its model, whatever is set. */
export function isFork(agentType: string): boolean {
  return agentType === 'fork';
}

export function mostUsed(tokens: Facts['modelTokens']['main']): string[] {
  return Object.keys(tokens).sort((a, b) => (tokens[b] ?? 0) - (tokens[a] ?? 0));
}
