import type { Files } from '../session/files.ts';
import type { RawOutput } from '../session/raw-output.ts';
import type { Install } from './install.ts';
import type { OptionSpecs, Options } from './options.ts';
import {
  type Afterwards,
  type Awaitable,
  type Call,
  type Decision,
  type Host,
  NOT_MATCHED,
  type Output,
  type Policy,
  type Traits,
  type Wrapped,
} from './policy.ts';
import type { Setting } from './setting.ts';

/** Replay, cases and the live plugin can all expand a glob. */
export type PolicyFiles = Required<Files>;

export interface PhaseContext<Own extends Options> {
  options: Own;
  host: Host;
}

/** A policy as its author writes it: a name, options, and a function for each phase in which it acts. */
export interface PolicyDefinition<Own extends Options = Options> {
  name: string;
  about: string;
  options: OptionSpecs<Own>;
  /** Its denials are about safety and not size, so they are listed and not judged in dollars. */
  guard?: boolean;
  traits?(options: Own): Traits;
  install?(options: Own): Install;
  /** @internal A setting of the client, which acts before any hook does. */
  setting?: Setting<Own>;
  /** The share of such calls for which the model would have asked for less in the first place. */
  steer?(call: Call, output: Output, context: PhaseContext<Own>): number;
  /** Before the call, as a PreToolUse hook. No answer lets the call through. */
  before?(call: Call, context: PhaseContext<Own> & { files: PolicyFiles }): Awaitable<Decision | undefined>;
  /** Around a Bash command: it sees the raw output, before the client's limits. */
  wrap?(call: Call, raw: RawOutput, context: PhaseContext<Own>): Awaitable<Wrapped | undefined>;
  /** After the call, as a PostToolUse hook. */
  after?(
    call: Call,
    output: Output,
    context: PhaseContext<Own> & { files: PolicyFiles },
  ): Awaitable<Afterwards | undefined>;
}

/** A default of 350 makes an option a number, and not that one value. */
type Widened<Own extends Options> = { [Key in keyof Own]: TypeOf<Own[Key]> };
type TypeOf<Value> = Value extends number ? number : Value extends boolean ? boolean : string;

/** What `definePolicy` is given. */
export interface PolicyDraft<Own extends Options> extends Omit<PolicyDefinition<Widened<Own>>, 'about' | 'options'> {
  about?: string;
  options?: OptionSpecs<Own>;
}

/** Makes a policy. The types of its options are inferred from their defaults. */
export function definePolicy<Own extends Options = Options>(draft: PolicyDraft<Own>): PolicyDefinition<Widened<Own>> {
  return { ...draft, about: draft.about ?? '', options: (draft.options ?? {}) as OptionSpecs<Widened<Own>> };
}

export function instantiate({ traits, steer, before, wrap, after }: PolicyDefinition, options: Options): Policy {
  return {
    ...traits?.(options),
    start: (host) => ({
      steer: steer && ((call, output) => steer(call, output, { options, host })),
      before: before && ((call, files) => orNotMatched(before(call, { options, host, files: files as PolicyFiles }))),
      wrap: wrap && ((call, raw) => wrap(call, raw, { options, host })),
      after: after && ((call, output, files) => after(call, output, { options, host, files: files as PolicyFiles })),
    }),
  };
}

function orNotMatched(answer: Awaitable<Decision | undefined>): Awaitable<Decision> {
  return answer instanceof Promise ? answer.then(orNotMatched) : (answer ?? NOT_MATCHED);
}
