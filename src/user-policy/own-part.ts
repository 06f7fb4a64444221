import type { PolicyDefinition } from '../policy-contract/define-policy.ts';
import type { Options } from '../policy-contract/options.ts';
import { type CompiledPolicy, evaluatePolicy } from './evaluate-policy.ts';

/** A user's `definePolicy`, with its options. */
export type OwnPart = OwnFields & (FromFile | FromProgram);

interface OwnFields {
  kind: 'own';
  /** Its file as typed, or else the definition's name. */
  name: string;
  options: Options;
  given: string[];
}

/** Compiled code is plain data, so workers and plugins can be given it. */
interface FromFile {
  path: string;
  source: CompiledPolicy;
}

/** Functions cannot leave their thread. */
interface FromProgram {
  source: { definition: PolicyDefinition; serial: number };
}

const evaluated = new WeakMap<CompiledPolicy, PolicyDefinition>();

export function ownDefinition({ name, source }: Pick<OwnPart, 'name' | 'source'>): PolicyDefinition {
  if ('definition' in source) return source.definition;
  const definition = evaluated.get(source) ?? evaluatePolicy(source, name);
  evaluated.set(source, definition);
  return definition;
}
