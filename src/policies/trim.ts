import { definePolicy } from '../policy-contract/define-policy.ts';
import { firstPromptTokens } from '../simulator/prompt-cache.ts';

export const trim = definePolicy<{ tokens: number }>({
  name: 'trim',
  about: 'A what-if: a standing prompt that is shorter by some tokens, such as a trimmed CLAUDE.md.',
  options: { tokens: { default: 2000, about: 'Tokens taken out of every prompt' } },
  traits: () => ({ reference: true }),
  install: () => ({ kind: 'none', why: 'only you know what to cut', elsewhere: 'Shorten your CLAUDE.md' }),
  setting: {
    touches: (_, { tokens }) => tokens > 0,
    rule: (trace, { tokens }) => ({
      before: (turn) => [
        { kind: 'resize-standing', tokens: -Math.min(tokens, firstPromptTokens(trace, turn)), front: false },
      ],
    }),
    describe: ({ tokens }) => ({
      title: `Trim ${tokens.toLocaleString('en-US')} tokens`,
      catch: 'the model is told less',
    }),
  },
});
