import { asText, isWindowed } from '../base/fields.ts';
import { pushTo } from '../base/lists.ts';
import { exactFacts, type Files, fileFacts, UNKNOWN_FILE } from '../session/files.ts';
import { sizeInDenial } from '../session/marker.ts';
import { type RawOutput, rawOutput } from '../session/raw-output.ts';
import type { Session, Thread, ToolCall, ToolResult } from '../session/session.ts';
import type { CommandAnalysis } from '../shell/analysis.ts';
import { homeOf, resolvePath, resolveToolPath } from '../shell/paths.ts';
import { resolveCall } from '../shell/resolve-call.ts';
import { KnownFolders } from './known-folders.ts';
import { type EditPlaces, laterEditCoverage } from './later-edits.ts';
import { observeOutput, observeWrites } from './observe-command.ts';
import { observeChange, observeRead } from './observe-file-tools.ts';
import { type PrintedFiles, printedByCommand, printedByRead, withRecognised } from './printed-files.ts';
import { type Excerpt, mayHoldFiles, type NamedFile, pathsIn, recogniseFiles } from './recognise-files.ts';
import { Timeline } from './timeline.ts';

/** One call, with its paths resolved and its command understood. */
export interface CallContext {
  cwd: string;
  home: string;
  /** The file of a Read, Write or Edit. */
  path: string | undefined;
  command: CommandAnalysis | undefined;
  /** Bash only: the client's limits and the cleaners apply to no other tool. */
  output: RawOutput | undefined;
}

const UNFINISHED = /^Command running in background|Command timed out|Command was aborted|\[Request interrupted/;

/** What each file was at each call, going only by the transcript. */
export class Workspace {
  readonly #timeline = new Timeline();
  readonly #contexts: CallContext[] = [];
  readonly #edits = new Map<string, EditPlaces[]>();
  readonly #excerpts = new Map<string, Excerpt>();
  readonly #coverage = new Map<string, (call: number) => number>();
  #folders: KnownFolders | undefined;

  constructor(
    session: Session,
    private readonly windowLines: number,
  ) {
    const followedCwd = new Map<Thread, string>();
    const homes = new Map([...session.projects].map(([sessionId, project]) => [sessionId, homeOf(project)]));
    for (const call of session.calls) {
      const { thread } = call.request;
      const cwd = followedCwd.get(thread) ?? resolvePath('/', call.cwd);
      const context = contextOf(call, cwd, homes.get(thread.sessionId) ?? homeOf(cwd));
      this.#contexts.push(context);
      if (!call.result) continue;
      this.#observe(call, call.result, context);
      // A subagent's shell starts afresh for each command.
      if (
        call.cwdIsInitial &&
        context.command &&
        call.result.ran &&
        !call.result.isError &&
        thread.agentId === undefined
      ) {
        const reset = /Shell cwd was reset to (.+)$/.exec(call.result.text.slice(-400))?.[1];
        followedCwd.set(thread, reset ? resolvePath('/', reset) : context.command.cwdAfter);
      }
    }
  }

  context(call: ToolCall): CallContext {
    return this.#contexts[call.index] as CallContext;
  }

  /** The files that a call reads by name. */
  pathsRead(call: ToolCall): string[] {
    const { path, command } = this.context(call);
    if (!command) return call.tool === 'Read' && path !== undefined ? [path] : [];
    return command.reads
      .flatMap((read) => (read.shown ? read.operands : []))
      .flatMap((operand) =>
        operand.kind === 'file'
          ? [operand.path]
          : operand.kind === 'glob'
            ? this.#timeline.glob(operand.path, call.index)
            : [],
      );
  }

  /** The file that a denial names, or else all that the call reads. */
  pathsDenied(call: ToolCall, named: string | undefined): string[] {
    return named === undefined ? this.pathsRead(call) : [named];
  }

  filesAt(call: ToolCall): Files {
    return this.#files(call, call.index);
  }

  /** The files as a call left them. */
  filesAfter(call: ToolCall): Files {
    return this.#files(call, call.index + 1);
  }

  #files(call: ToolCall, moment: number): Files {
    return {
      stat: (path) => this.#timeline.at(path, moment) ?? (this.#mayExist(path, call) ? UNKNOWN_FILE : 'missing'),
      glob: (pattern) => this.#timeline.glob(pattern, moment),
      folders: () => this.#foldersAt(moment),
    };
  }

  printedBy(call: ToolCall): PrintedFiles | undefined {
    const { command, output } = this.context(call);
    if (call.tool === 'Read') return printedByRead(call.result, isWindowed(call.input));
    if (!command || !call.result?.ran) return undefined;
    const raw = output ?? rawOutput(call.result);
    const printed = command.reads.length > 0 ? printedByCommand(command, raw, this.filesAt(call)) : undefined;
    const text = asText(call.input.command) ?? '';
    if ((printed && !command.otherOutput) || !mayHoldFiles(text, raw)) return printed;
    return withRecognised(printed, recogniseFiles(raw, this.#namedIn(text, call, command)));
  }

  /** The known files that a command's text names, other than those that it writes. */
  #namedIn(text: string, call: ToolCall, command: CommandAnalysis): NamedFile[] {
    const { cwd, home } = this.context(call);
    const paths = new Set(
      [...pathsIn(text)].flatMap((word) =>
        [cwd, command.cwdAfter].map((folder) => resolveToolPath(folder, home, word)),
      ),
    );
    for (const operand of command.writes) if (operand.kind === 'file') paths.delete(operand.path);
    return [...paths].flatMap((path) => {
      const facts = this.#timeline.at(path, call.index);
      return facts && facts !== 'missing' && facts.seen ? { facts, excerpt: this.#excerpts.get(path) } : [];
    });
  }

  #foldersAt(moment: number): string[] {
    this.#folders ??= new KnownFolders([
      ...this.#timeline.firstSeen(),
      ...this.#contexts.map(({ cwd }, call): [string, number] => [`${cwd}/.`, call]),
    ]);
    return this.#folders.at(moment);
  }

  /** Lines of a file within a window of the places that the session edited after `call`. */
  linesEditedAfter(call: ToolCall, path: string): number {
    const coverage = this.#coverage.get(path) ?? laterEditCoverage(this.#edits.get(path) ?? [], this.windowLines);
    this.#coverage.set(path, coverage);
    return coverage(call.index);
  }

  isEditedAfter(call: ToolCall, path: string): boolean {
    return (this.#edits.get(path)?.at(-1)?.call ?? -1) > call.index;
  }

  /** A word that no reader takes as its file, such as the count in `head -n 5`, names no file. */
  #mayExist(path: string, call: ToolCall): boolean {
    const { command } = this.context(call);
    if (!command || command.problem) return true;
    return command.reads.some((read) =>
      read.operands.some((operand) => operand.kind !== 'dynamic' && operand.path === path),
    );
  }

  #observe(call: ToolCall, result: ToolResult, { path, command, output }: CallContext): void {
    const timeline = this.#timeline;
    if (result.hook === 'denied') this.#observeDenial(call, result.text);
    if (!result.ran) return;
    if (path !== undefined && result.view) observeRead(timeline, path, call.index, result.view);
    if (path !== undefined && result.view?.kind === 'text' && result.view.content)
      this.#excerpts.set(path, { startLine: result.view.startLine, text: result.view.content });
    if (path !== undefined && result.change) {
      observeChange(timeline, path, call.index, result.change);
      pushTo(this.#edits, path, { call: call.index, places: result.change.places });
    }
    if (!command) return;
    // PowerShell converts encodings and line ends, so its output does not measure a file.
    if (
      output &&
      command.reads.length + command.countsLinesIn.length > 0 &&
      result.hook === undefined &&
      call.input.run_in_background !== true
    ) {
      if (!UNFINISHED.test(result.text.slice(0, 200)))
        observeOutput(timeline, call.index, command, output, result.isError);
    }
    observeWrites(timeline, call.index, command);
  }

  #observeDenial(call: ToolCall, message: string): void {
    const { lines, newlines, bytes } = sizeInDenial(message) ?? {};
    const { path: own, command } = this.context(call);
    const operands = command?.reads.flatMap((read) => read.operands) ?? [];
    const paths = operands.flatMap((operand) => (operand.kind === 'file' ? [operand.path] : []));
    const path = own ?? (operands.length === 1 ? paths[0] : paths.find((named) => message.includes(`${named} has`)));
    if (path === undefined) return;
    if (lines !== undefined && bytes !== undefined) {
      this.#timeline.observe(path, call.index, {
        ...exactFacts({ lines, newlines: lines, bytes }),
        minNewlines: Math.max(0, lines - 1),
      });
    } else if (newlines !== undefined) {
      this.#timeline.observe(path, call.index, fileFacts({ seen: true, minNewlines: newlines, maxNewlines: newlines }));
    }
  }
}

function contextOf({ tool, input, result }: ToolCall, cwd: string, home: string): CallContext {
  const { path, command } = resolveCall(tool, input, cwd, home);
  return {
    cwd,
    home,
    path,
    command,
    output: tool === 'Bash' && result?.ran ? rawOutput(result) : undefined,
  };
}
