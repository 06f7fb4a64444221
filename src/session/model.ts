const known = new Map<string, string>();

/** One name for a model, whether the API, Bedrock, Vertex or a gateway served it: `claude-sonnet-4-5`. */
export function canonicalModel(name: string): string {
  let canonical = known.get(name);
  if (canonical === undefined) {
    canonical = name
      .toLowerCase()
      .replace(/\[\w+\]$/, '')
      .replace(/^.*(?:\/|anthropic[.:_-]+|databricks-)(?=claude-)/, '')
      .replace(/(?<=^claude-.*)-v\d+(:\d+)?(?=$|@)/, '')
      .replace(/[-@](\d{8}|latest|default)$/, '')
      .replace(/(?<=^claude-.*\d)[._](?=\d)/, '-')
      // Up to 3.7 the version came first. Gateways use either order for any model.
      .replace(/^claude-([4-9](?:-\d)?)-([a-z]+)$/, 'claude-$2-$1')
      .replace(/^claude-([a-z]+)-(3(?:-\d)?)$/, 'claude-$2-$1')
      .replace(/(?<=^claude-[a-z]+-\d)-0$/, '');
    known.set(name, canonical);
  }
  return canonical;
}

/** Whether a canonical name only points at a model, as an alias or a Bedrock profile does. */
export function namesNoModel(model: string): boolean {
  return /^(arn:|(opus|opusplan|sonnet|haiku|fable|default|\(not recorded\))$)/.test(model);
}

const REGIONAL_PROFILE = /(^|\/)(?!global\.)[a-z-]+\.anthropic\.claude-/i;
const BEFORE_4_5 = /^claude-(3-|[a-z]+-4(-1)?$)/;

/** Whether a name is a Bedrock profile for one part of the world. From 4.5 on, those cost more than the global one. */
export function isRegionalName(name: string): boolean {
  return name.includes('.anthropic.') && REGIONAL_PROFILE.test(name) && !BEFORE_4_5.test(canonicalModel(name));
}

const UP_TO_4_6 = /^claude-(3-|[a-z]+-4(-[1-6])?$)/;

/** Models from 4.7 on have a finer tokenizer, and a window of a million tokens. */
export function isOlderModel(model: string): boolean {
  return UP_TO_4_6.test(model);
}

/** An older model had the large window only on request, which shows in a prompt that the small one could not hold. */
export function contextWindowOf(model: string, largestPromptTokens = 0): number {
  return isOlderModel(model) && largestPromptTokens <= 200_000 ? 200_000 : 1_000_000;
}

/** The window at which today's client compacts with nothing set. It keeps the 4.6 `[1m]` models to no smaller one. */
export function autoWindowOf(model: string, contextWindow: number): number {
  return isOlderModel(model) ? contextWindow : Math.min(contextWindow, 400_000);
}

/** `Opus`, for any of its versions. A model of no known family keeps its name. */
export function familyOf(model: string): string {
  const family = /^claude-(?:[\d-]+-)?([a-z]+)/.exec(model)?.[1];
  return family ? family.replace(/^./, (first) => first.toUpperCase()) : model;
}
