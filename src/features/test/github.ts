import { relative, resolve } from 'node:path';
import { printable } from '../../render/printable.ts';
import { cautions, explainFailure, failing, type TestReport, titleOf } from './test-report.ts';

/**
 * GitHub Actions' workflow commands, one for each failing case. `shared` is the report as others may see it. Its paths
 * may be disguised, so each place is taken from the report as it is.
 */
export function annotations(report: TestReport, shared: TestReport, workspace: string): string[] {
  const failed = new Set(failing(shared));
  const errors = shared.cases.flatMap((result, index) => {
    if (!failed.has(result)) return [];
    const [, path, line] = (!result.starter && /^(.*):(\d+)$/s.exec(report.cases[index]?.source ?? '')) || [];
    const file = path && relative(workspace, resolve(path)).replaceAll('\\', '/');
    return command('error', { file, line, title: titleOf(result) }, explainFailure(result));
  });
  return [...errors, ...cautions(shared.health).map((text) => command('warning', { title: 'hookreplay' }, text))];
}

function command(name: string, properties: Record<string, string | undefined>, message: string): string {
  const escaped = (text: string, signs: RegExp): string => printable(text).replace(signs, encodeURIComponent);
  const pairs = Object.entries(properties).flatMap(([key, value]) =>
    value ? `${key}=${escaped(value, /[%:,]/g)}` : [],
  );
  return `::${name} ${pairs.join(',')}::${escaped(message, /%/g)}`;
}
