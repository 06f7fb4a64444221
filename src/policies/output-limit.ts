// No hook: Claude Code's own `bashOutputMaxChars` setting, which moves the size from which output becomes a preview.

import type { ClientSetting } from '../policy-contract/lifecycle.ts';

const MIN_CHARS = 4000;
const MAX_CHARS = 128_000;

export const outputLimit: ClientSetting<{ chars: number }> = {
  name: 'output-limit',
  about: "No hook: Claude Code's bashOutputMaxChars setting, which turns larger output into a 2 KB preview.",
  options: { chars: { default: 8000, min: MIN_CHARS, max: MAX_CHARS, about: 'The value of the setting' } },
  traits: ({ chars }) => ({ outputLimit: chars }),
  install: ({ chars }) => ({ kind: 'settings', settings: { bashOutputMaxChars: chars } }),
  lifecycle: {
    read: ({ values: { bashOutputMaxChars: chars } }) =>
      Number.isInteger(chars) ? { chars: Math.min(MAX_CHARS, Math.max(MIN_CHARS, Number(chars))) } : undefined,
  },
};
