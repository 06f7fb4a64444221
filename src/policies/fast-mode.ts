// Fast mode answers sooner at a multiple of the price. Whether the time is worth it is the user's call.
import { type ClientSetting, isOn } from '../policy-contract/lifecycle.ts';
import type { Edit } from '../simulator/edit.ts';
import { isFast } from '../simulator/meter.ts';

export const fastMode: ClientSetting<{ off: boolean }> = {
  name: 'fast-mode',
  about: 'A setting: the same model at its standard speed and price.',
  options: {
    off: { default: true, bare: true, about: 'Write it as fast-mode:off. With false, every request is fast.' },
  },
  install: ({ off }) =>
    off
      ? { kind: 'settings', settings: { fastMode: false } }
      : { kind: 'none', why: 'it costs more', elsewhere: 'Type /fast in Claude Code' },
  setting: {
    role: 'your-call',
    touches: ({ fastRequests }, { off }) => !off || fastRequests > 0,
    rule(_, { off }) {
      const edits: Edit[] = [{ kind: 'set-speed', fast: !off }];
      return { before: () => edits };
    },
    describe: ({ off }) =>
      off
        ? { title: 'Fast mode off', catch: 'answers come more slowly' }
        : { title: 'Fast mode on', catch: 'it costs more' },
    candidates: ({ fastRequests }) => (fastRequests > 0 ? [{ off: true }] : []),
  },
  lifecycle: {
    // With the key absent, `/fast` may still be typed in each session.
    read: ({ values, env }) =>
      values.fastMode === false || isOn(env.CLAUDE_CODE_DISABLE_FAST_MODE) ? { off: true } : undefined,
    keys: [
      {
        name: 'fastMode',
        watch: () => ({
          label: 'Fast mode off',
          shows:
            ({ trace }) =>
            (turn) =>
              isFast(trace, turn) ? 'fast' : 'standard',
          follows: (value) => value === 'standard',
          inForce: ['request', 'ran at standard speed'],
          against: ['request', 'ran in fast mode'],
          unseen: 'there is no request',
          describe: (value) => `${value} speed`,
          reverse: () => ({ off: false }),
        }),
      },
    ],
  },
};
