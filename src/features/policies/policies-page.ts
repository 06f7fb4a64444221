import type { PolicyDefinition } from '../../policy-contract/define-policy.ts';
import { code, dim, GAP, heading, labelled, line, type Page } from '../../render/page.ts';

export function policiesPage(builtIns: PolicyDefinition[]): Page {
  return [
    ...builtIns.flatMap(({ name, about, options }) => [
      heading(name),
      line(about),
      ...Object.entries(options).map(([key, spec]) =>
        labelled(['  ', code(`${key}=${spec.default}`, 'accent')], dim(spec.about ?? ''), 24),
      ),
      GAP,
    ]),
    heading('Forms of --policy'),
    labelled(['  ', code('name:key=value,…', 'accent')], dim('A built-in with options'), 24),
    labelled(['  ', code('a+b', 'accent')], dim('Several at once'), 24),
    labelled(['  ', code('PATH', 'accent')], dim('Your hook script, settings file or plugin folder'), 24),
    labelled(['  ', code('NAME.policy.ts', 'accent')], dim('Your own policy, written with definePolicy'), 24),
    labelled(['  ', code('installed', 'accent')], dim('The hooks and plugins that your settings turn on'), 24),
    labelled(['  ', code('filter:COMMAND', 'accent')], dim('Any cleaner from stdin to stdout'), 24),
  ];
}
