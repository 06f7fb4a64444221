/** Warnings about a user's own hooks. */
export const HOOK_WARNINGS = {
  'hook-not-replayed': 'A hook cannot be replayed and was left out',
  'hook-failed': 'A hook crashed or timed out, which lets the call through as it would in Claude Code',
  'hook-given-up': 'A hook or filter kept timing out and was given up on, so the calls after that are undetermined',
  'hook-stops-reads':
    'A hook that was taken for a guard stopped a large read. If it is meant to, pass --leak-lines to see what gets past it',
  'bad-deny-rule': 'A deny rule is not of the form Tool or Tool(pattern), so it matches nothing',
  'inert-deny-rule': 'Claude Code checks paths only against Read(path) and Edit(path), so a deny rule matches nothing',
  'plugin-mcp-servers': 'A plugin has MCP servers, whose tools and text are not replayed or priced',
  'plugin-not-found': 'An enabled plugin is not installed here and was left out',
} as const;
