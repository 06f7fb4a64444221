import type { Fields } from '../base/fields.ts';
import type { Files, Printed } from '../session/files.ts';
import type { RawOutput } from '../session/raw-output.ts';
import type { CommandAnalysis } from '../shell/analysis.ts';

export type Awaitable<T> = T | Promise<T>;

/** A tool call as a policy sees it, whether it is recorded or about to run. */
export interface Call {
  id: string;
  tool: string;
  input: Fields;
  sessionId: string;
  agentId: string | undefined;
  agentType: string | undefined;
  model: string | undefined;
  contextWindow: number;
  /** 0 when the log has no dates. */
  timeMs: number;
  project: string;
  cwd: string;
  home: string;
  path: string | undefined;
  command: CommandAnalysis | undefined;
  /** `cwd` as it was recorded, which tells a session on Windows. */
  recordedCwd?: string;
  /** The git branch that the project was on. */
  branch?: string;
  /** Files that a hook finds beside those that the call names. */
  present?: string[];
  /** In replay: the transcript that recorded it, and the lines of the call and of its result. */
  origin?: { path: string; line: number; resultLine?: number };
}

/** A session event as a policy sees it. */
export type Occasion = { name: string; fields: Fields } & Omit<Call, 'id' | 'tool' | 'input' | 'path' | 'command'>;

export interface Decision {
  decision: 'allow' | 'deny' | 'undetermined';
  reason: string;
  /** What the model is told of a denial, after the client's prefix unless `bare`. */
  message?: string;
  bare?: boolean;
  /** Why, for the user, where `message` does not say it plainly. */
  why?: string;
  /** The file that a denial is about. */
  path?: string;
  /** Text that reaches the model beside the result. */
  context?: string;
  /** The hook changed the input: to this window of the same Read, or in a way that cannot be priced. */
  rewrite?: { offset: number; limit: number } | 'unpriced';
  /** The input after a rewrite that cannot be priced. It is compared, and never run. */
  rewritten?: unknown;
  /** The input that a hook gave back, whatever it changed. */
  updatedInput?: Fields;
  /** A hook said "allow", which skips the client's question. */
  approved?: boolean;
}

/** A call's result as it reaches a policy. */
export interface Output {
  /** What the model saw, and its size. */
  text: string;
  bytes: number;
  lines: number;
  isError: boolean;
  /** The client showed a preview and saved the rest to a file. */
  previewed: boolean;
  /** Bash only. */
  raw: RawOutput | undefined;
  printed: Printed | undefined;
  response: unknown;
}

export interface Summary {
  model: string;
  input: string;
  inputBytes: number;
  assumedTokens: number;
  startsClient: boolean;
}

export interface NewText {
  kind: 'text';
  reason: string;
  text: string;
  /** More than `text` holds when it was scaled up from part of the output, which makes it `estimated`. */
  bytes: number;
  estimated: boolean;
  lossy: boolean;
  previewed: boolean;
  /** A model would write the rest. Offline, only its length is assumed. */
  summary?: Summary;
}

export type Replacement = NewText | { kind: 'vanished'; reason: string };

/** A command's new raw output. The client's own limits have not been applied to it yet. */
export type Wrapped = Omit<NewText, 'kind' | 'previewed'>;

export interface Afterwards {
  replacement?: Replacement;
  /** Text that reaches the model beside the result. */
  context?: string;
  /** The reason of a block after the call. The output stays, and `context` holds what the model is told. */
  blocked?: string;
}

export interface EventAnswer {
  /** Text that joins the context of the next request. */
  context?: string;
  /** The reason for which it would have stopped the prompt, the compaction or the end of the turn. */
  blocked?: string;
  /** It granted the permission that was requested. */
  approved?: boolean;
}

/** The size from which a read-blocking policy means to stop a read. */
export interface Thresholds {
  minLines: number;
  minBytes: number;
  maxBytes: number;
  /** So many bytes are too many, in however few lines. */
  anyBytes?: number;
}

/** What a policy needs from where it runs: replay, or the live plugin. */
export interface Host {
  /** Adds an event to the history under `key`, and returns the state that `step` folds that history into. */
  advance<State>(key: string, timeMs: number, step: (state: State | undefined, timeMs: number) => State): State;
  /** Where the whole of a shortened output is kept. */
  keptPath(call: Call): string;
  /** Writes a summary, or gives undefined on failure. Absent offline. */
  summarise?(text: string, model: string, maxTokens: number): Promise<string | undefined>;
}

/** How a `why` starts when it names a rule of `permissions.deny`. */
export const DENY_RULE = 'The deny rule';

export interface ProgramHealth {
  runs: number;
  /** Crashes and timeouts. */
  failures: number;
  notStarted: number;
  /** Answers that would not have the effect that they were meant to have. */
  misread: number;
  /** Runs whose answer is in doubt, because the sandbox refused them something. */
  confined: number;
}

export interface HealthExample {
  problem: 'crash' | 'timeout' | 'rejected';
  toolUseId: string;
  output: string;
  /** What is wrong, and how to mend it. It quotes nothing of the user's. */
  advice?: string;
  meantAllow?: boolean;
}

/** Something that the sandbox kept a hook or a filter from doing. */
export interface Refusal {
  command: string;
  wanted: 'network' | 'write';
  output: string;
}

export interface HookHealth {
  runs: number;
  /** Calls on which any hook ran, and the time they waited. */
  calls: number;
  totalMs: number;
  crashes: number;
  timeouts: number;
  /** Output that Claude Code would reject or ignore. */
  rejected: number;
  /** Those of them that plainly meant "allow", and so have the effect that was meant. */
  meantAllow?: number;
  /** Answers of `continue: false`, which end a real session. */
  stops: number;
  /** Crashes in which the hook's program or script was not found, or could not be run. */
  notStarted?: number;
  /** Calls that a hook was not asked about, because it had kept timing out. */
  skipped?: number;
  /** Each hook and filter by itself, in the order of their declaration, so that a working one cannot hide a broken one. */
  programs?: ProgramHealth[];
  /** What a hook had in the session and could not be given in replay, as sentences for the report. */
  notGiven?: string[];
  /** The first of each kind, for each program. */
  refusals?: Refusal[];
  examples: HealthExample[];
}

/** A policy at work on one session. Phases run in this order, which is the client's. */
export interface PolicyRun {
  event?(occasion: Occasion, files?: Files): Awaitable<EventAnswer | undefined>;
  /** The share of such calls for which the model would have asked for less in the first place. */
  steer?(call: Call, output: Output): number;
  /** A PreToolUse hook. `files` are as they were before the call. */
  before?(call: Call, files: Files): Awaitable<Decision>;
  /** A wrapper around a Bash command, which sees its raw output before the client's limits do. */
  wrap?(call: Call, raw: RawOutput): Awaitable<Wrapped | undefined>;
  /** A PostToolUse hook. `files` are as the call left them. */
  after?(call: Call, output: Output, files: Files): Awaitable<Afterwards | undefined>;
  end?(): HookHealth | undefined;
}

/** What replay must know of a policy beside its answers. */
export interface Traits {
  /** It only restates its own assumptions, so it gets no verdict. */
  reference?: boolean;
  /** Set for a policy that blocks reads. Its leaks are judged by these. */
  thresholds?: Thresholds;
  /** The window in which a model would page, where that is not `thresholds.minLines`. */
  pageLines?: number;
  /** Standing text that rides on every request. */
  overheadTokens?: number;
  /** The client's `bashOutputMaxChars`. */
  outputLimit?: number;
  /** The model of the worker that its denials offer. */
  worker?: string;
  /** Its wrapper stands for what its hook rewrites commands to, so it sees only those. */
  wrapsRewrites?: boolean;
  /** Its parts that could change the bill and cannot be replayed, such as "a hook of type prompt". */
  untried?: string[];
  /** It has a script that was named by itself, and so meets every tool but only one event. */
  loneScript?: boolean;
  /** For a policy that runs commands: what it would run one for, and their code as far as it can be read. */
  interests?: { call(call: Call): boolean; event(name: string): boolean; code(): string }[];
}

export interface Policy extends Traits {
  start(host: Host): PolicyRun;
}

export function allow(reason: string): Decision {
  return { decision: 'allow', reason };
}

export const NOT_MATCHED: Decision = allow('not-matched');
export const SIZE_UNKNOWN: Decision = { decision: 'undetermined', reason: 'size-unknown' };
export const NOT_ANALYSED: Decision = { decision: 'undetermined', reason: 'command-not-analysed' };

export function exceeds(thresholds: Thresholds, lines: number, bytes: number, whole: boolean): boolean {
  const { minLines, minBytes, maxBytes, anyBytes = Infinity } = thresholds;
  return (lines > minLines && bytes > minBytes) || (whole && bytes > maxBytes) || bytes > anyBytes;
}

export function byLinesAlone(minLines: number): Thresholds {
  return { minLines, minBytes: 0, maxBytes: Infinity };
}

/** A plugin's own workers have to read what it keeps from the main model. */
export function isWorker(agentType: string | undefined): boolean {
  return agentType !== undefined && (agentType.endsWith('bulk-reader') || agentType.endsWith('code-writer'));
}
