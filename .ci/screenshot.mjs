// Turns a terminal capture into the SVG pictures of the docs:
//   tmux capture-pane -e -p | node .ci/screenshot.mjs 80 > docs/report.svg
import { text } from 'node:stream/consumers';

const [CELL, ROW, PADDING] = [8.4, 18, 14];
const [PAPER, INK] = ['#14171c', '#d7dae0'];
const COLOURS = { 31: '#f07178', 32: '#8fd17f', 33: '#e8c46b', 36: '#63c5da' };
const RESETS = {
  0: { colour: INK, bold: false, dim: false, inverse: false },
  22: { bold: false, dim: false },
  27: { inverse: false },
  39: { colour: INK },
};
const CHANGES = { ...RESETS, 1: { bold: true }, 2: { dim: true }, 7: { inverse: true } };

const rows = (await text(process.stdin)).trimEnd().split('\n');
const style = { ...RESETS[0] };
const shapes = [];
rows.forEach((row, index) => {
  const y = PADDING + index * ROW;
  let column = 0;
  for (const [at, piece] of row.split(new RegExp(`${'\x1b'}\\[([\\d;]*)m`)).entries()) {
    if (at % 2) {
      for (const code of piece.split(';'))
        Object.assign(style, COLOURS[code] ? { colour: COLOURS[code] } : CHANGES[code || 0]);
      continue;
    }
    const xOf = (offset) => (PADDING + (column + offset) * CELL).toFixed(1);
    if (style.inverse)
      shapes.push(
        `<rect x="${xOf(0)}" y="${y}" width="${(piece.length * CELL).toFixed(1)}" height="${ROW}" fill="${style.colour}"/>`,
      );
    const look = `fill="${style.inverse ? PAPER : style.colour}"${style.bold ? ' font-weight="bold"' : ''}${style.dim ? ' opacity=".6"' : ''}`;
    // Each word is placed by its column, so that the picture holds in any monospaced font.
    for (const { 0: word, index: offset } of piece.matchAll(/\S+/g)) {
      const safe = word.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
      shapes.push(
        `<text x="${xOf(offset)}" y="${y + 14}" textLength="${(word.length * CELL).toFixed(1)}" ${look}>${safe}</text>`,
      );
    }
    column += piece.length;
  }
});
const size = `width="${Number(process.argv[2]) * CELL + 2 * PADDING}" height="${rows.length * ROW + 2 * PADDING}"`;
console.log(
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="14">`,
);
console.log([`<rect ${size} rx="8" fill="${PAPER}"/>`, ...shapes, '</svg>'].join('\n'));
