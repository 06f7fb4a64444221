import type { PolicyDefinition } from '../policy-contract/define-policy.ts';
import type { ClientSetting, SettingKey } from '../policy-contract/lifecycle.ts';
import { cacheTtl } from './cache-ttl.ts';
import { ceiling } from './ceiling.ts';
import { clientUpdate } from './client-update.ts';
import { compact } from './compact.ts';
import { compactBeforeBreak } from './compact-before-break.ts';
import { curator } from './curator.ts';
import { curatorPlus } from './curator-plus.ts';
import { dropTools } from './drop-tools.ts';
import { effort } from './effort.ts';
import { fastMode } from './fast-mode.ts';
import { HABITS } from './habits.ts';
import { haikuShunt } from './haiku-shunt.ts';
import { model } from './model.ts';
import { outputLimit } from './output-limit.ts';
import { spotifyShunt } from './spotify-shunt.ts';
import { steering } from './steering.ts';
import { subagentModel } from './subagent-model.ts';
import { trim } from './trim.ts';

export const BUILT_INS: PolicyDefinition[] = [
  haikuShunt,
  spotifyShunt,
  curator,
  curatorPlus,
  outputLimit,
  steering,
  ceiling,
  compact,
  cacheTtl,
  dropTools,
  subagentModel,
  model,
  effort,
  fastMode,
  trim,
  compactBeforeBreak,
  ...HABITS.map(({ definition }) => definition),
  clientUpdate,
];

export function findBuiltIn(name: string): PolicyDefinition | undefined {
  return BUILT_INS.find((builtIn) => builtIn.name === name);
}

export const CLIENT_SETTINGS = BUILT_INS.filter((builtIn): builtIn is ClientSetting => 'lifecycle' in builtIn);

export function findSetting(name: string): ClientSetting | undefined {
  return CLIENT_SETTINGS.find((setting) => setting.name === name);
}

/** The setting that writes a key, and the key whose change it belongs to. */
export function findKey(name: string): { definition: ClientSetting; key: SettingKey } | undefined {
  return CLIENT_SETTINGS.flatMap((definition) => definition.lifecycle.keys.map((key) => ({ definition, key }))).find(
    ({ key }) => key.name === name || key.companions?.test(name),
  );
}

export const DEFAULT_POLICIES: string[] = [
  'haiku-shunt',
  'spotify-shunt',
  'curator',
  'curator-plus',
  'output-limit',
  'ceiling',
];
