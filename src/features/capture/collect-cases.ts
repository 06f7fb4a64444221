import { sum } from '../../base/lists.ts';
import type { Case, CaseCall, CaseFile } from '../../cases/case.ts';
import type { HookHealth, Thresholds } from '../../policy-contract/policy.ts';
import type { Outcome } from '../../record/calls/judge-calls.ts';
import type { Step } from '../../record/calls/step.ts';
import type { Collector } from '../../record/replay-session.ts';
import type { FileFacts } from '../../session/files.ts';
import { namedFiles } from '../../user-hooks/named-files.ts';
import { standInSize } from '../../user-hooks/stand-in.ts';
import { PastCalls } from './past-calls.ts';

/** A recorded call that may become a case. It still holds names, contents and secrets. */
export interface Candidate {
  case: Case;
  /** Calls before it that a hook with a memory may need. */
  earlier: CaseCall[];
}

export interface Candidates {
  candidates: Candidate[];
  userNames: string[];
  /** Calls that are no candidates, because the hook gave no answer. */
  crashed: number;
  undetermined: number;
  health: HookHealth | undefined;
}

const NEAR_SHARE = 0.7;
const NO_ANSWER = /^hook-(crashed|timed-out)$/;

/** The leaks, denials and near misses of the plan's first policy. */
export const casesCollector: Collector<Candidates> = {
  name: 'cases',
  collect({ policies: [run], steps, billedSteps }) {
    const found: Candidates = { candidates: [], userNames: [], crashed: 0, undetermined: 0, health: run?.health };
    const billed = new Set(billedSteps);
    const past = new PastCalls();
    for (const step of steps) {
      const { call } = step;
      const outcome = run?.outcomes[step.recorded.index] as Outcome;
      const { decision, reason } = outcome.decision;
      const earlier = decision === 'deny' ? past.before(step) : [];
      past.add(step);
      if (!billed.has(step)) continue;
      const kind = call.command?.problem ? undefined : kindOf(step, outcome, run?.policy.thresholds);
      if (NO_ANSWER.test(reason)) found.crashed++;
      else if (decision === 'undetermined') found.undetermined++;
      else if (kind) {
        const ideal = kind === 'leak' ? 'deny' : kind === 'needless-denial' ? 'allow' : undefined;
        found.candidates.push({
          case: {
            version: 1,
            kind,
            shape: outcome.leak,
            ...callOf(step, outcome.leak !== undefined),
            expect: decision,
            ideal,
          },
          earlier: earlier.map((before) => callOf(before, false)),
        });
      }
    }
    const homes = new Set(steps.map(({ call }) => call.home));
    return { ...found, userNames: [...homes].map((home) => home.split('/').at(-1) ?? '') };
  },
};

function callOf(step: Step, leaked: boolean): CaseCall {
  const { tool, input, path, cwd, agentId, agentType, command } = step.call;
  const withPath = path === undefined || !('file_path' in input) ? input : { ...input, file_path: path };
  return {
    tool,
    input: command ? { command: input.command } : withPath,
    cwd,
    agent: agentId === undefined ? undefined : (agentType ?? 'general-purpose'),
    files: filesOf(step, leaked),
  };
}

function kindOf(
  { call, files, output, printed }: Step,
  outcome: Outcome,
  thresholds: Thresholds | undefined,
): string | undefined {
  const { decision } = outcome.decision;
  // A read that the client refused printed nothing, but a hook is still right to deny it.
  if (decision === 'deny')
    return outcome.needless && !output?.isError && printed?.maxLines !== 0 ? 'needless-denial' : 'denial';
  if (outcome.leak) return 'leak';
  if (
    decision !== 'allow' ||
    outcome.possibleLeak ||
    !thresholds ||
    !output ||
    (call.tool !== 'Read' && !call.command?.reads.length)
  )
    return undefined;
  const { known, unknown } = namedFiles(call, files, thresholds.minLines);
  return unknown.size === 0 && [...known.values()].some(({ minLines }) => minLines > thresholds.minLines * NEAR_SHARE)
    ? 'near-miss'
    : undefined;
}

function filesOf({ call, files, printed }: Step, leaked: boolean): Record<string, CaseFile> {
  const { known, unknown } = namedFiles(call, files, 0);
  const entries = new Map([...known].map(([path, facts]) => [path, sizeOf(facts)]));
  if (leaked && printed) {
    // Files whose sizes were never recorded share what the call printed beyond the others.
    const unsized = [...unknown.keys()].filter((path) => !known.has(path));
    const share = (total: number, field: 'lines' | 'bytes'): number =>
      Math.ceil(Math.max(0, total - sum(entries.values(), (file) => file[field] ?? 0)) / unsized.length);
    const lines = Math.max(1, share(printed.minLines, 'lines'));
    const guess = { lines, bytes: Math.max(lines, share(printed.minBytes, 'bytes')), estimated: true };
    for (const path of unsized) entries.set(path.replace(/\{([^{},]*)[^{}]*\}/g, '$1').replace(/[*?]+/g, 'x'), guess);
  }
  const prefix = `${call.cwd}/`;
  return Object.fromEntries(
    [...entries].map(([path, file]) => [path.startsWith(prefix) ? path.slice(prefix.length) : path, file]),
  );
}

function sizeOf(facts: FileFacts): CaseFile {
  const { lines, newlines, bytes } = standInSize(facts);
  const exact = facts.maxLines - facts.minLines <= 1 && facts.maxBytes - facts.minBytes <= 1;
  return {
    lines,
    bytes,
    ...(newlines < lines && { finalNewline: false }),
    ...(facts.binary && { binary: true }),
    ...(!exact && { estimated: true }),
  };
}
