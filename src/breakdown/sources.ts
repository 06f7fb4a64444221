import { dirname, resolve } from 'node:path';
import { type Group, mergeGroups } from './groups.ts';

/** Adds up groups named by transcript under the innermost of `paths` that holds each. A path with no request shows too. */
export function groupBySource(byTranscript: Group[], paths: string[]): Group[] {
  const names = paths.map((path) => (path === '-' ? 'stdin' : path));
  const given = new Map(names.map((name) => [resolve(name), name]));
  const sourceOf = (file: string): string => {
    let path = resolve(file);
    while (!given.has(path) && path !== dirname(path)) path = dirname(path);
    return given.get(path) ?? dirname(file);
  };
  return mergeGroups([
    ...byTranscript.map((group) => ({ ...group, key: sourceOf(group.key) })),
    ...[...given.values()].map((key) => ({ key, costUsd: 0, count: 0 })),
  ]);
}
