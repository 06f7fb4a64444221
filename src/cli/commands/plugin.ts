import { UsageError } from '../../base/usage-error.ts';
import { Warnings } from '../../base/warnings.ts';
import { exportPlugin } from '../../plugin/export-plugin.ts';
import { pluginParts } from '../../plugin/plugin-files.ts';
import { installOf } from '../../policies/install-of.ts';
import { isDefined } from '../../policies/parse-policy.ts';
import type { Install } from '../../policy-contract/install.ts';
import { mergeSettings } from '../../policy-contract/merge-settings.ts';
import { loadPolicy } from '../../record/load-policy.ts';
import { printable } from '../../render/printable.ts';
import { chooseOnePolicy, makePlan, pricedModel } from '../../setup/make-plan.ts';
import { packagePath } from '../../setup/package-path.ts';
import { quoteWord } from '../../shell/quote.ts';
import type { ReplayFlags } from '../flags.ts';

export async function run(flags: ReplayFlags & { out?: string; name: string }): Promise<void> {
  const choice = chooseOnePolicy(flags, 'plugin');
  if (!/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(flags.name))
    throw new UsageError('--name takes lower-case letters, digits and hyphens, such as my-shunt.');
  const plan = await makePlan(flags, [choice]);
  for (const part of choice.parts) {
    const install = installOf(part);
    if (install.kind !== 'none') continue;
    const nearest = install.nearest ? ` The nearest that can be exported is ${install.nearest}.` : '';
    throw new UsageError(`${isDefined(part) ? part.name : 'This'} cannot be exported: ${install.why}.${nearest}`);
  }

  const parts = pluginParts(choice.parts.filter(isDefined));
  let opening = ['This needs no plugin.'];
  if (parts.length > 0) {
    if (flags.out === undefined) throw new UsageError('Say where to write the plugin with --out DIR.');
    // A policy may name its own worker, and replay then prices that one.
    const { worker } = (await loadPolicy(choice, plan, new Warnings())).policy;
    opening = exportPlugin({
      folder: flags.out,
      name: flags.name,
      worker:
        flags.worker === undefined && worker ? pricedModel(worker, 'worker', plan.prices) : plan.assumptions.worker,
      policy: choice.name,
      parts,
      scriptsFolder: packagePath('dist/plugin'),
    });
  }
  // These are for copying, so they are never wrapped to the terminal's width.
  const lines = [
    ...opening,
    ...otherSteps(choice.name, choice.parts.map(installOf)),
    '',
    'Your settings are unchanged.',
  ];
  process.stdout.write(`${lines.map(printable).join('\n')}\n`);
}

/** What a plugin cannot carry: settings, and text for a file. */
function otherSteps(policy: string, installs: Install[]): string[] {
  const indented = (text: string): string[] => text.split('\n').map((line) => `  ${line}`);
  const lines = installs.flatMap((install) =>
    install.kind === 'text' ? ['', `Add this to ${install.where}:`, ...indented(install.text)] : [],
  );
  const settings = installs.flatMap((install) => (install.kind === 'settings' ? [install.settings] : []));
  if (settings.length === 0) return lines;
  return [
    ...lines,
    ...[
      '',
      'Merge this into ~/.claude/settings.json:',
      ...indented(JSON.stringify(mergeSettings(...settings), null, 2)),
    ],
    ...['', 'Or let hookreplay make that change:', `  hookreplay apply --policy ${quoteWord(policy)}`],
  ];
}
