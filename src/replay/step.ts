import type { Call, Output } from '../policy/policy.ts';
import type { Files } from '../session/files.ts';
import type { Session, ToolCall } from '../session/session.ts';
import { resolvePath } from '../shell/paths.ts';
import type { PrintedFiles } from '../workspace/printed-files.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A recorded call, made ready once for all policies. */
export interface Step {
  recorded: ToolCall;
  call: Call;
  files: Files;
  /** Absent when the call never ran. */
  output: Output | undefined;
  printed: PrintedFiles | undefined;
}

export function prepareSteps(session: Session, workspace: Workspace): Step[] {
  const projects = new Map([...session.projects].map(([sessionId, project]) => [sessionId, resolvePath('/', project)]));
  return session.calls.map((recorded) => {
    const { id, tool, input, request, result } = recorded;
    const { sessionId, agentId, agentType } = request.thread;
    const { cwd, home, path, command, output: raw } = workspace.context(recorded);
    const printed = result?.ran ? workspace.printedBy(recorded) : undefined;
    const project = recorded.cwd === '' ? cwd : (projects.get(sessionId) ?? cwd);
    const timeMs = recorded.timeMs ?? 0;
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
        timeMs,
        project,
        cwd,
        home,
        path,
        command,
      },
      files: workspace.filesAt(recorded),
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
}
