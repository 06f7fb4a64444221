import { UsageError } from '../base/usage-error.ts';

export type OptionValue = number | boolean | string;
export type Options = Record<string, OptionValue>;

export interface OptionSpec<Value extends OptionValue = OptionValue> {
  default: Value;
  about?: string;
  min?: number;
  max?: number;
  fractional?: boolean;
  /** The only texts that it takes. */
  choices?: string[];
  /** Its name alone turns it on, as in `fast-mode:off`. */
  bare?: boolean;
  /** It names a model, which must have a price. */
  isModel?: boolean;
  /** An alias such as `fable` stands for every version of that model, and so is kept as it is. */
  keepsAlias?: boolean;
  /** The values that `sweep` tries when given none. */
  sweep?: OptionValue[];
}

export type OptionSpecs<Own extends Options = Options> = { [Key in keyof Own]: OptionSpec<NonNullable<Own[Key]>> };

export function defaultOptions(specs: OptionSpecs = {}): Options {
  return Object.fromEntries(Object.entries(specs).map(([key, spec]) => [key, spec.default]));
}

/** Reads `key=value,key=value`. Options that the text leaves out are left out. */
export function parseOptions(name: string, specs: OptionSpecs = {}, text?: string): Options {
  const pairs = (text?.split(',') ?? []).map((pair) => {
    const [, key = pair.trim(), value = ''] = /^\s*([^=]*?)\s*=\s*(.*?)\s*$/.exec(pair) ?? [];
    return [key, value];
  });
  return checkOptions(name, specs, Object.fromEntries(pairs));
}

/** Takes each value as itself or as text. */
export function checkOptions(name: string, specs: OptionSpecs, given: Options): Options {
  const options: Options = {};
  for (const [key, value] of Object.entries(given)) {
    const spec = Object.hasOwn(specs, key) ? specs[key] : undefined;
    if (!spec)
      throw new UsageError(`${name} has no option "${key}". It takes ${Object.keys(specs).join(', ') || 'none'}.`);
    const parsed = parseValue(spec, String(value));
    if (parsed === undefined) throw new UsageError(`${name}:${key} takes ${describeValues(spec)}, not "${value}".`);
    options[key] = parsed;
  }
  return options;
}

export function isFractional(spec: OptionSpec): boolean {
  return spec.fractional ?? !Number.isInteger(spec.default);
}

function parseValue(spec: OptionSpec, text: string): OptionValue | undefined {
  if (spec.bare && text === '') return true;
  if (typeof spec.default === 'boolean') return text === 'true' ? true : text === 'false' ? false : undefined;
  if (typeof spec.default === 'string') return spec.choices?.includes(text) === false ? undefined : text || undefined;
  const value = (isFractional(spec) ? /^-?\d*\.?\d+$/ : /^-?\d+$/).test(text) ? Number(text) : Number.NaN;
  return value >= (spec.min ?? 0) && value <= (spec.max ?? Number.MAX_SAFE_INTEGER) ? value : undefined;
}

function describeValues(spec: OptionSpec): string {
  if (typeof spec.default === 'boolean') return 'true or false';
  if (spec.choices) return spec.choices.join(' or ');
  if (typeof spec.default === 'string') return spec.default ? `a name such as ${spec.default}` : 'a name';
  return `a ${isFractional(spec) ? '' : 'whole '}number from ${spec.min ?? 0}${spec.max === undefined ? ' up' : ` to ${spec.max}`}`;
}
