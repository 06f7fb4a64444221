import { HOOK_WARNINGS } from './hook-warnings.ts';

const MESSAGES = {
  'bad-line': 'A line is not a JSON object (cut, or still being written) and was skipped',
  'long-line': 'A line is over the 128 MB limit and was skipped',
  'bad-row': 'A row has a field of the wrong type, and that part was skipped',
  'bad-usage': 'A token count is missing, negative or not a whole number, and was read as 0',
  'unreadable-file': 'A file or folder could not be read to its end',
  'empty-file': 'A file is empty',
  'not-text': 'A file was skipped',
  'not-a-transcript': 'A file holds no Claude Code rows and was skipped',
  'not-a-file': 'A pipe, socket or device in a folder was skipped',
  'unknown-model': 'A model has no price, so its requests count as $0; add it with --prices',
  'unused-price': 'A model in --prices matches no request',
  'missing-config-dir': 'A folder in CLAUDE_CONFIG_DIR does not exist',
  'ignored-settings': 'Claude Code ignores a settings file whole, so savings are counted as if it were empty',
  'undated-request': 'A request has no date, so the date range left it out',
  'command-not-analysed': 'A command was not analysed, so decisions that depend on it are undetermined',
  ...HOOK_WARNINGS,
} as const;

export type WarningCode = keyof typeof MESSAGES;

export interface Warning {
  code: WarningCode;
  message: string;
  count: number;
  /** The first few places, as `file` or `file:line`. */
  sources: string[];
}

const SOURCES_KEPT = 5;

export class Warnings {
  readonly #byMessage = new Map<string, Warning>();

  static of(list: Warning[]): Warnings {
    const warnings = new Warnings();
    warnings.merge(list);
    return warnings;
  }

  /** `detail` names the cause. It must hold no path: `--redact` only rewrites `source`. */
  add(code: WarningCode, source: string, detail?: string, count = 1): void {
    const message = detail ? `${MESSAGES[code]} (${detail})` : MESSAGES[code];
    this.merge([{ code, message, count, sources: [source] }]);
  }

  merge(warnings: Warning[]): void {
    for (const warning of warnings) {
      const kept = this.#byMessage.get(warning.message) ?? { ...warning, count: 0, sources: [] };
      this.#byMessage.set(warning.message, kept);
      kept.count += warning.count;
      for (const source of warning.sources) {
        if (kept.sources.length < SOURCES_KEPT && !kept.sources.includes(source)) kept.sources.push(source);
      }
    }
  }

  list(): Warning[] {
    return [...this.#byMessage.values()];
  }
}
