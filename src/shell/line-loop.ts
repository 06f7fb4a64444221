import type { Statement, While } from 'unbash';

/** Whether a loop prints every line that it reads, as `while read l; do echo "$l"; done` does. */
export function echoesEachLine({ clause, body }: While): boolean {
  const name = wordsOf(clause.commands[0], /^read$/).at(-1);
  if (name === undefined) return false;
  const variable = /^\w+$/.test(name) ? name : 'REPLY';
  const use = new RegExp(String.raw`\$(?:${variable}\b|\{${variable}\})`);
  // An `echo` behind a test, or into a pipe, picks lines as a search does.
  const skips = body.commands.some(({ command }) => command.type !== 'Command' && command.type !== 'ArithmeticCommand');
  return (
    !skips &&
    body.commands.some((statement) =>
      wordsOf(statement, /^(echo|printf)$/).some((word) => use.test(word) && !word.includes('$(')),
    )
  );
}

/** The words of a statement that starts with this program and sends its output nowhere else. */
function wordsOf(statement: Statement | undefined, program: RegExp): string[] {
  const first = statement?.command.type === 'AndOr' ? statement.command.commands[0] : statement?.command;
  const fits = first?.type === 'Command' && first.redirects.length === 0 && program.test(first.name?.value ?? '');
  return fits ? ['-', ...first.args.map(({ text }) => text)] : [];
}
