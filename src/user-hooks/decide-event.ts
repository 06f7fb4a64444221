import { asText, type Fields } from '../base/fields.ts';
import type { Call, EventAnswer, Occasion } from '../policy-contract/policy.ts';
import { addedContext, previewIfLong, reminder } from './added-context.ts';
import { TOOL_EVENTS } from './hook-source.ts';
import { type Answer, ownWords } from './read-answer.ts';

interface EventRules {
  /** The field that a matcher is tried on. Without one, matchers are ignored. */
  cause?: string;
  /** What reaches the model: any output, or only `additionalContext`. */
  sends?: 'output' | 'context';
  blocks?: boolean;
  /** The row that marks the event is in the transcript by the time that hooks run. */
  afterRow?: boolean;
}

const EVENT_RULES: Record<string, EventRules> = {
  SessionStart: { cause: 'source', sends: 'output' },
  UserPromptSubmit: { sends: 'output', blocks: true },
  PreCompact: { cause: 'trigger', blocks: true },
  PostCompact: { cause: 'trigger', afterRow: true },
  Stop: { sends: 'context', blocks: true, afterRow: true },
  SubagentStop: { cause: 'agent_type', sends: 'context', blocks: true, afterRow: true },
  SessionEnd: { cause: 'reason', afterRow: true },
  Notification: { cause: 'notification_type' },
  SubagentStart: { cause: 'agent_type', sends: 'context' },
  PermissionRequest: { cause: 'tool_name', blocks: true },
};

function rulesOf(name: string): EventRules {
  return EVENT_RULES[name] ?? { blocks: true };
}

/** Whether a hook on this event can change what the model is sent. */
export function reachesModel(name: string): boolean {
  const { sends, blocks } = EVENT_RULES[name] ?? {};
  return Boolean(sends ?? blocks) || TOOL_EVENTS.some((event) => event === name);
}

export function takesPlainOutput(name: string): boolean {
  return rulesOf(name).sends === 'output';
}

export function causeOf({ name, fields, agentType }: Occasion): string | undefined {
  const { cause } = rulesOf(name);
  return cause && (asText(fields[cause]) ?? agentType ?? '');
}

/** Whether a SessionStart keeps the conversation that there was. */
export function goesOn({ source }: Fields): boolean {
  return source === 'resume' || source === 'fork';
}

export function endsTurn({ name }: Occasion): boolean {
  return name === 'Stop' || name === 'SubagentStop';
}

/** An event is staged like a call that names nothing. */
export function asCall(occasion: Occasion): Call {
  const { origin, name } = occasion;
  const line = (origin?.line ?? 0) - (rulesOf(name).afterRow ? 0 : 1);
  return {
    ...occasion,
    id: name,
    tool: '',
    input: {},
    path: undefined,
    command: undefined,
    origin: origin && { ...origin, line },
  };
}

/** An event's own fields, with usual values for those that a transcript does not hold. */
export function eventFields(occasion: Occasion): Fields {
  const { name, fields, model, contextWindow } = occasion;
  if (name === 'SessionStart' && fields.source === 'compact') return { model, ...fields };
  if (!endsTurn(occasion)) return fields;
  const usual = { effort: { level: 'medium' }, stop_hook_active: false, background_tasks: [], session_crons: [] };
  return { ...usual, model, context_window: { context_window_size: contextWindow }, ...fields };
}

/** `standing` holds what SessionStart hooks have put in this context so far. The client does not add it twice. */
export function decideEvent(occasion: Occasion, answers: Answer[], standing: Set<string>): EventAnswer {
  const { name, fields } = occasion;
  const { sends, blocks } = rulesOf(name);
  const call = asCall(occasion);
  const block = blocks ? answers.findLast(({ permission }) => permission === 'deny') : undefined;
  const blocked = block && ownWords(block);
  if (name === 'PermissionRequest')
    return { blocked, approved: !block && answers.some(({ permission }) => permission === 'allow') };
  if (!sends || (blocked !== undefined && !endsTurn(occasion))) return { blocked };

  if (name === 'SessionStart' && !goesOn(fields)) standing.clear();
  const isNew = ({ context, plain }: Answer): boolean =>
    name !== 'SessionStart' || !standing.has(context ?? plain ?? '');
  const fresh = answers.filter(isNew);
  if (name === 'SessionStart') for (const { context, plain } of fresh) standing.add(context ?? plain ?? '');
  const hookName = name === 'SessionStart' ? `${name}:${fields.source}` : name;
  const printed = fresh.flatMap(({ plain }) =>
    plain && takesPlainOutput(name) ? [reminder(`${hookName} hook success: ${previewIfLong(call, name, plain)}`)] : [],
  );
  const feedback = block ? [`${name} hook feedback:\n${block.reason ?? blocked}`] : [];
  return { blocked, context: [...printed, ...addedContext(call, fresh, name), ...feedback].join('\n') || undefined };
}
