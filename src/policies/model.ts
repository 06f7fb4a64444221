// The same tokens at another model's rates. Whether that model would have done the same work, replay cannot tell.
import { definePolicy } from '../policy-contract/define-policy.ts';
import type { Prices } from '../pricing/prices.ts';
import { canonicalModel, familyOf } from '../session/model.ts';
import type { Edit } from '../simulator/edit.ts';
import type { Facts } from '../simulator/facts.ts';
import { modelOf } from '../simulator/trace.ts';

export const USUAL_MODELS = ['claude-haiku-5-5', 'claude-sonnet-5-6', 'claude-opus-5-6'];
const NEXT_CHEAPER: Record<string, string> = {
  Fable: 'claude-opus-5-6',
  Mythos: 'claude-opus-5-6',
  Opus: 'claude-sonnet-5-6',
};

export const model = definePolicy<{ to: string; from: string }>({
  name: 'model',
  about: 'A setting: the same work on another model. Its quality is not tested.',
  options: {
    to: { default: 'claude-sonnet-5-6', isModel: true, sweep: USUAL_MODELS, about: 'The model to use' },
    from: { default: '', isModel: true, about: 'Only in place of this one. By default, of every dearer model.' },
  },
  install: ({ to }) => ({ kind: 'settings', settings: { model: to } }),
  setting: {
    role: 'your-call',
    touches: () => true,
    rule(trace, options, prices) {
      const edits: Edit[] = [{ kind: 'set-model', model: canonicalModel(options.to) }];
      return { before: (turn) => (moves(modelOf(trace, turn), options, prices) ? edits : undefined) };
    },
    describe(options, { history, prices }) {
      const moved = mostUsed(history).filter((name) => moves(name, options, prices));
      const [from, another] = new Set(moved.map(familyOf));
      const to = familyOf(canonicalModel(options.to));
      const plain = `Use ${canonicalModel(options.to).replace('claude-', '')}`;
      return {
        title: another ? `${to} throughout` : from && from !== to ? `${to}, not ${from}` : plain,
        catch: 'quality is not tested',
        basis: 'The same requests and output, with 1.29 times the tokens on models from 4.7 on as on earlier ones',
      };
    },
    candidates(history) {
      const to = NEXT_CHEAPER[familyOf(mostUsed(history)[0] ?? '')];
      return to ? [{ to }] : [];
    },
  },
});

function moves(name: string, { to, from }: { to: string; from: string }, prices: Prices): boolean {
  if (from !== '') return name === canonicalModel(from) && prices.standardCard(name).priced;
  return prices.standardCard(name).base.input > prices.standardCard(canonicalModel(to)).base.input;
}

function mostUsed({ modelTokens }: Facts): string[] {
  const byTokens = (tokens: Record<string, number>): string[] =>
    Object.keys(tokens).sort((a, b) => (tokens[b] ?? 0) - (tokens[a] ?? 0));
  return [...byTokens(modelTokens.main), ...byTokens(modelTokens.subagents)];
}
