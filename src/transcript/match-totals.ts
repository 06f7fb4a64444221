import { sum } from '../base/lists.ts';
import { namesNoModel } from '../session/model.ts';
import type { Request } from '../session/session.ts';
import { noUsage, promptTokens, type Usage, writtenTokens } from '../session/usage.ts';
import type { UsageByModel } from './file-log.ts';
import { addToModel } from './read-usage.ts';

export function loggedUsage(requests: Request[]): UsageByModel {
  const logged: UsageByModel = new Map();
  for (const request of requests) {
    for (const { model, usage } of [request, ...request.extras]) addToModel(logged, model, usage);
  }
  return logged;
}

export function difference(total: UsageByModel, base: UsageByModel | undefined): UsageByModel {
  const rest: UsageByModel = new Map();
  for (const [model, usage] of total) addToModel(rest, model, usage);
  for (const [model, usage] of base ?? []) addToModel(rest, model, usage, -1);
  return rest;
}

function holds(held: Usage, part: Usage): boolean {
  return held.cacheRead >= part.cacheRead && writtenTokens(held) >= writtenTokens(part) && held.output >= part.output;
}

export function covers(total: UsageByModel, part: UsageByModel): boolean {
  return [...part].every(([model, usage]) => holds(total.get(model) ?? noUsage(), usage));
}

export interface Aligned {
  used: UsageByModel;
  /** What the total calls each model that the rows name differently. */
  totalNames: Map<string, string>;
}

/**
 * A total names the model that was asked for, and a row the one that answered. Where a name is only in the rows, its
 * tokens are found in the total by their counts, and put under that name.
 */
export function alignNames(total: UsageByModel, logged: UsageByModel): Aligned {
  const used = difference(total, undefined);
  const totalNames = new Map<string, string>();
  const unmatched = [...logged].filter(([model]) => !total.has(model));
  for (const [model, usage] of unmatched.sort(([, a], [, b]) => promptTokens(b) - promptTokens(a))) {
    const spare = [...difference(used, logged)].filter(([name]) => used.has(name));
    const fitting = spare.filter(([, rest]) => holds(rest, usage) && promptTokens(rest) > 0);
    // A run that failed reports less than its rows, so nothing need fit.
    const choices = fitting.length > 0 ? fitting : spare.filter(([name]) => !logged.has(name) && namesNoModel(name));
    // Rows with no counts are the main conversation, which is the largest part.
    const size = promptTokens(usage) || sum(choices, ([, rest]) => promptTokens(rest));
    const gap = (rest: Usage): number => Math.abs(promptTokens(rest) - size);
    const [name, rest] = choices.sort(([, a], [, b]) => gap(a) - gap(b))[0] ?? [];
    if (name === undefined || !rest) continue;
    const moved = logged.has(name) ? usage : rest;
    addToModel(used, model, moved);
    if (logged.has(name)) addToModel(used, name, moved, -1);
    else used.delete(name);
    totalNames.set(model, totalNames.get(name) ?? name);
  }
  return { used, totalNames };
}

/** A total may not split its writes by lifetime. The result's own usage does, for the main conversation. */
export function splitWrites(used: UsageByModel, main: Usage | undefined): void {
  const entries = [...used.values()];
  if (!main || entries.some((usage) => usage.write1h > 0)) return;
  const gap = (usage: Usage): number => Math.abs(promptTokens(usage) - promptTokens(main));
  let left = main.write1h;
  for (const usage of entries.sort((a, b) => Number(holds(b, main)) - Number(holds(a, main)) || gap(a) - gap(b))) {
    usage.write1h = Math.max(0, Math.min(left, usage.write5m));
    usage.write5m -= usage.write1h;
    left -= usage.write1h;
  }
}

/** A proxy's stream may hold only estimates, with the whole prompt as input. The total says how much of it was. */
export function correctEstimates(requests: Request[], used: UsageByModel): void {
  for (const [model, total] of used) {
    const own = requests.filter((request) => request.model === model);
    const input = sum(own, ({ usage }) => usage.input);
    const allInput = input === sum(own, ({ usage }) => promptTokens(usage));
    if (!allInput || input <= total.input || promptTokens(total) === total.input) continue;
    for (const request of own) {
      request.usage = { ...request.usage, input: Math.floor((request.usage.input * total.input) / input) };
    }
  }
}
