import { UsageError } from '../../base/usage-error.ts';
import { definitionOf, isDefined, type PolicyChoice, withOptions } from '../../policies/parse-policy.ts';
import { checkOptions, isFractional, type OptionSpec, type OptionValue } from '../../policy-contract/options.ts';

export interface Variation {
  option: string;
  points: { value: OptionValue; choice: PolicyChoice }[];
}

const DEFAULT_LINES = [100, 200, 350, 500, 800, 1200, 2000];
const DEFAULT_FACTORS = [0.25, 0.5, 1, 1.5, 2, 3];

/** One policy for each value of an option. Without `vary`, its first number gets a spread of values, or else its first option. */
export function varyPolicy(base: PolicyChoice, vary: string | undefined): Variation {
  const specs = base.parts.filter(isDefined).flatMap((part) => Object.entries(definitionOf(part).options));
  const [usual] = specs.find(([, spec]) => typeof spec.default === 'number') ?? specs[0] ?? [];
  const [, option = usual, list] = vary === undefined ? [] : (/^([^=]*)(?:=(.*))?$/s.exec(vary) ?? []);
  const spec = specs.find(([name]) => name === option)?.[1];
  if (option === undefined || !spec) {
    const names = [...new Set(specs.map(([name]) => name))].join(', ');
    const accepted = names ? `one of ${names}` : 'a built-in policy or a policy file; this one has no option';
    throw new UsageError(`--vary takes OPTION=VALUE,VALUE,… with ${accepted}.`);
  }
  const texts = list?.split(',').map((text) => text.trim()) ?? defaultValues(option, spec).map(String);
  if (texts.length === 0) throw new UsageError(`Give the values to try: --vary ${option}=VALUE,VALUE,…`);
  const points = texts.map((text) => ({
    choice: withOptions(base, { [option]: text }),
    value: checkOptions(base.name, { [option]: spec }, { [option]: text })[option] as OptionValue,
  }));
  const distinct = [...new Map(points.map((point) => [point.value, point])).values()];
  if (typeof spec.default === 'number') distinct.sort((a, b) => Number(a.value) - Number(b.value));
  return { option, points: distinct };
}

function defaultValues(option: string, spec: OptionSpec): OptionValue[] {
  if (typeof spec.default === 'boolean') return [false, true];
  if (typeof spec.default === 'string') return spec.sweep ?? spec.choices ?? [];
  const scaled = DEFAULT_FACTORS.map((factor) => Number(spec.default) * factor).map((value) =>
    isFractional(spec) ? value : Math.round(value),
  );
  return (spec.sweep?.map(Number) ?? (option === 'minLines' ? DEFAULT_LINES : scaled)).filter(
    (value) => value >= (spec.min ?? 0) && value <= (spec.max ?? Infinity),
  );
}
