import { isDeepStrictEqual } from 'node:util';
import { type Case, type CaseCall, versionFor } from '../../cases/case.ts';
import { type CaseRun, decisionFor } from '../../cases/run-case.ts';
import type { Filling } from '../../redact/filler.ts';
import { resolveCall } from '../../shell/resolve-call.ts';
import { type Candidate, SAMPLED } from './collect-cases.ts';
import type { CaseDraft, Recorded } from './draft.ts';
import { fewest } from './fewest.ts';

// A hook that lets a path through after some denials only does so when the call is made again.
const REPEATS_TRIED = [2, 3, 4, 6, 11];
/** A hook that needs more of a call than this gets no case, since the case would be a copy of private text. */
const MAX_NEEDED_PIECES = 24;

/** Stands for any branch of the user's own, where a hook only needs a repository. */
const ANY_BRANCH = 'work';

type Reproduced = Case | 'crashed' | 'not-reproduced';
type Drafter = (call: Recorded) => CaseDraft;
type Runner = (item: Case) => Promise<CaseRun>;

/** The case with the least private text that gets the recorded answer, or why there is none. */
export async function reproduce(candidate: Candidate, draftOf: Drafter, run: Runner): Promise<Reproduced> {
  let result: Reproduced = 'not-reproduced';
  const { branch, windowsCwd } = candidate;
  const onBranch = branch ? [{ branch: ANY_BRANCH }, { branch }] : [];
  for (const more of [{}, ...onBranch, ...(windowsCwd ? [{ cwd: windowsCwd }] : [])]) {
    result = await reproduceAs({ ...candidate.case, ...more }, candidate.earlier, draftOf, run);
    if (typeof result !== 'string') break;
  }
  return result;
}

async function reproduceAs(recorded: Case, earlier: CaseCall[], draftOf: Drafter, run: Runner): Promise<Reproduced> {
  const draft = draftOf(recorded);
  // What a sampled case expects is added afterwards, and needs version 3.
  const version = SAMPLED.includes(recorded.kind ?? '') ? 3 : versionFor(recorded);
  const write = (filling?: Filling): Case => ({ ...recorded, ...draft.write(filling), version });
  // A leak has to stay one, however much of it is filler.
  const printed = printedBy(write({ needed: new Set(draft.optional) }));
  if (recorded.kind === 'leak' && printed?.length === 0) return 'not-reproduced';
  let crashed = false;
  const holds = async (item: Case): Promise<boolean> => {
    if (item.kind === 'leak' && !isDeepStrictEqual(printedBy(item), printed)) return false;
    const answer = await run(item);
    if (item.kind === 'rejected') return answer.error?.problem === 'rejected';
    crashed ||= answer.error !== undefined;
    return !answer.error && decisionFor(item, answer.decision) === item.expect && actsAs(item.kind, answer);
  };
  const withWords = async (complete: (item: Case) => Case): Promise<Case | undefined> => {
    const withOnly = (needed: CaseDraft['optional']): Case => complete(write({ needed: new Set(needed) }));
    if (draft.optional.length === 0 || !(await holds(withOnly(draft.optional)))) return undefined;
    const needed = await fewest(draft.optional, MAX_NEEDED_PIECES, (chosen) => holds(withOnly(chosen)));
    return needed && withOnly(needed);
  };

  const plain = write();
  const repeated =
    recorded.kind === 'leak' ? REPEATS_TRIED.map((repeat) => ({ ...plain, repeat, shape: 'deny-cap' })) : [];
  for (const item of [plain, ...repeated, write({ sameSize: true })]) if (await holds(item)) return item;
  const worded = await withWords((item) => item);
  if (worded) return worded;

  if (earlier.length > 0) {
    const before = earlier.map((call) => draftOf(call).write() as CaseCall);
    const item = (await holds(after(before, plain))) ? plain : await withWords((some) => after(before, some));
    const calls = item && (await fewest(before, Infinity, (chosen) => holds(after(chosen, item))));
    if (item && calls) return after(calls, item);
  }
  return crashed ? 'crashed' : 'not-reproduced';
}

function actsAs(kind: string | undefined, { decision, context }: CaseRun): boolean {
  if (kind === 'rewrite') return decision.rewrite !== undefined;
  return kind === 'context' ? context !== '' : kind !== 'approval' || decision.approved === true;
}

function printedBy({ tool = '', input = {} }: Case): unknown[] | undefined {
  const shown = resolveCall(tool, input, '/', '/').command?.reads.filter((read) => read.shown);
  return shown?.map(({ operands, range, shape }) => ({ operands, range, shape }));
}

/** A denial that depends on earlier calls is not about size, so a small file does not make it needless. */
function after(calls: CaseCall[], item: Case): Case {
  const earlier = calls.map((call) => {
    const cwd = call.cwd === item.cwd ? undefined : call.cwd;
    const same = cwd === undefined && isDeepStrictEqual({ ...item.files, ...call.files }, item.files);
    return { ...call, cwd, files: same ? undefined : call.files };
  });
  const kind = item.kind === 'needless-denial' ? 'denial' : item.kind;
  return { ...item, version: item.version === 3 ? 3 : 2, kind, ideal: undefined, earlier };
}
