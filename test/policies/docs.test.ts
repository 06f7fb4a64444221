import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BUILT_INS } from '../../src/policies/registry.ts';
import { ROOT } from '../support/cli.ts';

test('the docs name every built-in and each of its options', () => {
  const pages = ['policies', 'settings'].map((page) => readFileSync(`${ROOT}docs/${page}.md`, 'utf8')).join('\n');
  const words = BUILT_INS.flatMap(({ name, options }) => [name, ...Object.keys(options)]);
  expect(words.filter((word) => !pages.includes(`\`${word}\``))).toEqual([]);
});
