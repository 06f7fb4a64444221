import { type CommandAnalysis, MAX_COMMAND_CHARS, MAX_COMMAND_SUBSTITUTIONS } from './analysis.ts';
import { homeOf, resolvePath } from './paths.ts';
import type { Scope } from './run-command.ts';
import { emptyStream } from './stream.ts';

import { OverLimit, TreeWalk } from './tree-walk.ts';

/** Works out which files a Bash command prints, and how, without running it. */
export function analyseCommand(text: string, cwd: string, home: string = homeOf(cwd)): CommandAnalysis {
  const start = resolvePath('/', cwd);
  const walk = new TreeWalk(blankAnalysis(start));
  const scope: Scope = {
    place: { cwd: start, home, variables: new Map() },
    shape: undefined,
    runs: 'always',
    depth: 0,
    captured: false,
  };
  try {
    if (text.length > MAX_COMMAND_CHARS) throw new OverLimit('too long');
    // The parser reads the rest of the text again for each one that is left open.
    if (
      text.length > MAX_COMMAND_SUBSTITUTIONS &&
      text.split('$(', MAX_COMMAND_SUBSTITUTIONS + 2).length > MAX_COMMAND_SUBSTITUTIONS + 1
    )
      throw new OverLimit('nested too deeply');
    walk.show(walk.script(text, scope, emptyStream()));
  } catch (error) {
    // The parser recurses too, and meets the end of the stack before we can count.
    if (!(error instanceof OverLimit || error instanceof RangeError)) throw error;
    return {
      ...blankAnalysis(start),
      otherOutput: true,
      problem: error instanceof OverLimit ? error.problem : 'nested too deeply',
    };
  }
  walk.analysis.cwdAfter = scope.place.cwd ?? start;
  return walk.analysis;
}

function blankAnalysis(cwd: string): CommandAnalysis {
  return {
    reads: [],
    writes: [],
    writesAnything: false,
    otherOutput: false,
    echoed: { lines: 0, bytes: 0 },
    named: [],
    countsLinesIn: [],
    payloads: [],
    commands: [],
    program: undefined,
    cwdAfter: cwd,
    malformed: false,
    problem: undefined,
  };
}
