import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ROOT } from '../support/cli.ts';

export const SHARED = resolve(ROOT, '../shared');
export const CORPUS = `${SHARED}/corpus`;

export const SOURCES = readFileSync(`${CORPUS}/EXPECTED.tsv`, 'utf8')
  .trim()
  .split('\n')
  .slice(1)
  .map((line) => line.split('\t'))
  .map(([source, requests, loggedCostUsd, readDenials]) => ({
    source,
    requests: Number(requests),
    loggedCostUsd: Number(loggedCostUsd),
    readDenials: Number(readDenials),
  }));

export function recording(name, version = '2.1.358') {
  const folder = `${SHARED}/recordings/${version}/${name}`;
  return { folder, projects: `${folder}/projects`, truth: JSON.parse(readFileSync(`${folder}/truth.json`, 'utf8')) };
}
