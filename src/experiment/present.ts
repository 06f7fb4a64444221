// What the user works with today. The client is asked, since it alone knows how its files, variables and defaults rank.
import { asFields, asList, asText, type Fields, valueAt } from '../base/fields.ts';
import { canonicalModel } from '../session/model.ts';
import { probe } from './client.ts';
import { reachesAccount } from './environment.ts';
import { inWorkplace, type Site } from './workplace.ts';

/** What every arm starts from. Null leaves it to the client. */
export interface Start {
  model: string;
  effort: string | null;
  window: number | null;
}

export interface Present {
  start: Start;
  /** What the login needs from the settings that the arms drop. It may hold a key, so it stays out of the results. */
  account: { settings: Fields; env: Record<string, string> };
  plugins: string[];
  /** Where the API key comes from. Null for a login. */
  keySource: string | null;
  clientVersion: string | null;
}

const ACCOUNT_KEYS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh', 'modelOverrides'];
const WINDOW_VARIABLE = 'CLAUDE_CODE_AUTO_COMPACT_WINDOW';
const CHOOSING_VARIABLES = ['ANTHROPIC_MODEL', 'CLAUDE_CODE_EFFORT_LEVEL'];
const MIN_WINDOW = 100_000;

export async function askPresent(site: Site, program: string): Promise<Present> {
  const quiet = JSON.stringify({ disableAllHooks: true, autoMemoryEnabled: false });
  const env = Object.fromEntries(CHOOSING_VARIABLES.map((name) => [name, process.env[name]]));
  const launch = { program, args: ['--strict-mcp-config', '--settings', quiet], env, cwd: site.repo };
  const { init, settings } = await inWorkplace(site, (place) => probe(place, launch));
  const effective = asFields(settings.effective) ?? {};
  const variables = Object.entries(asFields(effective.env) ?? {}).map(
    ([name, value]) => [name, String(value)] as const,
  );
  const model = asText(valueAt(settings, ['applied', 'model'])) ?? String(init.model);
  const keySource = asText(init.apiKeySource) ?? 'none';
  return {
    start: {
      // This one is two models, and the client names only the one that it is on.
      model: effective.model === 'opusplan' && !process.env.ANTHROPIC_MODEL ? 'opusplan' : model,
      effort: asText(valueAt(settings, ['applied', 'effort'])) ?? null,
      window: windowOf(settings, model),
    },
    account: {
      settings: Object.fromEntries(Object.entries(effective).filter(([key]) => ACCOUNT_KEYS.includes(key))),
      env: Object.fromEntries(variables.filter(([name]) => reachesAccount(name))),
    },
    plugins: Object.keys(asFields(effective.enabledPlugins) ?? {}),
    keySource: keySource === 'none' ? null : keySource,
    clientVersion: asText(init.claude_code_version) ?? null,
  };
}

/** The variable wins, then the highest file, and within one file the model's own key. */
export function windowOf(
  { effective, sources }: Fields,
  model: string,
  env: NodeJS.ProcessEnv = process.env,
): number | null {
  const variable = String(valueAt(effective, ['env', WINDOW_VARIABLE]) ?? env[WINDOW_VARIABLE]);
  const tokens = Number(variable.replace(/k$/i, 'e3').replace(/m$/i, 'e6'));
  if (tokens > 0) return Math.max(MIN_WINDOW, tokens);
  const values = asList(sources).flatMap((source) => [
    valueAt(source, ['settings', 'autoCompactWindow']),
    valueAt(source, ['settings', 'modelSettings', canonicalModel(model), 'autoCompactWindow']),
  ]);
  return values.findLast((value) => typeof value === 'number') ?? null;
}
