import type { Call, Occasion, Output } from '../policy-contract/policy.ts';
import { exactFacts, type FileFacts, type Files, fileFacts } from '../session/files.ts';
import { textSize } from '../session/text-size.ts';
import { homeOf, resolvePath, resolveToolPath } from '../shell/paths.ts';
import { resolveCall } from '../shell/resolve-call.ts';
import { standInSize } from '../user-hooks/stand-in.ts';
import { matchPaths } from '../workspace/match-paths.ts';
import { type Case, type CaseCall, type CaseFile, type Circumstances, DEFAULT_CWD, DEFAULT_EVENT } from './case.ts';
import { SESSION_EVENTS } from './case-events.ts';
import { outputOf, usualOutput, usualResponse } from './case-output.ts';

/** A call of a case, as a policy is given it. */
export interface StagedCall {
  call: Call;
  files: Files;
  /** Absent when only the decision is tested. */
  output: Output | undefined;
}

// A fixed time keeps a hook with a clock repeatable.
const CASE_TIME_MS = Date.UTC(2026, 0, 1);

/** A case's session. An event that is about no call is staged as a call of no tool. */
export interface StagedCase {
  earlier: StagedCall[];
  /** The tested call, as often as it repeats. */
  tested: StagedCall[];
}

export function stageCase(item: Case): StagedCase {
  const project = resolvePath('/', item.cwd ?? DEFAULT_CWD);
  const home = homeOf(project);
  // A hook sees a file as unchanged while its facts are the same object.
  const versions = new Map<string, FileFacts>();
  const listed = ({ files = {} }: Partial<CaseCall>, cwd: string): [string, FileFacts][] =>
    Object.entries(files).map(([name, file]) => {
      const [path, facts] = [resolveToolPath(cwd, home, name), factsOf(file, item.version)];
      const key = `${path} ${JSON.stringify(facts)}`;
      if (!versions.has(key)) versions.set(key, facts);
      return [path, versions.get(key) ?? facts];
    });

  const { earlier = [], event = DEFAULT_EVENT } = item;
  // A subagent's own events always name one.
  const own = { ...item, agent: item.agent ?? (event.startsWith('Subagent') ? 'general-purpose' : undefined) };
  const agents = [...new Set([own, ...earlier].flatMap(({ agent }) => agent ?? []))];
  const staged = [...earlier, ...Array<Case>(item.repeat ?? 1).fill(own)].map((made, index): StagedCall => {
    const { tool = '', input = {}, agent } = made;
    const isTested = made === own;
    const cwd = isTested ? project : resolvePath(project, made.cwd ?? project);
    const written = isTested && event === 'PostToolUse' ? writtenBy(made) : {};
    const known = new Map([...listed(written, cwd), ...listed(item, project), ...listed(made, cwd)]);
    const files: Files = {
      stat: (path) => known.get(path) ?? 'missing',
      glob: (pattern) => matchPaths(pattern, known.keys()),
    };
    const call: Call = {
      id: `toolu_case_${index}`,
      tool,
      input,
      sessionId: '00000000-0000-4000-8000-000000000000',
      agentId: agent === undefined ? undefined : `a${String(agents.indexOf(agent)).padStart(16, '0')}`,
      agentType: agent,
      model: 'claude-opus-5-5',
      contextWindow: 1_000_000,
      timeMs: CASE_TIME_MS - (earlier[index]?.secondsBefore ?? earlier.length - index) * 1000,
      project,
      cwd,
      home,
      recordedCwd: made.cwd ?? item.cwd,
      branch: item.branch,
      // Earlier versions gave a hook only the files that its call names.
      present: item.version < 3 ? undefined : [...known.keys()],
      ...resolveCall(tool, input, cwd, home),
    };
    // An earlier call always has a result, because some hooks remember a call only after it ran.
    const text = made.output ?? (isTested && !event.startsWith('PostToolUse') ? undefined : usualOutput(call, files));
    if (text === undefined) return { call, files, output: undefined };
    const exitCode = made.exitCode ?? Number(isTested && event === 'PostToolUseFailure');
    const response =
      (isTested ? item.fields?.tool_response : undefined) ?? (item.version < 3 ? undefined : usualResponse(call));
    return { call, files, output: { ...outputOf(call, text, exitCode), response } };
  });
  return { earlier: staged.slice(0, earlier.length), tested: staged.slice(earlier.length) };
}

/** An event at the time and place of a call. */
export function occasionAt(call: Call, { event = 'SessionStart', prompt, source, fields }: Circumstances): Occasion {
  const { id, tool, input, path, command, ...place } = call;
  const given = { ...(prompt !== undefined && { prompt }), ...(source !== undefined && { source }), ...fields };
  const tool_input = path !== undefined && 'file_path' in input ? { ...input, file_path: path } : input;
  const usual = SESSION_EVENTS[event] ?? { tool_name: tool, tool_input };
  return { ...place, name: event, fields: { ...usual, ...given } };
}

/** The start of the session whose first call this is. */
export function sessionStart(call: Call): Occasion {
  return occasionAt({ ...call, agentId: undefined, agentType: undefined, cwd: call.project }, {});
}

/** The file that a Write leaves, which a linter then looks at. */
function writtenBy({ tool, input: { file_path: path, content: text } = {} }: Partial<CaseCall>): Partial<CaseCall> {
  return tool === 'Write' && typeof path === 'string' && typeof text === 'string'
    ? { files: { [path]: { text } } }
    : {};
}

function factsOf({ lines = 0, text, bytes, finalNewline, binary }: CaseFile, version: number): FileFacts {
  if (text !== undefined && version >= 3) return exactFacts(textSize(text), text);
  const size = bytes ?? standInSize(fileFacts({ minLines: lines })).bytes;
  const newlines = finalNewline === false ? Math.max(0, lines - 1) : lines;
  return { ...exactFacts({ lines, newlines, bytes: size }), binary: binary === true };
}
