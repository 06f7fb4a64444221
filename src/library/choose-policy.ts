import { asFields } from '../base/fields.ts';
import { UsageError } from '../base/usage-error.ts';
import { type PolicyChoice, parsePolicy, withOptions } from '../policies/parse-policy.ts';
import type { PolicyDefinition } from '../policy-contract/define-policy.ts';
import { defaultOptions, type Options } from '../policy-contract/options.ts';
import { checkDefinition } from '../user-policy/check-definition.ts';

/** What `--policy` takes, a `definePolicy`, either with options, or a list of those to run together as `+` does. */
export type PolicyInput =
  string | PolicyDefinition | { policy: string | PolicyDefinition; options?: Options } | readonly PolicyInput[];

// Two definitions may share a name, so each is told apart by a number.
let definitions = 0;

export function choosePolicy(input: PolicyInput, place: string): PolicyChoice {
  if (typeof input === 'string') {
    const choice = parsePolicy(input);
    if (choice.parts.some(({ kind }) => kind === 'installed'))
      throw new UsageError(
        'The policy "installed" asks before it runs, so only the command takes it. Name a settings file.',
      );
    return choice;
  }
  if (Array.isArray(input) && input.length > 0) {
    const choices = input.map((item, at) => choosePolicy(item, `${place}[${at}]`));
    return { name: choices.map(({ name }) => name).join('+'), parts: choices.flatMap(({ parts }) => parts) };
  }
  const { policy, options = {}, ...rest } = asFields(input) ?? {};
  if (policy !== undefined) {
    if (!asFields(options) || Object.keys(rest).length > 0)
      throw new UsageError(`${place}: give a policy's options as { policy, options: { key: value } }.`);
    return withOptions(choosePolicy(policy as PolicyInput, `${place}.policy`), options as Options);
  }
  const definition = checkDefinition(input, place);
  const { name } = definition;
  const source = { definition, serial: definitions++ };
  return { name, parts: [{ kind: 'own', name, source, options: defaultOptions(definition.options), given: [] }] };
}
