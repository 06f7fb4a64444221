import type { Call, Occasion, Output } from '../../policy-contract/policy.ts';
import type { Files } from '../../session/files.ts';
import { contextWindowOf } from '../../session/model.ts';
import type { Session, SessionEvent, ToolCall } from '../../session/session.ts';
import { promptTokens } from '../../session/usage.ts';
import { homeOf, resolvePath } from '../../shell/paths.ts';
import type { PrintedFiles } from '../../workspace/printed-files.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** A recorded call, made ready once for all policies. */
export interface Step {
  recorded: ToolCall;
  call: Call;
  files: Files;
  filesAfter: Files;
  /** Absent when the call never ran. */
  output: Output | undefined;
  printed: PrintedFiles | undefined;
}

export interface EventStep {
  event: SessionEvent;
  occasion: Occasion;
}

export function prepareSteps(session: Session, workspace: Workspace): { steps: Step[]; events: EventStep[] } {
  const projects = new Map([...session.projects].map(([sessionId, project]) => [sessionId, resolvePath('/', project)]));
  const largest = session.requests.reduce((most, { prompt }) => Math.max(most, promptTokens(prompt)), 0);
  const pathOf = (file: string): string => session.paths?.get(file) ?? file;

  const steps = session.calls.map((recorded): Step => {
    const { id, tool, input, request, result, source } = recorded;
    const { sessionId, agentId, agentType } = request.thread;
    const { cwd, home, path, command, output: raw } = workspace.context(recorded);
    const printed = result?.ran ? workspace.printedBy(recorded) : undefined;
    return {
      recorded,
      call: {
        id,
        tool,
        input,
        sessionId,
        agentId,
        agentType,
        model: request.model,
        contextWindow: contextWindowOf(request.model, largest),
        timeMs: recorded.timeMs ?? 0,
        project: recorded.cwd === '' ? cwd : (projects.get(sessionId) ?? cwd),
        cwd,
        home,
        recordedCwd: recorded.cwd,
        branch: request.branch,
        path,
        command,
        origin: { path: pathOf(source.file), line: source.line, resultLine: result?.source?.line },
      },
      files: workspace.filesAt(recorded),
      filesAfter: workspace.filesAfter(recorded),
      printed,
      output: result?.ran
        ? {
            text: result.text,
            bytes: result.bytes,
            lines: result.lines,
            isError: result.isError,
            previewed: result.shortened?.savedPath !== undefined,
            raw,
            printed,
            response: result.response,
          }
        : undefined,
    };
  });

  const events = (session.events ?? []).map((event): EventStep => {
    const { name, fields, thread, source, next, position } = event;
    const model = (next ?? session.requests[position - 1])?.model;
    const cwd = resolvePath('/', event.cwd);
    const project = event.cwd === '' ? cwd : (projects.get(thread.sessionId) ?? cwd);
    const place = {
      project,
      cwd,
      recordedCwd: event.cwd,
      branch: event.branch,
      home: homeOf(project),
      origin: { path: pathOf(source.file), line: source.line },
    };
    const contextWindow = contextWindowOf(model ?? '', largest);
    return { event, occasion: { name, fields, ...thread, model, contextWindow, timeMs: event.timeMs ?? 0, ...place } };
  });
  return { steps, events };
}
