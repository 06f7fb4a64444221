// A made-up parcel service, for an experiment without a repository. Each of its three large modules holds one rule that
// the task needs, in the midst of much that it does not, so a model has to find its way through all of them.
import type { DraftedTask } from './from-commits.ts';
import type { HiddenFile } from './load-experiment.ts';

const SYLLABLES = ['Al', 'Bre', 'Cor', 'Dun', 'El', 'Fen', 'Gar', 'Hol', 'Ivy', 'Kes', 'Lor', 'Mar'];
const ENDINGS = ['bury', 'dale', 'ford', 'mouth', 'wick', 'ton'];
const TOWNS = SYLLABLES.flatMap((start) => ENDINGS.map((end) => start + end));
const GOODS = ['books', 'glass', 'paint', 'seeds', 'tools', 'wine', 'wool', 'tea', 'tiles', 'toys', 'lamps', 'rope'];
const PACKINGS = ['loose', 'boxed', 'crated', 'wrapped', 'drummed', 'palleted'];
const KINDS = GOODS.flatMap((goods) => PACKINGS.map((packing) => `${packing}-${goods}`));

/** A module of many like entries, with one rule halfway down. */
function largeModule(opening: string, entries: string[], rule: string, closing: string): string {
  const middle = entries.length >> 1;
  return `${[opening, ...entries.slice(0, middle), rule, ...entries.slice(middle), closing].join('\n\n')}\n`;
}

const depots = largeModule(
  `// Where parcels are handed in and delivered.\nconst depots = new Map();\nconst add = (depot) => depots.set(depot.town, depot);`,
  TOWNS.map(
    (town, at) => `add({
  town: '${town}',
  zone: ${(at % 4) + 1},
  reachedBy: '${at % 9 === 4 ? 'ferry' : 'road'}',
  opens: '0${6 + (at % 3)}:30',
  closes: '${16 + (at % 4)}:00',
  note: 'Bay ${(at % 7) + 1} takes parcels for ${TOWNS[(at * 5 + 3) % TOWNS.length]} until the last van of the day has left.',
});`,
  ),
  `/** A crossing is paid once, even when both ends of a journey need one. */
function crossingCents(from, to) {
  return [from, to].some((town) => depots.get(town).reachedBy === 'ferry') ? 650 : 0;
}`,
  `function zonesApart(from, to) {
  return Math.abs(depots.get(from).zone - depots.get(to).zone);
}

module.exports = { zonesApart, crossingCents };`,
);

const goods = largeModule(
  `// What may be sent, and how it is handled.\nconst kinds = new Map();\nconst add = (kind) => kinds.set(kind.name, kind);`,
  KINDS.map(
    (name, at) => `add({
  name: '${name}',
  packingGrams: ${100 + (at % 6) * 150},
  stackable: ${at % 5 !== 0},
  insuredUpToCents: ${5000 + (at % 8) * 2500},
  shelf: '${'ABCDEF'[at % 6]}${(at % 11) + 1}',
  note: 'Keep apart from ${KINDS[(at * 7 + 5) % KINDS.length]}, and turn the label towards the door of the van.',
});`,
  ),
  `/** Carriers bill the goods with their packing, rounded up to half a kilogram. */
function billedGrams(name, grams) {
  return Math.ceil((grams + kinds.get(name).packingGrams) / 500) * 500;
}`,
  `module.exports = { billedGrams, isKnown: (name) => kinds.has(name) };`,
);

const accounts = largeModule(
  `// Customers with a contract.\nconst accounts = new Map();\nconst add = (account) => accounts.set(account.id, account);`,
  TOWNS.map(
    (town, at) => `add({
  id: 'C${100 + at}',
  name: '${town} ${GOODS[at % GOODS.length]} traders',
  rebatePercent: ${(at % 4) * 5},
  suspended: ${at % 10 === 7},
  paysWithinDays: ${14 + (at % 3) * 8},
  note: 'Invoices go to the office in ${TOWNS[(at * 11 + 1) % TOWNS.length]} on the first working day of the month.',
});`,
  ),
  `/** The contract covers carriage only, and never what is passed on to a ferry. A suspended account pays in full. */
function rebateCents(id, carriageCents) {
  const account = accounts.get(id);
  return account && !account.suspended ? Math.floor((carriageCents * account.rebatePercent) / 100) : 0;
}`,
  `module.exports = { rebateCents };`,
);

const quote = `const { zonesApart } = require('./depots.js');
const { isKnown } = require('./goods.js');

/** The price of sending one parcel, in cents. */
function quote({ from, to, kind, grams }) {
  if (!isKnown(kind)) throw new Error(\`We do not carry \${kind}\`);
  return 400 + 150 * zonesApart(from, to) + Math.ceil(grams / 500) * 60;
}

module.exports = { quote };
`;

const testOf = (
  cases: [name: string, parcel: string, cents: number][],
): string => `const assert = require('node:assert');
const { test } = require('node:test');
const { quote } = require('../src/quote.js');

${cases.map(([name, parcel, cents]) => `test('${name}', () => {\n  assert.strictEqual(quote({ ${parcel} }), ${cents});\n});\n`).join('\n')}`;

function filesOf(texts: Record<string, string>): HiddenFile[] {
  return Object.entries(texts).map(([place, text]) => ({ place, content: Buffer.from(text), mode: 0o644 }));
}

export const STARTER_FILES: HiddenFile[] = filesOf({
  'package.json': `${JSON.stringify({ name: 'parcels', private: true, type: 'commonjs', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'README.md': '# Parcels\n\nPrices for a small parcel service. Run the tests with `node --test`.\n',
  'src/depots.js': depots,
  'src/goods.js': goods,
  'src/accounts.js': accounts,
  'src/quote.js': quote,
  'test/quote.test.js': testOf([
    ['a light parcel', "from: 'Albury', to: 'Aldale', kind: 'loose-books', grams: 300", 610],
  ]),
});

export const STARTER_TASK: DraftedTask = {
  name: 'quote',
  prompt:
    'Our quotes differ from our invoices. quote() in src/quote.js leaves out three things that the invoices have: the ' +
    'packing, journeys over water, and the contract of a customer whose id is given as `account`. The rules for all ' +
    'three are already somewhere in src. Make quote() follow them.',
  check: 'node --test',
  hidden: filesOf({
    'test/invoices.test.js': testOf([
      ['packing counts', "from: 'Albury', to: 'Aldale', kind: 'crated-books', grams: 700", 730],
      ['a ferry is paid once', "from: 'Alwick', to: 'Cordale', kind: 'loose-books', grams: 300", 1260],
      ['no rebate on a ferry', "from: 'Albury', to: 'Alwick', kind: 'loose-books', grams: 300, account: 'C102'", 1064],
      ['a suspended account', "from: 'Albury', to: 'Aldale', kind: 'loose-books', grams: 300, account: 'C107'", 610],
    ]),
  }),
};
