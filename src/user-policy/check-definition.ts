import { asFields, type Fields } from '../base/fields.ts';
import { UsageError } from '../base/usage-error.ts';
import { definePolicy, type PolicyDefinition } from '../policy-contract/define-policy.ts';

const PHASES = ['before', 'after', 'wrap', 'steer'];
const FUNCTIONS = [...PHASES, 'traits', 'install'];
const KEYS = ['name', 'about', 'options', 'guard', ...FUNCTIONS];

/** Nothing checks a policy's types before it runs, so a misspelt key would otherwise be a policy that does nothing. */
export function checkDefinition(value: unknown, name: string): PolicyDefinition {
  const fields = asFields(value);
  const problem = fields ? problemOf(fields) : 'it must be the result of definePolicy({ … })';
  if (problem) throw new UsageError(`${name} is not a policy: ${problem}.`);
  return definePolicy(value as PolicyDefinition);
}

function problemOf(fields: Fields): string | undefined {
  const unknown = Object.keys(fields).find((key) => !KEYS.includes(key));
  if (unknown) return `it has "${unknown}", and a policy takes ${KEYS.join(', ')}`;
  if (typeof fields.name !== 'string' || fields.name === '') return 'it needs a name';
  const notFunction = FUNCTIONS.find((key) => fields[key] !== undefined && typeof fields[key] !== 'function');
  if (notFunction) return `"${notFunction}" must be a function`;
  if (!PHASES.some((phase) => fields[phase])) return `it needs one of the functions ${PHASES.join(', ')}`;
  for (const [key, spec] of Object.entries(fields.options ?? {})) {
    if (!/^[A-Za-z][\w-]*$/.test(key)) return `the name of the option "${key}" must be letters and digits`;
    const value = asFields(spec)?.default;
    if (!(typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)))
      return `write the option as ${key}: { default: … }, with a number, a string or a boolean`;
  }
  return undefined;
}
