import { promptTokens } from '../session/usage.ts';
import type { AnswerAgain, Compact, ContextView, Edit, InsertTurn, Resize, Rule, SetTtl, SideCall } from './edit.ts';
import { isFast } from './meter.ts';
import { modelOf, type Trace, type Turn } from './trace.ts';

/** All that the rules ask of one turn, by kind. */
export interface TurnEdits {
  resizes: Resize[];
  frontTokens: number;
  endTokens: number;
  inserts: InsertTurn[];
  answersAgain: AnswerAgain[];
  sideCalls: SideCall[];
  compacts: Compact[];
  setTtl: SetTtl | undefined;
  model: string | undefined;
  fast: boolean | undefined;
  clears: boolean;
}

type Gather = (turn: Turn, index: number, context: ContextView | undefined) => TurnEdits;

/** Asks the rules about each turn. Most turns get the same lists as the one before, which are sorted only once. */
export function editGatherer(rules: Rule[]): Gather {
  const lists = rules.map((): readonly Edit[] | undefined => undefined);
  let edits = byKind(lists);
  return (turn, index, context) => {
    let same = true;
    for (let at = 0; at < rules.length; at++) {
      const list = (rules[at] as Rule).before(turn, index, context);
      same &&= list === lists[at];
      lists[at] = list;
    }
    if (!same) edits = byKind(lists);
    return edits;
  };
}

/** Whether they change nothing at a turn whose conversation is so far as recorded. */
export function leavesAlone(edits: TurnEdits, trace: Trace, turn: Turn): boolean {
  const { resizes, inserts, answersAgain, sideCalls, compacts, setTtl, model } = edits;
  if (resizes.length + inserts.length + answersAgain.length + sideCalls.length > 0) return false;
  if (edits.frontTokens !== 0 || edits.endTokens !== 0 || edits.clears) return false;
  if (edits.fast !== undefined && edits.fast !== isFast(trace, turn)) return false;
  if ((setTtl && setTtl.ttl !== turn.ttl) || (model !== undefined && model !== modelOf(trace, turn))) return false;
  for (const { atTokens } of compacts) if (turn.compaction || promptTokens(turn.usage) >= atTokens) return false;
  return true;
}

function byKind(lists: (readonly Edit[] | undefined)[]): TurnEdits {
  const edits: TurnEdits = {
    resizes: [],
    frontTokens: 0,
    endTokens: 0,
    inserts: [],
    answersAgain: [],
    sideCalls: [],
    compacts: [],
    setTtl: undefined,
    model: undefined,
    fast: undefined,
    clears: false,
  };
  for (const list of lists) {
    for (const edit of list ?? []) {
      if (edit.kind === 'resize') edits.resizes.push(edit);
      else if (edit.kind === 'resize-standing') edits[edit.front ? 'frontTokens' : 'endTokens'] += edit.tokens;
      else if (edit.kind === 'insert-turn') edits.inserts.push(edit);
      else if (edit.kind === 'answer-again') edits.answersAgain.push(edit);
      else if (edit.kind === 'side-call') edits.sideCalls.push(edit);
      else if (edit.kind === 'compact') edits.compacts.push(edit);
      else if (edit.kind === 'set-ttl') edits.setTtl = edit;
      else if (edit.kind === 'set-speed') edits.fast = edit.fast;
      else if (edit.kind === 'clear') edits.clears = true;
      else edits.model = edit.model;
    }
  }
  return edits;
}
