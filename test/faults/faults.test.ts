// Small inputs that once came out wrong. Each case's `args` run in its folder, which is also the home where `home` is set.
import { cpSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli, ROOT } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

describe.each(['bill', 'client', 'hooks'])('%s', (kind) => {
  const cases = JSON.parse(readFileSync(`${ROOT}test/faults/${kind}/expected.json`, 'utf8'));

  test.each(Object.keys(cases))('%s', async (name) => {
    const { args, home, exit, expect: values } = cases[name];
    const cwd = scratch();
    cpSync(`${ROOT}test/faults/${kind}/${name}`, cwd, { recursive: true });
    const env = home ? { HOME: cwd, CLAUDE_CONFIG_DIR: '' } : {};
    // With no sandbox on the machine, a settings file's hooks are run only after a yes.
    const yes = args.some((arg) => arg.endsWith('settings.json')) ? ['--yes'] : [];
    const { stdout, stderr, status } = await cli([...args, ...yes], { cwd, env });
    expect(status !== 0, stderr).toBe(exit === 'nonzero');
    for (const [path, value] of Object.entries<number | { min?: number; max?: number } | null>(values)) {
      const found = path.split('.').reduce((part, key) => part?.[key], JSON.parse(stdout));
      if (typeof value === 'number') expect(found, path).toBeCloseTo(value, 6);
      else if (value?.min === undefined) expect(found, path).toEqual(value);
      else expect([found >= value.min, found <= (value.max ?? Infinity)], `${path} is ${found}`).toEqual([true, true]);
    }
  });
});
