import { scratch } from '../../support/scratch.ts';

const SCRIPT = `#!/bin/sh
input=$(cat)
say() { printf '{"hookSpecificOutput":{"hookEventName":"%s",%s}}' "$1" "$2"; exit 0; }
no() { echo "$1" >&2; exit 2; }
case $input in
  *'"SessionStart"'*'"compact"'*) cat NOTES.md 2>/dev/null || true ;;
  *'"SessionStart"'*) echo "Today is $(date +%F)."; echo 'Run make check first.' ;;
  *'"UserPromptSubmit"'*production*) no 'Deploy by hand.' ;;
  *'"PreToolUse"'*'git commit'*) [ "$(git branch --show-current 2>/dev/null)" != main ] || no 'Not on main.' ;;
  *'"PreToolUse"'*'git push'*) say PreToolUse '"permissionDecision":"ask"' ;;
  *'"PreToolUse"'*'npm test'*) say PreToolUse "\\"updatedInput\\":{\\"command\\":\\"$(dirname "$0")/quiet.sh npm test\\"}" ;;
  *'"PreToolUse"'*'"command":"ls'*) say PreToolUse '"permissionDecision":"allow"' ;;
  *'"PostToolUse"'*'"Write"'*) touch "$HOME/edited"; ! grep -qs debugger a.js || no 'Remove the debugger.' ;;
  *'"PostToolUseFailure"'*) say PostToolUseFailure '"additionalContext":"Try make help."' ;;
  *'"Stop"'*'"stop_hook_active":false'*) [ ! -e "$HOME/edited" ] || no 'Run the tests.' ;;
  *'"PermissionRequest"'*WebFetch*) say PermissionRequest '"decision":{"behavior":"allow"}' ;;
esac
`;
const EVENTS = 'SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop PermissionRequest';

/** A folder with `hook.sh`, which gives every kind of answer, and `settings.json`, which runs it on every event. */
export function everyEvent() {
  const entry = [{ hooks: [{ type: 'command', command: './hook.sh' }] }];
  const hooks = Object.fromEntries(EVENTS.split(' ').map((event) => [event, entry]));
  return scratch({ 'hook.sh': SCRIPT, 'settings.json': JSON.stringify({ hooks }) });
}
