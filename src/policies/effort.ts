// How much the model thinks. It changes what the model does, so only an experiment can price it.
import { asText, valueAt } from '../base/fields.ts';
import type { ClientSetting } from '../policy-contract/lifecycle.ts';
import { chosenModel, DEFAULT_MODEL, modelMeant } from './models.ts';

// The settings cannot hold `max`.
const LEVELS = ['low', 'medium', 'high', 'xhigh'];
/** On these the client ignores a top-level `effortLevel` in the user's file. */
const NEED_OWN_KEY = ['claude-opus-5-5', 'claude-opus-5-6'];

export const effort: ClientSetting<{ level: string; model: string }> = {
  name: 'effort',
  about: 'A setting: how much the model thinks. Replay cannot price it; hookreplay ab measures it.',
  options: {
    level: { default: 'low', choices: LEVELS, about: 'low, medium, high or xhigh' },
    model: { default: '', isModel: true, about: 'Only for this model' },
  },
  install({ level, model }) {
    const own = (model ? [modelMeant(model)] : NEED_OWN_KEY).map((name) => [name, { effortLevel: level }]);
    return {
      kind: 'settings',
      settings: { ...(!model && { effortLevel: level }), modelSettings: Object.fromEntries(own) },
    };
  },
  setting: {
    role: 'your-call',
    touches: () => false,
    rule: () => ({ before: () => undefined }),
    describe: ({ level }) => ({
      title: `Use ${level} effort`,
      catch: 'quality is not tested',
      unknown: 'replay cannot tell how the model would think at another effort',
    }),
  },
  lifecycle: {
    read(settings) {
      const { values, env } = settings;
      const model = modelMeant(chosenModel(settings) ?? DEFAULT_MODEL);
      const level = [
        env.CLAUDE_CODE_EFFORT_LEVEL,
        valueAt(values, ['modelSettings', model, 'effortLevel']),
        NEED_OWN_KEY.includes(model) ? undefined : values.effortLevel,
      ]
        .map(asText)
        .find((each) => each && [...LEVELS, 'max'].includes(each));
      return level ? { level } : undefined;
    },
  },
};
