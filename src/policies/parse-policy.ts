import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../base/usage-error.ts';
import type { PolicyDefinition } from '../policy-contract/define-policy.ts';
import {
  checkOptions,
  defaultOptions,
  type OptionSpecs,
  type Options,
  parseOptions,
} from '../policy-contract/options.ts';
import type { Setting } from '../policy-contract/setting.ts';
import type { HookSource } from '../user-hooks/hook-source.ts';
import { compilePolicy } from '../user-policy/compile-policy.ts';
import { type OwnPart, ownDefinition } from '../user-policy/own-part.ts';
import { BUILT_INS, findBuiltIn } from './registry.ts';

export interface BuiltInPart {
  kind: 'built-in';
  name: string;
  options: Options;
  /** The options that were given, and are not defaults. */
  given: string[];
}

/** A part that `definePolicy` made. It has options, and runs in this process. */
export type DefinedPart = BuiltInPart | OwnPart;

export type PolicyPart = DefinedPart | HookSource;

/** One `--policy` argument. */
export interface PolicyChoice {
  /** As typed. */
  name: string;
  parts: PolicyPart[];
}

const INSTALLED = 'installed';
const POLICY_FILE = /^(.*\.policy\.m?[jt]s)(?::([^+]*))?$/s;

export function parsePolicy(argument: string): PolicyChoice {
  return { name: argument, parts: parseParts(argument) };
}

function parseParts(text: string): PolicyPart[] {
  if (text.startsWith('filter:')) {
    const command = text.slice('filter:'.length);
    if (command.trim() === '') throw new UsageError("filter: needs a command, as in --policy 'filter:tail -n 50'.");
    return [{ kind: 'filter', command }];
  }
  // The longest existing path wins, except over a built-in's bare name.
  const pieces = text.split('+');
  for (let count = pieces.length; count > 0; count--) {
    const head = pieces.slice(0, count).join('+');
    const [, file, options] = POLICY_FILE.exec(head) ?? [];
    const isPath = existsSync(file ?? head) && !findBuiltIn(head) && head !== INSTALLED;
    if (!isPath && count > 1) continue;
    const part: PolicyPart = file ? filePart(file, options) : isPath ? hookPart(head) : parseBuiltIn(head);
    return count < pieces.length ? [part, ...parseParts(pieces.slice(count).join('+'))] : [part];
  }
  return [];
}

function filePart(name: string, optionsText: string | undefined): OwnPart {
  const path = resolve(name);
  if (!existsSync(path) || !statSync(path).isFile()) throw new UsageError(`There is no policy file ${name}.`);
  const source = compilePolicy(path, name);
  const specs = ownDefinition({ name, source }).options;
  const given = parseOptions(name, specs, optionsText);
  return {
    kind: 'own',
    name,
    path,
    source,
    options: { ...defaultOptions(specs), ...given },
    given: Object.keys(given),
  };
}

function hookPart(name: string): HookSource {
  // Run as a hook script, a policy would print nothing, and so seem to allow every call.
  const isScript = /\.m?[jt]s$/.test(name) && statSync(name).isFile();
  if (isScript && /^export default definePolicy\b/m.test(readFileSync(name, 'utf8')))
    throw new UsageError(`${name} holds a definePolicy. End its name in .policy.ts, .policy.js or .policy.mjs.`);
  return { kind: 'hook', path: resolve(name) };
}

function parseBuiltIn(text: string): PolicyPart {
  if (text === INSTALLED) return { kind: 'installed' };
  const colon = text.indexOf(':');
  const name = colon < 0 ? text : text.slice(0, colon);
  const builtIn = findBuiltIn(name);
  if (!builtIn) {
    throw new UsageError(
      `"${text}" is neither a policy nor an existing path. --policy takes ${BUILT_INS.map((known) => known.name).join(', ')}` +
        ' (each with :key=value,… and joined by +), filter:COMMAND, a .policy.ts file, or a hook script, settings file or plugin folder.',
    );
  }
  return builtInPart(builtIn, parseOptions(name, builtIn.options, colon < 0 ? undefined : text.slice(colon + 1)));
}

export function builtInPart({ name, options }: PolicyDefinition, given: Options): BuiltInPart {
  const declared = Object.keys(given).filter((key) => Object.hasOwn(options, key));
  return { kind: 'built-in', name, options: { ...defaultOptions(options), ...given }, given: declared };
}

/** The choice of these parts, named by the `--policy` argument that gives them. */
export function choiceOf(parts: PolicyPart[]): PolicyChoice {
  const names = parts.map((part) => {
    if (isDefined(part)) {
      const options = part.given.map((key) =>
        part.options[key] === true && definitionOf(part).options[key]?.bare ? key : `${key}=${part.options[key]}`,
      );
      return options.length > 0 ? `${part.name}:${options.join(',')}` : part.name;
    }
    return part.kind === 'hook' ? part.path : part.kind === 'filter' ? `filter:${part.command}` : INSTALLED;
  });
  return { name: names.join('+'), parts };
}

export function isDefined(part: PolicyPart): part is DefinedPart {
  return part.kind === 'built-in' || part.kind === 'own';
}

export function definitionOf(part: DefinedPart): PolicyDefinition {
  const definition = part.kind === 'own' ? ownDefinition(part) : findBuiltIn(part.name);
  if (!definition) throw new Error(`No built-in policy is named ${part.name}`);
  return definition;
}

export function settingOf(part: PolicyPart): Setting | undefined {
  return part.kind === 'built-in' ? definitionOf(part).setting : undefined;
}

/** The same choice with some options set, each on every part that has it. */
export function withOptions(choice: PolicyChoice, options: Options): PolicyChoice {
  const specsOf = (part: PolicyPart): OptionSpecs => (isDefined(part) ? definitionOf(part).options : {});
  const known = Object.assign({}, ...choice.parts.map(specsOf));
  const unknown = Object.entries(options).filter(([key]) => !Object.hasOwn(known, key));
  checkOptions(choice.name, known, Object.fromEntries(unknown));
  return choiceOf(
    choice.parts.map((part) => {
      if (!isDefined(part)) return part;
      const its = Object.entries(options).filter(([key]) => Object.hasOwn(specsOf(part), key));
      const set = checkOptions(part.name, specsOf(part), Object.fromEntries(its));
      return {
        ...part,
        options: { ...part.options, ...set },
        given: [...new Set([...part.given, ...Object.keys(set)])],
      };
    }),
  );
}

/** Whether any of it is the user's own code, which may answer differently next time. */
export function isUsersOwn({ parts }: PolicyChoice): boolean {
  return parts.some(({ kind }) => kind !== 'built-in');
}

/** Whether it is plain data, which a worker thread can be sent. */
export function crossesThreads({ parts }: PolicyChoice): boolean {
  return parts.every((part) => part.kind !== 'own' || 'path' in part);
}

/** Whether it is shown text that no built-in looks at, and that is otherwise dropped while reading. */
export function needsText(choice: PolicyChoice): boolean {
  const seesOutput = ({ after, steer }: PolicyDefinition): boolean => Boolean(after ?? steer);
  return runsCommands(choice) || choice.parts.some((part) => part.kind === 'own' && seesOutput(definitionOf(part)));
}

/** Whether replaying it starts other programs. */
export function runsCommands({ parts }: PolicyChoice): boolean {
  return !parts.every(isDefined);
}
