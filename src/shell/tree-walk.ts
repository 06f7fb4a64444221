import {
  type Command,
  type ParsedScript,
  type PipelineNode,
  parse,
  type Redirection,
  type Statement,
  type Word,
} from 'unbash';
import {
  type AnalysisProblem,
  type CommandAnalysis,
  type FileRead,
  MAX_COMMAND_DEPTH,
  MAX_COMMAND_WORDS,
} from './analysis.ts';
import { echoesEachLine } from './line-loop.ts';
import { WHOLE } from './readers.ts';
import { route } from './redirections.ts';
import { type Input, readInput, runCommand, type Scope, type Walker } from './run-command.ts';
import { append, emptyStream, otherStream, passThrough, type Stream } from './stream.ts';
import { assign, operandsOf } from './variables.ts';
import { type Argument, readWord, toOperand } from './words.ts';

export class OverLimit extends Error {
  constructor(readonly problem: AnalysisProblem) {
    super(problem);
  }
}

/** Follows a syntax tree as the shell would, noting what each part prints. */
export class TreeWalk implements Walker {
  #words = 0;
  /** File contents that were put in a variable, and may be printed later. */
  readonly #held = new Map<string, FileRead[]>();

  constructor(readonly analysis: CommandAnalysis) {}

  show(stream: Stream): void {
    for (const read of stream.reads) read.shown = true;
    this.analysis.otherOutput ||= stream.other;
    this.analysis.echoed.lines += stream.echoedLines;
    this.analysis.echoed.bytes += stream.echoedBytes;
  }

  spend(words: number): void {
    this.#words += words;
    if (this.#words > MAX_COMMAND_WORDS) throw new OverLimit('too many words');
  }

  deeper(scope: Scope, change?: Partial<Scope>): Scope {
    if (scope.depth >= MAX_COMMAND_DEPTH) throw new OverLimit('nested too deeply');
    return { ...scope, ...change, depth: scope.depth + 1 };
  }

  script(text: string, scope: Scope, piped: Stream): Stream {
    return this.#parsed(parse(text), scope, piped);
  }

  #parsed(script: ParsedScript, scope: Scope, piped: Stream): Stream {
    if (script.errors?.some(({ message }) => /depth|nest/i.test(message))) throw new OverLimit('nested too deeply');
    if (script.errors?.length) this.analysis.malformed = true;
    return this.#list(script.commands, scope, piped);
  }

  #list(statements: readonly Statement[], scope: Scope, piped: Stream = emptyStream()): Stream {
    const stream = emptyStream();
    statements.forEach(({ command }, index) => {
      const input = index === 0 ? piped : emptyStream();
      if (command.type !== 'AndOr') {
        append(stream, this.#node(command, scope, input));
        return;
      }
      let { runs } = scope;
      command.commands.forEach((node, at) => {
        const operator = command.operators[at - 1];
        const previous = command.commands[at - 1];
        // Only a `cd` is taken to succeed when a later statement hides the chain's exit code.
        const afterCd = previous?.type === 'Command' && /^(cd|echo)$/.test(previous.name?.value ?? '');
        const decidesExit = index === statements.length - 1 && !command.operators.includes('||');
        if (operator === '||' || (operator && !afterCd && !decidesExit)) runs = 'maybe';
        else if (operator && runs === 'always' && !afterCd) runs = 'on-success';
        append(
          stream,
          this.#node(node, runs === scope.runs ? scope : { ...scope, runs }, at === 0 ? input : emptyStream()),
        );
      });
    });
    return stream;
  }

  #node(node: PipelineNode, scope: Scope, piped: Stream): Stream {
    switch (node.type) {
      case 'Command':
        return this.#command(node, scope, piped);
      case 'Pipeline':
        return node.commands.reduce((input, stage, at) => {
          if (at > 0) input.piped = true;
          return this.#node(stage, node.commands.length > 1 ? this.#subshell(scope) : scope, input);
        }, piped);
      case 'Redirected':
        return this.#redirect(node.redirects, scope, piped, (input) => {
          const shape = scope.shape ?? (node.command.type === 'While' ? 'loop' : 'nested-shell');
          const given = input.file ? readInput(this, '<', input, { ...scope, shape }) : piped;
          return this.#node(node.command, this.deeper(scope), given);
        });
      case 'Subshell':
        return this.#list(node.body.commands, this.#subshell(scope), piped);
      case 'BraceGroup':
        return this.#list(node.body.commands, this.deeper(scope), piped);
      case 'If': {
        const branches = [node.then, ...node.elif.flatMap(({ clause, then }) => [clause, then]), node.else];
        const stream = this.#list(node.clause.commands, this.deeper(scope));
        return append(
          stream,
          this.#list(
            branches.flatMap((branch) => branch?.commands ?? []),
            this.deeper(scope, { runs: 'maybe' }),
          ),
        );
      }
      case 'Case':
        return this.#list(
          node.items.flatMap(({ body }) => body.commands),
          this.deeper(scope, { runs: 'maybe' }),
        );
      case 'For':
      case 'Select': {
        const words = (node.wordlist ?? []).map((word) => this.#word(word, scope));
        assign(scope.place, node.name.value, words);
        const stream = this.#list(node.body.commands, this.deeper(scope, { shape: scope.shape ?? 'loop' }));
        assign(scope.place, node.name.value, undefined);
        return stream;
      }
      case 'While':
      case 'ArithmeticFor': {
        const body = [...(node.type === 'While' ? node.clause.commands : []), ...node.body.commands];
        const stream = this.#list(body, this.deeper(scope, { shape: scope.shape ?? 'loop', runs: 'maybe' }));
        if (piped.reads.length === 0 || node.type !== 'While' || !echoesEachLine(node)) return stream;
        return append(stream, passThrough(piped, { files: [], range: WHOLE, shape: 'loop', alters: 'lines' }));
      }
      case 'Function':
      case 'Coproc': {
        const inner = this.deeper(scope, {
          shape: scope.shape ?? 'nested-shell',
          runs: 'maybe',
          place: { ...scope.place },
        });
        return node.body.type === 'CompoundList'
          ? this.#list(node.body.commands, inner)
          : this.#node(node.body, inner, piped);
      }
      default:
        return emptyStream();
    }
  }

  #subshell(scope: Scope): Scope {
    return this.deeper(scope, { place: { ...scope.place } });
  }

  #command(node: Command, scope: Scope, piped: Stream): Stream {
    const substituted = emptyStream();
    for (const item of node.prefix) {
      if (item.type !== 'Assignment') continue;
      const held = emptyStream();
      const value = item.value.type === 'Word' ? this.#word(item.value, scope, held) : undefined;
      if (!node.name) this.#held.set(item.name, held.other ? [] : held.reads);
      // Before a command's name, an assignment is for that command's environment only.
      if (!node.name)
        assign(scope.place, item.name, value && !item.append && scope.runs !== 'maybe' ? [value] : undefined);
    }
    const words = (node.name ? [node.name, ...node.args] : []).map((word) => this.#word(word, scope, substituted));
    const printsWords = words[0]?.value === 'echo' || words[0]?.value === 'printf';
    if (printsWords) for (const word of words) append(substituted, this.#release(word));
    return this.#redirect(node.redirects, scope, piped, (input) => {
      const stream = runCommand(this, words, input, scope);
      // `echo "$(cat f)"` prints the file, where any other command only uses it.
      return printsWords && substituted.reads.length > 0 ? substituted : stream;
    });
  }

  /** The files in a word that is one variable, such as `$text` after `text=$(cat f)`. */
  #release({ kind, value }: Argument): Stream {
    const held = kind === 'variable' ? this.#held.get(value.replace(/^\$\{?|\}$/g, '')) : undefined;
    const reads = (held ?? []).map((read): FileRead => ({ ...read, verbatim: false, alters: 'layout' }));
    this.spend(reads.length);
    this.analysis.reads.push(...reads);
    return { ...emptyStream(), reads };
  }

  #word(word: Word | Command['args'][number], scope: Scope, substituted?: Stream): Argument {
    this.spend(1);
    const argument = readWord(word, (script) => {
      const stream = this.#substitute(script, scope);
      if (substituted) append(substituted, stream);
    });
    const first = argument.value[0];
    const mayBePath = argument.value.length < 1024 && first !== undefined && first !== '-' && first !== '\n';
    if (mayBePath && (argument.kind === 'literal' || argument.kind === 'glob')) {
      const { cwd, home } = scope.place;
      this.analysis.named.push(() => toOperand(argument, { cwd, home }));
    }
    return argument;
  }

  #substitute(script: ParsedScript, scope: Scope): Stream {
    return this.#parsed(script, { ...this.#subshell(scope), shape: scope.shape ?? 'substitution' }, emptyStream());
  }

  #redirect(redirects: readonly Redirection[], scope: Scope, piped: Stream, run: (input: Input) => Stream): Stream {
    if (redirects.length === 0) return run({ piped, file: undefined, text: undefined });
    const { inputFile, inputText, output, errors, written } = route(redirects, (word) => this.#word(word, scope));
    const targets = written.flatMap((word) => operandsOf(word, scope.place));
    const stream = run({ piped, file: inputFile, text: inputText });
    for (const target of targets) this.analysis.writes.push(target);
    if (output === 'stderr') this.show(stream);
    if (output === 'stdout') return stream;
    // Its errors still show.
    return stream.other && errors === 'stderr' ? otherStream() : emptyStream();
  }
}
