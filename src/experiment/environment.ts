// Inherited variables beat an arm's flags and settings, so only those that reach the user's account are passed on.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const OF_CLIENT =
  /^(CLAUDE|ANTHROPIC_|(DISABLE|ENABLE|FORCE)_PROMPT_CACHING|DISABLE_(AUTO_|MICRO)?COMPACT|DISABLE_INTERLEAVED_THINKING|ENABLE_TOOL_SEARCH|MAX_(THINKING|MCP_OUTPUT)_TOKENS|BASH_MAX_OUTPUT_LENGTH)/;
const OF_ACCOUNT = [
  /^ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL|CUSTOM_HEADERS|DEFAULT_\w+_MODEL|(BEDROCK|VERTEX|FOUNDRY|AWS)_\w+)$/,
  /^CLAUDE_CODE_(OAUTH_\w+|USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS)|SKIP_\w+_AUTH|CLIENT_(CERT|KEY)\w*|CERT_STORE)$/,
  /^CLAUDE_CODE_(API_KEY_HELPER_TTL_MS|DISABLE_NONESSENTIAL_TRAFFIC|DISABLE_EXPERIMENTAL_BETAS|GIT_BASH_PATH|MAX_RETRIES|TMPDIR)$/,
  /^(AWS_\w+|CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_\w+|AZURE_\w+|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|DISABLE_TELEMETRY)$/i,
];
/** These would point a program in the copy back at the user's checkout, or at a test run that started us. */
const OF_CALLER =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)|(OLD)?PWD|INIT_CWD|npm_(package|lifecycle)_\w+|npm_config_local_prefix|NODE_TEST_CONTEXT)$/;

export function reachesAccount(name: string): boolean {
  return OF_ACCOUNT.some((pattern) => pattern.test(name));
}

/** The folder in which the client keeps the user's login and history. */
export function configFolder(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}

export function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => reachesAccount(name) || !(OF_CLIENT.test(name) || OF_CALLER.test(name)),
  );
  return {
    ...Object.fromEntries(kept),
    // Naming the usual folder would make the client look for another login.
    ...(process.env.CLAUDE_CONFIG_DIR && { CLAUDE_CONFIG_DIR: configFolder() }),
    DISABLE_AUTOUPDATER: '1',
  };
}
