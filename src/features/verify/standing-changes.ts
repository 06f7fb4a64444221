import { isDeepStrictEqual } from 'node:util';
import { type Change, deniedTools, nameOf, stillHeld } from '../../applied/changes.ts';
import type { Application } from '../../applied/record.ts';
import type { Fields } from '../../base/fields.ts';
import { valueAt } from '../../base/fields.ts';
import type { Prices } from '../../pricing/prices.ts';
import type { Lever } from './lever.ts';
import {
  type Applied,
  modelLever,
  outputLimitLever,
  pluginLever,
  subagentModelLever,
  ttlLever,
  unknownLever,
  windowLever,
} from './levers.ts';
import { toolsLever } from './tools-lever.ts';

/** A change that no later apply has replaced. */
export interface StandingChange {
  lever: Lever;
  application: Application;
  /** Whether its settings file still has it. Null for a plugin, and for a file that cannot be read. */
  inSettings: boolean | null;
}

const SUBAGENT_MODEL = ['env', 'CLAUDE_CODE_SUBAGENT_MODEL'];
const FORCE = ['env', 'CLAUDE_CODE_SUBAGENT_MODEL_FORCE'];

type Setter = Extract<Change, { kind: 'set' }>;

/** `settingsOf` gives a file's settings as they are now. */
export function standingChanges(
  applications: Application[],
  settingsOf: (path: string) => Fields | undefined,
  prices: Prices,
): StandingChange[] {
  const standing = new Map<string, StandingChange & { applied?: Applied }>();
  for (const application of applications) {
    const { id, file, plugin, before, changes } = application;
    const settings = settingsOf(file.path);
    for (const change of changes) {
      const inSettings = settings ? stillHeld(settings, change) !== undefined : null;
      if (change.kind === 'add') {
        const [setting, tools] = [nameOf(change), deniedTools([change])];
        const lever = tools.length > 0 ? toolsLever(setting, tools, before) : unknownLever(setting);
        standing.set(`${id} ${setting}`, { lever, application, inSettings });
        continue;
      }
      const own = isDeepStrictEqual(change.key, FORCE) ? forcedModel(changes, settings) : change;
      if (!own) continue;
      const setting = nameOf(own);
      const place = `${file.path} ${setting}`;
      // A key that was applied twice is compared with what it was before the first time.
      const earlier = standing.get(place)?.applied;
      const origin = earlier && earlier.to === (own === change ? change.from : own.to) ? earlier : undefined;
      const applied = { setting, from: own.from, before, ...origin, to: own.to };
      const forced = valueAt(settings, FORCE) === '1' || changes.some(({ key }) => isDeepStrictEqual(key, FORCE));
      standing.set(place, { lever: leverOf(applied, forced, prices), application, inSettings, applied });
    }
    if (plugin)
      standing.set('plugin', { lever: pluginLever(plugin.policy, plugin.savingShare), application, inSettings: null });
  }
  return [...standing.values()];
}

/** Forcing is part of the subagents' model. Added later, it stands for that model anew. */
function forcedModel(changes: Change[], settings: Fields | undefined): Setter | undefined {
  const to = valueAt(settings, SUBAGENT_MODEL);
  if (to === undefined || changes.some(({ key }) => isDeepStrictEqual(key, SUBAGENT_MODEL))) return undefined;
  return { kind: 'set', key: SUBAGENT_MODEL, existingDepth: 0, to };
}

function leverOf(applied: Applied, forced: boolean, prices: Prices): Lever {
  switch (applied.setting) {
    case 'autoCompactWindow':
      return windowLever(applied);
    case 'promptCacheTtl':
      return ttlLever(applied, 'main');
    case 'subagentPromptCacheTtl':
      return ttlLever(applied, 'subagents');
    case 'model':
      return modelLever(applied, prices);
    case nameOf({ key: SUBAGENT_MODEL }):
      return subagentModelLever(applied, forced, prices);
    case 'bashOutputMaxChars':
      return outputLimitLever(applied);
    default:
      return unknownLever(applied.setting);
  }
}
