// How much the model thinks. It changes what the model does, so only an experiment can price it.
import { asFields, asText, valueAt } from '../base/fields.ts';
import { type ClientSetting, differs } from '../policy-contract/lifecycle.ts';
import { kindOf } from '../simulator/trace.ts';
import { chosenModel, DEFAULT_MODEL, modelMeant } from './models.ts';

const KEY = 'effortLevel';
/** Lowest first. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
// The settings cannot hold `max`.
const LEVELS = EFFORTS.filter((level) => level !== 'max');
/** On the newest models the client ignores the top-level key of the user's file, and obeys the model's own. */
const NEEDS_OWN_KEY = /^claude-((fable|mythos)-5-[2-9]|[a-z]+-5-[5-9])$/;

export const effort: ClientSetting<{ level: string; model: string }> = {
  name: 'effort',
  about: 'A setting: how much the model thinks. Replay cannot price it; hookreplay ab measures it.',
  options: {
    level: { default: 'low', choices: LEVELS, about: 'low, medium, high or xhigh' },
    model: { default: '', isModel: true, about: 'The model that you work on. By default, the one in your settings.' },
  },
  install: ({ level, model }) => ({
    kind: 'settings',
    settings: { [KEY]: level, modelSettings: { [modelMeant(model || DEFAULT_MODEL)]: { [KEY]: level } } },
  }),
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
      const own = Object.entries(asFields(values.modelSettings) ?? {}).filter(([name]) => modelMeant(name) === model);
      const ranked = [
        env.CLAUDE_CODE_EFFORT_LEVEL,
        ...own.map(([, each]) => valueAt(each, [KEY])),
        !NEEDS_OWN_KEY.test(model) && values[KEY],
      ];
      const level = ranked.map(asText).find((each) => EFFORTS.some((known) => known === each));
      return level ? { level } : undefined;
    },
    settle: (options, { settings }) => ({ ...options, model: options.model || (chosenModel(settings) ?? '') }),
    keys: [
      {
        name: KEY,
        companions: /^modelSettings\..*\.effortLevel$/,
        perModel: true,
        variables: { CLAUDE_CODE_EFFORT_LEVEL: differs },
        watch: ({ to }) => ({
          label: `Use ${to} effort`,
          shows: (session) => (turn, index) =>
            kindOf(session.trace, turn) === 'main' ? session.details.requests[index]?.effort : undefined,
          follows: (value) => value === to,
          inForce: ['request', `ran at ${to} effort`],
          against: ['request', 'ran at another effort'],
          unseen: 'these transcripts do not record the effort',
          describe: (value) => `${value} effort`,
          caveat: 'Replay cannot price a change of effort. To measure it, use hookreplay ab.',
        }),
      },
    ],
  },
};
