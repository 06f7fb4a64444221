// Fast mode answers sooner at a multiple of the price. Whether the time is worth it is the user's call.
import { type ClientSetting, isOn } from '../policy-contract/lifecycle.ts';
import type { Edit } from '../simulator/edit.ts';

const EDITS: Edit[] = [{ kind: 'set-speed', fast: false }];

export const fastMode: ClientSetting<{ off: boolean }> = {
  name: 'fast-mode',
  about: 'A setting: the same model at its standard speed and price.',
  options: { off: { default: true, bare: true, about: 'Write it as fast-mode:off' } },
  install: ({ off }) =>
    off
      ? { kind: 'settings', settings: { fastMode: false } }
      : { kind: 'none', why: 'it changes nothing', elsewhere: 'Type /fast in Claude Code' },
  setting: {
    role: 'your-call',
    touches: ({ fastRequests }, { off }) => off && fastRequests > 0,
    rule: (_, { off }) => ({ before: () => (off ? EDITS : undefined) }),
    describe: () => ({ title: 'Fast mode off', catch: 'answers come more slowly' }),
    candidates: ({ fastRequests }) => (fastRequests > 0 ? [{ off: true }] : []),
  },
  lifecycle: {
    // With the key absent, `/fast` may still be typed in each session.
    read: ({ values, env }) =>
      values.fastMode === false || isOn(env.CLAUDE_CODE_DISABLE_FAST_MODE) ? { off: true } : undefined,
  },
};
