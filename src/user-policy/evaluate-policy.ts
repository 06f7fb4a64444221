import { Console } from 'node:console';
import { createRequire, SourceMap } from 'node:module';
import { compileFunction } from 'node:vm';
import { UsageError } from '../base/usage-error.ts';
import type { PolicyDefinition } from '../policy-contract/define-policy.ts';
import { checkDefinition } from './check-definition.ts';
import * as api from './policy-api.ts';

/** A policy file as one CommonJS text. */
export interface CompiledPolicy {
  code: string;
  /** Its source map. */
  map?: string;
}

const FRAME = /hookreplay-policy:(\d+):(\d+)/;

export function evaluatePolicy(source: CompiledPolicy, name: string): PolicyDefinition {
  const module = { exports: {} as { default?: unknown } };
  // Only Node's own modules are left to load, so any base will do.
  const load = (id: string): unknown => (id === 'hookreplay' ? api : createRequire(process.execPath)(id));
  try {
    // Stdout holds a report or a hook's answer, so the policy's console writes to stderr.
    compileFunction(`'use strict';${source.code}`, ['module', 'exports', 'require', 'console'], {
      filename: 'hookreplay-policy',
    })(module, module.exports, load, new Console(process.stderr));
  } catch (error) {
    throw new UsageError(`${name} failed while it was loading: ${describeThrown(error, source)}`);
  }
  if (module.exports.default === undefined)
    throw new UsageError(`${name} has no default export. End it with: export default definePolicy({ … })`);
  return checkDefinition(module.exports.default, name);
}

/** An error's message, with the line of the user's code that it came from. */
export function describeThrown(error: unknown, source: object): string {
  if (!(error instanceof Error)) return String(error);
  const [, line, column] = FRAME.exec(error.stack ?? '') ?? [];
  const { map } = source as Partial<CompiledPolicy>;
  if (!map || !line) return error.message;
  const entry = new SourceMap(JSON.parse(map)).findEntry(Number(line) - 1, Number(column) - 1);
  return 'originalLine' in entry
    ? `${error.message} (${entry.originalSource}:${entry.originalLine + 1})`
    : error.message;
}
