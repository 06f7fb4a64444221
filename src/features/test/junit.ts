import type { OutputFile } from '../../base/write-output.ts';
import { printable } from '../../render/printable.ts';
import { explainFailure, failing, type TestReport, titleOf } from './test-report.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

export function junitOutput(path: string, inputs: string[]): OutputFile {
  const isOwnKind = (start: string): boolean => /^\s*(<\?xml[^>]*>\s*)?<testsuites?[\s/>]/.test(start);
  return { path, inputs, kind: 'a JUnit report', isOwnKind };
}

function attribute(text: string): string {
  return `"${printable(text).replace(/[&<>"]/g, (character) => ENTITIES[character] ?? '')}"`;
}

export function toJunit(report: TestReport): string {
  const { policy, cases, errors } = report;
  const failed = new Set(failing(report));
  const totals = `tests="${cases.length}" failures="${failed.size - errors}" errors="${errors}"`;
  const entries = cases.map((result) => {
    const { source, status, error } = result;
    const opening = `    <testcase classname=${attribute(source)} name=${attribute(titleOf(result))}`;
    if (!failed.has(result)) return `${opening}/>`;
    const detail = error
      ? `<error type="${error.problem}" message=${attribute(explainFailure(result))}/>`
      : `<failure type="${status}" message=${attribute(`${status}: ${explainFailure(result)}`)}/>`;
    return `${opening}>\n      ${detail}\n    </testcase>`;
  });
  const suite = [`  <testsuite name=${attribute(`hookreplay ${policy}`)} ${totals}>`, ...entries, '  </testsuite>'];
  return ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites ${totals}>`, ...suite, '</testsuites>', ''].join('\n');
}
