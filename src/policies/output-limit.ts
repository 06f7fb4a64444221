// No hook: Claude Code's own `bashOutputMaxChars` setting, which moves the size from which output becomes a preview.

import { INLINE_LIMIT_BYTES } from '../policy-contract/client-limits.ts';
import type { ClientSetting } from '../policy-contract/lifecycle.ts';

const KEY = 'bashOutputMaxChars';
const MIN_CHARS = 4000;
const MAX_CHARS = 128_000;

export const outputLimit: ClientSetting<{ chars: number }> = {
  name: 'output-limit',
  about: "No hook: Claude Code's bashOutputMaxChars setting, which turns larger output into a 2 KB preview.",
  options: { chars: { default: 8000, min: MIN_CHARS, max: MAX_CHARS, about: 'The value of the setting' } },
  traits: ({ chars }) => ({ outputLimit: chars }),
  install: ({ chars }) => ({ kind: 'settings', settings: { [KEY]: chars } }),
  lifecycle: {
    read: ({ values }) => (Number.isInteger(values[KEY]) ? { chars: capOf(values[KEY]) } : undefined),
    keys: [
      {
        name: KEY,
        watch: ({ to, from }) => ({
          label: `Cap output at ${Number(to).toLocaleString('en-US')}`,
          replays: [String(to), String(capOf(from))],
          follows: (value) => value === String(to),
          inForce: ['output', 'followed the cap'],
          against: ['output', 'did not follow the cap'],
          unseen: 'no command has printed enough to tell',
          describe: (value) => `a cap of ${Number(value).toLocaleString('en-US')} characters`,
          reverse: (value) => ({ chars: Number(value) }),
          caveat: 'Turns spent going back for cut output count on both sides, so the true saving may be smaller.',
        }),
      },
    ],
  },
};

/** The cap that the client takes from the key's value. */
function capOf(value: unknown): number {
  return Number.isInteger(value) ? Math.min(MAX_CHARS, Math.max(MIN_CHARS, Number(value))) : INLINE_LIMIT_BYTES;
}
