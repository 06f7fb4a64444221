// No hook: a line in CLAUDE.md that asks for searches and windows, as the author of haiku-shunt proposes to try first.
import { definePolicy } from '../policy-contract/define-policy.ts';

export const steering = definePolicy<{ compliance: number; minLines: number; overheadTokens: number }>({
  name: 'steering',
  about: 'No hook: one line in CLAUDE.md, obeyed for an assumed share of large reads.',
  options: {
    compliance: { default: 0.5, max: 1, fractional: true, about: 'Assumed share of large reads that obey' },
    minLines: { default: 350, about: 'A read of more lines than this is large' },
    overheadTokens: { default: 40, about: 'The line itself, on every request' },
  },
  traits: ({ minLines, overheadTokens }) => ({ reference: true, pageLines: minLines, overheadTokens }),
  install: ({ minLines }) => ({
    kind: 'text',
    where: 'CLAUDE.md',
    text: `Before reading a file of more than ${minLines} lines, search it with grep -n, then Read only the part you need with offset and limit.`,
  }),
  steer: (_call, { printed, isError }, { options }) =>
    printed && printed.minLines > options.minLines && !isError ? options.compliance : 0,
});
