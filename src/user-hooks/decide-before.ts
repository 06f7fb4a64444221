import { isDeepStrictEqual } from 'node:util';
import { asLooseCount, type Fields } from '../base/fields.ts';
import type { Call, Decision } from '../policy-contract/policy.ts';
import { addedContext } from './added-context.ts';
import type { Problem } from './health.ts';
import { rejected } from './misread.ts';
import { type Answer, ownWords } from './read-answer.ts';

const REQUIRED_FIELDS = new Map([
  ['Bash', ['command']],
  ['Read', ['file_path']],
  ['Write', ['file_path', 'content']],
  ['Edit', ['file_path', 'old_string', 'new_string']],
  ['Grep', ['pattern']],
  ['Glob', ['pattern']],
  ['PowerShell', ['command']],
  ['NotebookEdit', ['notebook_path', 'new_source']],
  ['WebFetch', ['url', 'prompt']],
  ['WebSearch', ['query']],
  ['Agent', ['description', 'prompt']],
  ['Task', ['description', 'prompt']],
]);

function missingField(tool: string, updated: Fields | undefined): string | undefined {
  return updated && REQUIRED_FIELDS.get(tool)?.find((field) => typeof updated[field] !== 'string');
}

/** What is wrong with a hook's new input, if the tool would not take it. */
export function misfitInput({ tool }: Call, { updatedInput, permission }: Answer): Problem | undefined {
  const missing = permission !== 'deny' && missingField(tool, updatedInput);
  if (!missing) return undefined;
  const advice = `"updatedInput" replaces the whole input, and has no "${missing}", so the call fails. Copy the rest of "tool_input" into it.`;
  return rejected(JSON.stringify({ updatedInput }), advice);
}

/** Joins the answers to a PreToolUse event, given in the order the hooks finished. The last of equals wins. */
export function decideBefore(call: Call, input: () => Fields, answers: Answer[]): Decision {
  const { tool } = call;
  const context = addedContext(call, answers, `PreToolUse:${tool}`).join('\n') || undefined;
  const last = (permission: Answer['permission']): Answer | undefined =>
    answers.findLast((answer) => answer.permission === permission);
  const [denial, question, approval] = [last('deny'), last('ask'), last('allow')];
  const updated = answers.findLast((answer) => answer.updatedInput)?.updatedInput;
  if (denial)
    return {
      decision: 'deny',
      reason: 'hook-denied',
      message: denial.reason ?? 'Blocked by hook',
      why: ownWords(denial),
      context,
    };
  if (last('defer')) return { decision: 'undetermined', reason: 'hook-deferred', context };
  // Nobody is there to ask, as under `claude -p`.
  if (question)
    return {
      decision: 'deny',
      reason: 'hook-asked',
      message: question.reason ?? 'Blocked by hook',
      bare: true,
      why: question.reason,
      updatedInput: updated,
      context,
    };

  const missing = missingField(tool, updated);
  if (missing) {
    const message = `A PreToolUse hook returned an updatedInput for ${tool} that does not fit its schema: the required parameter \`${missing}\` is missing`;
    return { decision: 'deny', reason: 'invalid-rewrite', message, bare: true, updatedInput: updated, context };
  }
  if (answers.some((answer) => answer.confined)) return { decision: 'undetermined', reason: 'hook-confined', context };
  const rewrite = updated && classifyRewrite(tool, input(), updated);
  const problem = answers.find((answer) => answer.problem)?.problem?.problem;
  const stopped = answers.some((answer) => answer.stops) ? 'hook-stopped-session' : undefined;
  const rewritten = rewrite && (rewrite === 'unpriced' ? 'rewritten-not-priced' : 'read-narrowed');
  const failed =
    problem && { crash: 'hook-crashed', timeout: 'hook-timed-out', rejected: 'hook-output-rejected' }[problem];
  const reason = stopped ?? rewritten ?? failed ?? 'hook-allowed';
  return {
    decision: 'allow',
    reason,
    rewrite,
    rewritten: rewrite === 'unpriced' ? updated : undefined,
    updatedInput: updated,
    ...(approval && { approved: true, why: approval.reason }),
    context,
  };
}

function classifyRewrite(tool: string, input: Fields, updated: Fields): Decision['rewrite'] {
  if (isDeepStrictEqual({ ...input, description: '' }, { ...updated, description: '' })) return undefined;
  const noWindow = { offset: 0, limit: 0 };
  if (tool !== 'Read' || !isDeepStrictEqual({ ...input, ...noWindow }, { ...updated, ...noWindow })) return 'unpriced';
  const windowOf = (fields: Fields): { offset: number; limit: number } => ({
    offset: Math.max(1, asLooseCount(fields.offset) ?? 1),
    limit: asLooseCount(fields.limit) || Infinity,
  });
  const [asked, given] = [windowOf(input), windowOf(updated)];
  return given.offset >= asked.offset && given.offset + given.limit <= asked.offset + asked.limit ? given : 'unpriced';
}
