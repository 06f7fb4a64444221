import { asLooseCount } from '../base/fields.ts';
import { asClientShows } from '../policy-contract/client-limits.ts';
import type { Call, Occasion, Output } from '../policy-contract/policy.ts';
import { exactFacts, type FileFacts, type Files, fileFacts } from '../session/files.ts';
import { countLines } from '../session/text-size.ts';
import { homeOf, resolvePath, resolveToolPath } from '../shell/paths.ts';
import { resolveCall } from '../shell/resolve-call.ts';
import { standIn, standInSize } from '../user-hooks/stand-in.ts';
import { matchPaths } from '../workspace/match-paths.ts';
import { type Case, type CaseCall, type CaseFile, DEFAULT_CWD } from './case.ts';

/** A call of a case, as a policy is given it. */
export interface StagedCall {
  call: Call;
  files: Files;
  /** Absent when only the decision is tested. */
  output: Output | undefined;
}

// A fixed time keeps a hook with a clock repeatable.
const CASE_TIME_MS = Date.UTC(2026, 0, 1);
const READ_LINES = 2000;

/** A case's calls in order: the earlier ones, then the tested one as often as it repeats. */
export function stageCase(item: Case): StagedCall[] {
  const project = resolvePath('/', item.cwd ?? DEFAULT_CWD);
  const home = homeOf(project);
  // A hook sees a file as unchanged while its facts are the same object.
  const versions = new Map<string, FileFacts>();
  const listed = ({ files = {} }: CaseCall, cwd: string): [string, FileFacts][] =>
    Object.entries(files).map(([name, file]) => {
      const [path, facts] = [resolveToolPath(cwd, home, name), factsOf(file)];
      const key = `${path} ${JSON.stringify(facts)}`;
      if (!versions.has(key)) versions.set(key, facts);
      return [path, versions.get(key) ?? facts];
    });

  const earlier = item.earlier ?? [];
  const agents = [...new Set([item, ...earlier].flatMap(({ agent }) => agent ?? []))];
  return [...earlier, ...Array<CaseCall>(item.repeat ?? 1).fill(item)].map((made, index) => {
    const cwd = made === item ? project : resolvePath(project, made.cwd ?? project);
    const known = new Map([...listed(item, project), ...listed(made, cwd)]);
    const files: Files = {
      stat: (path) => known.get(path) ?? 'missing',
      glob: (pattern) => matchPaths(pattern, known.keys()),
    };
    const call: Call = {
      id: `toolu_case_${index}`,
      tool: made.tool,
      input: made.input,
      sessionId: '00000000-0000-4000-8000-000000000000',
      agentId: made.agent === undefined ? undefined : `a${String(agents.indexOf(made.agent)).padStart(16, '0')}`,
      agentType: made.agent,
      model: 'claude-opus-5-5',
      contextWindow: 1_000_000,
      timeMs: CASE_TIME_MS - (earlier[index]?.secondsBefore ?? earlier.length - index) * 1000,
      project,
      cwd,
      home,
      ...resolveCall(made.tool, made.input, cwd, home),
    };
    // An earlier call always has a result, because some hooks remember a call only after it ran.
    const text = made.output ?? (made === item ? undefined : usualOutput(call, files));
    return { call, files, output: text === undefined ? undefined : outputOf(call, text, made.exitCode ?? 0) };
  });
}

/** The start of the session whose first call this is. */
export function sessionStart({ sessionId, model, contextWindow, timeMs, project, home }: Call): Occasion {
  const main = { agentId: undefined, agentType: undefined, cwd: project };
  return {
    name: 'SessionStart',
    fields: { source: 'startup' },
    sessionId,
    model,
    contextWindow,
    timeMs,
    project,
    home,
    ...main,
  };
}

function factsOf({ lines, bytes, finalNewline, binary }: CaseFile): FileFacts {
  const size = bytes ?? standInSize(fileFacts({ minLines: lines })).bytes;
  const newlines = finalNewline === false ? Math.max(0, lines - 1) : lines;
  return { ...exactFacts({ lines, newlines, bytes: size }), binary: binary === true };
}

/** What a Read shows of a file's filler. Other calls print nothing. */
function usualOutput({ tool, path, input }: Call, files: Files): string {
  const facts = tool === 'Read' && path !== undefined ? files.stat(path) : 'missing';
  if (facts === 'missing' || facts.binary) return '';
  const first = asLooseCount(input.offset) || 1;
  const lines = standIn(facts)
    .toString()
    .split('\n', first - 1 + (asLooseCount(input.limit) || READ_LINES));
  return lines
    .slice(first - 1)
    .map((line, index) => `${first + index}\t${line}`)
    .join('\n');
}

function outputOf(call: Call, printed: string, exitCode: number): Output {
  const isError = exitCode !== 0;
  const text = printed.trimEnd();
  const bytes = Buffer.byteLength(text);
  const exitLine = isError ? `Exit code ${exitCode}\n` : '';
  const raw = call.command && { text, bytes, lines: countLines(text), complete: true, exitLine };
  const shown = raw ? asClientShows(call, text, bytes, exitLine || undefined) : { text, bytes, previewed: false };
  return { ...shown, lines: countLines(shown.text), isError, raw, printed: undefined, response: undefined };
}
