/** A src/quote.js that does the starter's task. */
export const SOLUTION = `const { rebateCents } = require('./accounts.js');
const { crossingCents, zonesApart } = require('./depots.js');
const { billedGrams } = require('./goods.js');

function quote({ from, to, kind, grams, account }) {
  const carriage = 400 + 150 * zonesApart(from, to) + (billedGrams(kind, grams) / 500) * 60;
  return carriage - rebateCents(account, carriage) + crossingCents(from, to);
}

module.exports = { quote };
`;
