import { UsageError } from '../base/usage-error.ts';
import type { Warnings } from '../base/warnings.ts';
import { reachesModel } from './decide-event.ts';
import { findScripts, POWERSHELL } from './find-scripts.ts';
import { type HookEvent, OPTIONAL_EVENTS, USUAL_EVENTS } from './hook-source.ts';
import { nameMatcher } from './matches-call.ts';
import type { Events, HandlerEntry } from './settings-file.ts';

export interface Plugin {
  root: string;
  description: string;
}

export interface Handler {
  event: HookEvent;
  /** Takes the tool's name, or for a session event its cause. */
  matches: (name: string) => boolean;
  /** Its `if` rule. */
  rule?: string;
  /** As configured, which is how the client names it to the model. */
  label: string;
  argv: string[];
  /** Its own `timeout`. */
  timeoutMs?: number;
  blocksOnFailure?: boolean;
  /** The file that declares it. */
  file: string;
  plugin?: Plugin;
}

/** What is the same for all the hooks that one command line reads. */
export interface ConfigReading {
  /** Beside the usual ones. */
  events: readonly HookEvent[];
  warnings: Warnings;
  /** Gathers the parts that could change the bill, and that cannot be replayed. */
  untried: string[];
}

const MAX_TIMER_MS = 2 ** 31 - 1;

/** `projects` are the folders in which a relative script may be. */
export function toHandlers(
  declared: Events,
  file: string,
  projects: string[],
  { events, warnings, untried }: ConfigReading,
): Handler[] {
  const handlers: Handler[] = [];
  for (const [name, groups] of Object.entries(declared)) {
    const event = [...USUAL_EVENTS, ...events].find((known) => known === name);
    for (const { matcher, hooks } of groups) {
      for (const hook of hooks) {
        const skipped = whyNotReplayed(hook) ?? (event ? undefined : whyNotThisEvent(name));
        if (skipped || !event) {
          warnings.add('hook-not-replayed', file, skipped);
          if (reachesModel(name) && (hook.asyncRewake || (hook.type !== 'command' && !hook.async)))
            untried.push(`a ${name} hook ${hook.asyncRewake ? 'with asyncRewake' : `of type ${hook.type}`}`);
          continue;
        }
        if (!hook.command) throw new UsageError(`${file}: a ${name} hook of type command has no "command".`);
        handlers.push({
          event,
          matches: nameMatcher(matcher ?? '', file),
          rule: hook.if,
          label: hook.command,
          argv:
            hook.shell === 'powershell' && !hook.args
              ? [POWERSHELL, '-NoProfile', '-Command', hook.command]
              : findScripts(hook.command, hook.args, projects),
          timeoutMs: hook.timeout && Math.min(MAX_TIMER_MS, hook.timeout * 1000),
          blocksOnFailure: hook.onFailure === 'block',
          file,
        });
      }
    }
  }
  return handlers;
}

function whyNotReplayed({ type, async, asyncRewake }: HandlerEntry): string | undefined {
  if (type !== 'command') return `type ${type}`;
  return async || asyncRewake ? 'async' : undefined;
}

function whyNotThisEvent(name: string): string {
  return OPTIONAL_EVENTS.some((event) => event === name) ? `event ${name}; --events ${name} runs it` : `event ${name}`;
}
