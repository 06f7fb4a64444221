/** Keys of Claude Code's settings.json. Objects are merged key by key, and a list's entries are added to the user's. */
export interface ClientSettings {
  [key: string]: string | number | boolean | string[] | ClientSettings;
}

/** How a policy is put to use. */
export type Install =
  | { kind: 'settings'; settings: ClientSettings }
  | {
      kind: 'plugin';
      /** The matchers of its PreToolUse and PostToolUse hooks. */
      before?: string;
      after?: string;
      /** Its denials offer the reader subagent. */
      reader?: boolean;
      /** It calls the API. */
      summarises?: boolean;
    }
  | { kind: 'text'; where: string; text: string }
  | {
      kind: 'none';
      /** Completes "It cannot be exported: ". */
      why: string;
      /** How to get it without hookreplay. */
      elsewhere?: string;
      /** The policy most like it that can be installed from here. */
      nearest?: string;
    };
