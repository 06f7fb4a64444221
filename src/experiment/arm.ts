// An arm of the file, as the things that Claude Code is started with.
import { existsSync, readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import { asFields, asText, type Fields, valueAt } from '../base/fields.ts';
import { readJsonFile } from '../base/json-file.ts';
import { type InstallablePart, pluginParts } from '../plugin/plugin-files.ts';
import { installOf } from '../policies/install-of.ts';
import { modelMeant } from '../policies/models.ts';
import { definitionOf, isDefined, type PolicyPart, parsePolicy } from '../policies/parse-policy.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import { mergeSettings } from '../policy-contract/merge-settings.ts';
import type { PriceTable } from '../pricing/prices.ts';
import { quoteWord } from '../shell/quote.ts';
import { scriptArguments } from '../user-hooks/find-scripts.ts';
import { isPlugin, pluginHolding } from '../user-hooks/hook-config.ts';
import { type ArmEntry, inField } from './experiment-file.ts';

export interface Arm {
  name: string;
  /** Where it stands in the file, for messages. */
  field: string;
  entry: ArmEntry;
  /** Its policy, with paths that hold in any folder. */
  parts: PolicyPart[];
  model: string | undefined;
  effort: string | undefined;
  settings: Fields;
  claudeMd: string;
  /** What goes into the plugin that we export. */
  exported: InstallablePart[];
  /** The user's own plugins. */
  pluginFolders: string[];
}

/** Paths in the entry start at the working folder. */
export async function resolveArm(entry: ArmEntry, field: string, prices: PriceTable): Promise<Arm> {
  const parts = await inField(`${field}.policy`, () => (entry.policy ? partsOf(entry.policy, prices) : []));
  const pieces = await inField(`${field}.policy`, () => parts.map(pieceOf));
  const ownText = await inField(`${field}.claudeMd`, () => instructionsIn(entry.claudeMd ?? ''));
  const layers = [...pieces.map(({ settings = {} }) => settings), entry.settings ?? {}];
  const { model, effortLevel, ...settings } = mergeSettings(...(layers as ClientSettings[]));
  const chosen = entry.model ?? asText(model);
  const efforts = Object.values(asFields(settings.modelSettings) ?? {}).map((own) => valueAt(own, ['effortLevel']));
  return {
    name: entry.name,
    field,
    entry,
    parts: parts.map((part) => (part.kind === 'own' && 'path' in part ? { ...part, name: part.path } : part)),
    model: chosen && (await inField(`${field}.model`, () => knownModel(chosen, prices))),
    // The flags beat the settings, so these two keys have to become flags.
    effort: entry.effort ?? [effortLevel, ...efforts].map(asText).find(Boolean),
    settings,
    claudeMd: [...pieces.map(({ text }) => text), ownText].filter(Boolean).join('\n\n'),
    exported: pluginParts(parts.filter(isDefined)),
    pluginFolders: pieces.flatMap(({ pluginFolder }) => pluginFolder ?? []),
  };
}

/** The client takes any name for a model, and only a paid run would show that it is misspelt. */
export function knownModel(name: string, { models }: PriceTable): string {
  if (name === 'opusplan') return name;
  const known = [name, `claude-${name}`].find((candidate) => Object.hasOwn(models, modelMeant(candidate)));
  if (known) return known;
  throw new Error(
    `"${name}" is no known model. Use haiku, sonnet, opus, fable or a full name, or add it with --prices.`,
  );
}

function partsOf(policy: string, prices: PriceTable): PolicyPart[] {
  const { parts } = parsePolicy(policy);
  for (const part of parts.filter(isDefined))
    for (const key of part.given.filter((name) => definitionOf(part).options[name]?.isModel))
      part.options[key] = knownModel(String(part.options[key]), prices);
  return parts;
}

interface Piece {
  settings?: Fields;
  text?: string;
  pluginFolder?: string;
}

function pieceOf(part: PolicyPart): Piece {
  if (part.kind === 'hook') return ownHooksIn(part.path);
  const install = installOf(part);
  if (install.kind !== 'none') return install.kind === 'plugin' ? {} : install;
  const nearest = install.nearest ? ` The nearest that can is ${install.nearest}.` : '';
  throw new Error(`${isDefined(part) ? part.name : 'This'} cannot be an arm: ${install.why}.${nearest}`);
}

/** A plugin, a settings file or a script, with the meaning that `--policy` gives each. */
function ownHooksIn(path: string): Piece {
  const plugin = pluginHolding(path);
  if (plugin !== undefined) return ownHooksIn(plugin);
  if (statSync(path).isDirectory()) {
    if (!isPlugin(path)) throw new Error(`${path} is not a plugin: it has no .claude-plugin/plugin.json.`);
    return { pluginFolder: path };
  }
  if (!/\.json$/i.test(path)) {
    const command = scriptArguments(path).map(quoteWord).join(' ');
    return { settings: { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } } };
  }
  const { hooks, env, permissions } = readJsonFile(path, z.record(z.string(), z.unknown()));
  const deny = valueAt(permissions, ['deny']);
  if (!hooks && !deny) throw new Error(`${path} has no hook or deny rule. Other keys go in the arm's settings.`);
  return { settings: JSON.parse(JSON.stringify({ hooks, env, permissions: deny && { deny } })) };
}

/** The text itself, or that of the file which it names. */
function instructionsIn(given: string): string {
  const isFile = /^\S+\.(md|txt)$/i.test(given) || (existsSync(given) && statSync(given).isFile());
  return isFile ? new TextDecoder().decode(readFileSync(given)) : given;
}
