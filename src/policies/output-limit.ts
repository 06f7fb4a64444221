// No hook: Claude Code's own `bashOutputMaxChars` setting, which moves the size from which output becomes a preview.

import { definePolicy } from '../policy-contract/define-policy.ts';

export const outputLimit = definePolicy<{ chars: number }>({
  name: 'output-limit',
  about: "No hook: Claude Code's bashOutputMaxChars setting, which turns larger output into a 2 KB preview.",
  options: { chars: { default: 8000, min: 4000, max: 128_000, about: 'The value of the setting' } },
  traits: ({ chars }) => ({ outputLimit: chars }),
  install: ({ chars }) => ({ kind: 'settings', settings: { bashOutputMaxChars: chars } }),
});
