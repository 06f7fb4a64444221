import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { quoteWord } from '../shell/quote.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import { type InstallablePart, PLUGIN_NAME, pluginFiles } from './plugin-files.ts';
import { writePlugin } from './write-plugin.ts';

export interface PluginExport {
  folder: string;
  /** Plugins of different names can be installed together. */
  name?: string;
  /** The reader's model, as replay prices it. */
  worker?: string;
  /** The policy as typed. */
  policy: string;
  parts: InstallablePart[];
  /** The package's `dist/plugin`, which holds the bundled hooks. */
  scriptsFolder: string;
}

/** Writes the plugin, and returns the lines that say how to try, install and remove it. They must not be wrapped. */
export function exportPlugin(wanted: PluginExport): string[] {
  const { folder, name = PLUGIN_NAME, worker = DEFAULT_ASSUMPTIONS.worker, policy, parts, scriptsFolder } = wanted;
  const summarises = parts.some(({ install }) => install.summarises);
  const script = readFileSync(join(scriptsFolder, summarises ? 'hook-stage2.cjs' : 'hook.cjs'), 'utf8');
  // Claude Code keeps its own copy of an installed plugin until the version changes.
  const stamp = createHash('sha256')
    .update(JSON.stringify([name, worker, parts]))
    .update(script)
    .digest('hex')
    .slice(0, 8);
  writePlugin(folder, pluginFiles({ name, worker, policy, parts, version: `${manifest.version}-p${stamp}`, script }));

  const path = quoteWord(resolve(folder));
  const id = `${name}@${name}`;
  const step = (title: string, ...commands: string[]): string[] => ['', title, ...commands.map((line) => `  ${line}`)];
  return [
    `Wrote ${policy} as a plugin in ${folder}.`,
    ...(parts.some(({ install }) => install.reader) ? [`Its reader runs on ${worker}.`] : []),
    ...(summarises
      ? ['Stage 2 is on: with ANTHROPIC_API_KEY set, the hook sends large outputs, masked, to the API.']
      : []),
    ...step('Replay this very plugin, with its own standing text:', `hookreplay --policy ${path}`),
    ...step('Try it for one session:', `claude --plugin-dir ${path}`),
    ...step('Install it:', `claude plugin marketplace add ${path}`, `claude plugin install ${id}`),
    ...step('Later, see what it did:', 'hookreplay --last 7d'),
    ...step('Remove it:', `claude plugin uninstall ${id}`, `claude plugin marketplace remove ${name}`),
  ];
}
