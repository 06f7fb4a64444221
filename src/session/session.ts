import type { Usage } from './usage.ts';

export interface Source {
  file: string;
  line: number;
  /** Where the line starts, in a file that is neither gzipped nor pretty-printed. */
  offset?: number;
  /** Which row it is, in a JSON array of rows. */
  item?: number;
}

export function formatSource(source: Source): string {
  return `${source.file}:${source.line}`;
}

/** One conversation with its own context: the main one, or a subagent's. */
export interface Thread {
  sessionId: string;
  /** Absent on the main thread. */
  agentId: string | undefined;
  agentType: string | undefined;
  /** The model that the call which started it named, as written there. */
  modelAsked?: string;
  /** It began with its parent's conversation, and runs on its parent's model. */
  fork?: true;
}

/** The agent type given to the thread in which some clients log a compaction call. */
export const COMPACTION_AGENT = 'compaction';

/** Bytes of text, other than tool results, that joined the context since the previous response. */
export interface AddedText {
  promptBytes: number;
  contextBytes: number;
  summaryBytes: number;
  /** The share of `contextBytes` whose origin the transcript records. */
  parts?: PromptPart[];
}

/** A named piece of the standing prompt or of injected context. */
export interface PromptPart {
  kind: 'system' | 'tool' | 'mcp-server' | 'claude-md' | 'skills' | 'agents' | 'hook';
  /** The tool, the server, the file's path or the hook's event. Empty for the other kinds. */
  name: string;
  bytes: number;
}

/** The compaction that came just before a request. */
export interface Compaction {
  trigger: 'auto' | 'manual' | undefined;
  /** Some row or total holds the usage of the call that wrote the summary. */
  billed: boolean;
  /** The context's size before it, as the client estimated. */
  preTokens?: number;
  /** The client made it by itself during a break. No window caused it. */
  idle?: boolean;
  durationMs?: number;
}

/** A moment at which Claude Code runs hooks that belong to no tool call. */
export interface SessionEvent {
  name: 'SessionStart' | 'UserPromptSubmit' | 'PreCompact' | 'PostCompact' | 'Stop' | 'SubagentStop' | 'SessionEnd';
  thread: Thread;
  source: Source;
  timeMs: number | undefined;
  cwd: string;
  branch: string | undefined;
  /** It came before the request with this index, and after all earlier ones. `requests.length` when none follows. */
  position: number;
  /** The request whose prompt would hold any text that a hook added. */
  next: Request | undefined;
  /** The event's own fields, as a hook gets them: `source`, `prompt`, `trigger` and so on. */
  fields: Record<string, unknown>;
}

/** A row of a session, to be read again when its text is needed. */
export interface Place {
  sessionId: string;
  source: Source;
  timeMs: number | undefined;
}

export interface Quote extends Place {
  text: string;
}

/** Something that the user typed. Its copies in forked sessions have the same `id`. */
export interface Prompt extends Place {
  id: string;
}

export interface LimitMessage extends Quote {
  /** When the limit resets, if it is that of a five-hour window. */
  blockEndMs: number | undefined;
}

export interface PullRequest extends Place {
  number: number;
  repository: string;
}

export interface ModelUsage {
  model: string;
  usage: Usage;
}

/** What decides a request's rates, beside its size. */
export interface Tariff {
  model: string;
  fast: boolean;
  /** It was tied to a region, which costs more: US-only inference, or a regional Bedrock endpoint. */
  usRegion: boolean;
  timeMs: number | undefined;
}

export interface Request extends Tariff {
  /** The message id, with a stamp added where several responses have that id. */
  id: string;
  /** Position in `Session.requests`. A request always comes after its `previous`. */
  index: number;
  thread: Thread;
  source: Source;
  /** The response this request continues from. Its text is in the prompt unless `compacted`. */
  previous: Request | undefined;
  /** It is a fork's first, so the results of `previous` are not in its prompt. */
  forked: boolean;
  /** For a subagent's, the prompt that set off the call which started it. A stream log has none. */
  setOffBy: Prompt | undefined;
  /** When it was sent, which is when it used the cache. `timeMs` is when its answer began to be logged. */
  startMs: number | undefined;
  /** When a recap read the context between `previous` and it. */
  recapMs: number | undefined;
  compacted: boolean;
  compaction?: Compaction;
  /** A compaction after this response that no later request follows. */
  finalCompaction?: Compaction;
  /** What the client asked for by itself after this response. No row holds the usage of those. */
  sideRequests?: ('title' | 'recap')[];
  toolsChanged: boolean;
  /** Why the cache missed, where the row itself says. */
  missReason?: 'model' | 'system' | 'tools' | 'messages';
  /** Earlier calls whose results the client cleared from the context just before this request. */
  clearedCalls?: ToolCall[];
  /** The system text and tool definitions that were sent, where recorded. Requests share one list until it changes. */
  standing?: PromptPart[];
  branch?: string;
  clientVersion?: string;
  /** The first session of the client process that sent it. Only a client at a terminal records that. */
  firstSessionId?: string;
  skill?: string;
  effort?: string;
  added: AddedText;
  usage: Usage;
  /** The prompt as first sent. It differs from `usage` when the server ran several iterations. */
  prompt: Usage;
  /** Iterations billed on top, such as an advisor's. */
  extras: ModelUsage[];
  /** Attempts declined before any output. Only some kinds are billed, and the row does not say which these were. */
  declined?: ModelUsage[];
  /** The output count is the one streamed before the answer was written. */
  placeholderOutput: boolean;
  /** No row gave usable token counts, so some were read as 0. */
  damagedUsage: boolean;
  /** Bytes of text and tool input in the response. Thinking is left out. */
  outputBytes: number;
  thought: boolean;
  /** How much of the output was thinking, in the few rows that say. */
  thinkingTokens?: number;
  calls: ToolCall[];
}

export interface ToolCall {
  /** As recorded. Some back ends use the same ids again in each turn. */
  id: string;
  /** Position in `Session.calls`. */
  index: number;
  tool: string;
  input: Record<string, unknown>;
  request: Request;
  cwd: string;
  /** The log gave only the run's first folder, so `cd` has to be followed. */
  cwdIsInitial: boolean;
  timeMs: number | undefined;
  source: Source;
  result: ToolResult | undefined;
}

/** The tool that starts a subagent, under its name and its earlier one. */
export const AGENT_TOOLS: readonly string[] = ['Agent', 'Task'];

export const WRITING_TOOLS: ReadonlySet<string> = new Set(['Write', 'Edit', 'MultiEdit', 'NotebookEdit']);

export interface ToolResult {
  /** What the model saw. Empty for a successful call other than Bash, unless the session was read with its text. */
  text: string;
  bytes: number;
  lines: number;
  /** Images, documents and tool references, whose tokens do not follow from bytes. */
  attachments: number;
  isError: boolean;
  /** False when a hook, the user or the client stopped the call. */
  ran: boolean;
  /** What a hook that was installed at the time did to the call. */
  hook: 'denied' | 'changed' | undefined;
  view: FileView | undefined;
  shortened: Shortened | undefined;
  change: FileChange | undefined;
  /** The tool's own structured answer, kept only with the session's text. */
  response: unknown;
  source?: Source;
  launch?: Launch;
}

/** A subagent, as the call that started it saw it. */
export interface Launch {
  agentId: string | undefined;
  model: string | undefined;
  lastPromptTokens: number | undefined;
  /** Its own requests were read. */
  logged: boolean;
}

/** What a Read showed of its file. */
export type FileView =
  { kind: 'missing' | 'binary' | 'unchanged' } | { kind: 'too-large'; minBytes: number; maxBytes: number } | TextView;

export interface TextView {
  kind: 'text';
  startLine: number;
  /** Lines and bytes printed, without number prefixes or the empty line after a final newline. */
  lines: number;
  bytes: number;
  /** Newlines in the whole file, when the result shows it. */
  fileNewlines: number | undefined;
  /** Set when the view reaches the end of the file. */
  endsWithNewline: boolean | undefined;
  content: string;
}

/** Output that the client cut, or replaced with a preview. */
export interface Shortened {
  rawBytes: number;
  /** As much of the raw output as the transcript, or the file saved beside it, still holds. */
  recorded: string;
  complete: boolean;
  /** Where a preview told the model to look. */
  savedPath: string | undefined;
}

export interface TextSize {
  bytes: number;
  newlines: number;
  /** Counts a last line that has no newline. */
  lines: number;
}

/** What a Write or an Edit did to its file. */
export interface FileChange {
  before: TextSize | 'missing' | undefined;
  after: TextSize | undefined;
  /** Known for an Edit that replaced each text once. */
  growth: { bytes: number; newlines: number } | undefined;
  /** The line of each place edited; undefined where it was not recorded. */
  places: (number | undefined)[];
  beforeText: string | undefined;
  afterText: string | undefined;
}

/** One start of the client that left its own total. */
export interface Run {
  sessionId: string;
  source: Source;
  timeMs: number | undefined;
  requests: Request[];
  /** Usage in the client's total that no row shows. */
  unlogged: (ModelUsage & Partial<Pick<Tariff, 'fast' | 'usRegion'>>)[];
  /** The client's own figure for this run alone; undefined when it does not match `requests`. */
  reportedUsd: number | undefined;
  /** A result file with dollars and no token counts. */
  dollarsOnly: boolean;
  compacted: boolean;
  failed: boolean;
  /** When its total began to accumulate, if it may include a run that was not read. */
  inheritsSinceMs: number | undefined;
}

/** Input that could not be read, and may have held requests. */
export interface Skipped {
  cause: 'skipped-line' | 'skipped-file';
  sessionId: string | undefined;
  count: number;
}

/** Transcripts that share requests, as one tree. Usually that is one session with its subagents. */
export interface Session {
  requests: Request[];
  calls: ToolCall[];
  runs: Run[];
  /** The project folder of each session id. */
  projects: Map<string, string>;
  /** Session ids whose last response was an API error. */
  endedInError: Set<string>;
  /** Session ids that stopped before the model had answered. */
  cutOff: Set<string>;
  /** When each session id that `/clear` opened began. */
  clearedMs: Map<string, number | undefined>;
  /** Session ids that ran with the shunt that hookreplay exports. */
  withShunt: Set<string>;
  /** Each session id's title, or else its first prompt. */
  titles?: Map<string, Quote>;
  /** Messages saying that a usage limit was reached. */
  limitMessages?: LimitMessage[];
  /** In order of time. The client repeats them. */
  pullRequests?: PullRequest[];
  /** In order. Read only with the session's text. */
  events?: SessionEvent[];
  /** Where each file that a `Source` names really is. */
  paths?: Map<string, string>;
  skipped?: Skipped[];
}

/** An image or a document weighs about as much as this many bytes of text. */
export const ATTACHMENT_BYTES = 4000;
