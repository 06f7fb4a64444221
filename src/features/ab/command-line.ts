import { code, line, type Section } from '../../render/page.ts';

/** A command to copy. */
export function commandLine(command: string): Section {
  return line(code(command, 'accent'), 'command');
}
