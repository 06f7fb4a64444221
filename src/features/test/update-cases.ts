import { whileLocked } from '../../base/file-lock.ts';
import type { OutputFile } from '../../base/write-output.ts';
import { type Case, callId } from '../../cases/case.ts';
import { readCaseFileIfAny, toLines, writeCaseFile } from '../../cases/case-file.ts';

/**
 * Replaces some cases of a file, each known by its line's text, and adds others. The file is read again first,
 * because a capture or its owner may have changed it while the cases ran.
 */
export async function updateCases(output: OutputFile, replaced: Map<string, Case>, added: Case[]): Promise<void> {
  if (replaced.size + added.length === 0) return;
  const rewritten = await toLines([...replaced.values()]);
  const byText = new Map([...replaced.keys()].map((line, index) => [line, rewritten[index]]));
  await whileLocked(output.path, async () => {
    const { lines, cases } = readCaseFileIfAny(output.path);
    const known = new Set(cases.map((stored) => callId(stored.case)));
    writeCaseFile(output, [
      ...lines.map((line) => (byText.has(line) ? byText.get(line) + (line.endsWith('\r') ? '\r' : '') : line)),
      ...(await toLines(added.filter((item) => !known.has(callId(item))))),
    ]);
  });
}
