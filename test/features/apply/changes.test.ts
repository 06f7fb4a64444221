import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesFor, withChanges, withoutChanges } from '../../../src/applied/changes.ts';
import { mergeSettings } from '../../../src/policy-contract/merge-settings.ts';

const fileOf = (text) => ({ path: 'settings.json', target: 'settings.json', text });
const edited = (text, wanted) => withChanges(fileOf(text), changesFor(fileOf(text), wanted));
const parsed = (text) => JSON.parse(text.replace(/^\ufeff/, ''));
const WANTED = { promptCacheTtl: '1h', permissions: { deny: ['Workflow'] } };

test.each([
  [
    'tabs, CRLF, a byte order mark and no final newline',
    '\ufeff{\r\n\t"a": [1,  2]\r\n}',
    '\ufeff{\r\n\t"a": [1,  2],\r\n\t"promptCacheTtl": "1h",\r\n\t"permissions": {\r\n\t\t"deny": [\r\n\t\t\t"Workflow"\r\n\t\t]\r\n\t}\r\n}',
  ],
  [
    'four spaces and a list on one line',
    '{\n    "promptCacheTtl" :"5m",\n    "permissions": {\n        "deny": ["Bash(rm *)"]\n    }\n}\n',
    '{\n    "promptCacheTtl" :"1h",\n    "permissions": {\n        "deny": ["Bash(rm *)", "Workflow"]\n    }\n}\n',
  ],
  [
    'an empty list',
    '{\n  "permissions": {\n    "deny": []\n  }\n}\n',
    '{\n  "permissions": {\n    "deny": [\n      "Workflow"\n    ]\n  },\n  "promptCacheTtl": "1h"\n}\n',
  ],
  [
    'one line, and numbers that JavaScript would respell',
    '{"n":1.0,"big":12345678901234567890,"permissions":{}}',
    '{"n":1.0,"big":12345678901234567890,"permissions":{"deny": ["Workflow"]}, "promptCacheTtl": "1h"}',
  ],
])('keeps the style of a file with %s', (_, before, after) => {
  expect(edited(before, WANTED)).toBe(after);
});

const tools = fc.uniqueArray(fc.constantFrom('Workflow', 'Skill', 'Bash(rm *)', 'é"\\'));
const settingsWith = (deny, more = {}) =>
  fc.record(
    {
      ...more,
      model: fc.string(),
      autoCompactWindow: fc.nat(3),
      permissions: fc.record({ ...more, deny }, { requiredKeys: more.other ? [] : ['deny'], noNullPrototype: true }),
      env: fc.record({ ...more, A: fc.string() }, { requiredKeys: more.other ? [] : ['A'], noNullPrototype: true }),
    },
    { requiredKeys: [], noNullPrototype: true },
  );
const saved = fc
  .tuple(
    settingsWith(tools, { other: fc.jsonValue({ maxDepth: 2 }) }),
    fc.constantFrom('', '\t', '  ', '    '),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\ufeff'),
    fc.constantFrom('', '\n'),
  )
  .map(([settings, indent, newline, bom, end]) =>
    `${bom}${JSON.stringify(settings, null, indent)}${end}`.replaceAll('\n', newline),
  );

test('an edit is the merge, is needed once, and is taken back without a backup', () => {
  fc.assert(
    fc.property(saved, settingsWith(tools.filter((list) => list.length > 0)), (text, wanted) => {
      const changes = changesFor(fileOf(text), wanted);
      const after = withChanges(fileOf(text), changes);
      expect(parsed(after)).toEqual(mergeSettings(parsed(text), wanted));
      expect(changesFor(fileOf(after), wanted)).toEqual([]);
      expect(withoutChanges(fileOf(after), changes)).toBe(text);
    }),
    { numRuns: 500 },
  );
});
