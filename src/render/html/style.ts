/** A table says which of these widths it needs. With less room, each of its rows becomes a block. */
export const TABLE_WIDTHS = [280, 360, 440, 520, 620, 740, 1000];

function stacked(px: number): string {
  const table = `.needs-${px}`;
  return `@container (width < ${px}px) {
  ${table}, ${table} tbody { display: block; }
  ${table} thead, ${table} td:empty, ${table} .ornament { display: none; }
  ${table} tr { display: flex; flex-wrap: wrap; gap: 4px 8px; padding: 10px 0; border-top: 1px solid var(--rule); }
  ${table} td.right, ${table} td { flex: 1 0 3.6em; width: auto; max-width: 100%; padding: 0; border: 0; text-align: left; }
  ${table} td::before { content: attr(data-title); display: block; color: var(--dim); font-size: .8em; }
  ${table} td:is(:first-child:not(.right), .long, .drawn, .ranged) { flex-basis: 100%; }
  ${table} td:first-child:not(.right) { font-weight: 600; }
  ${table} td:first-child:not(.right)::before { content: none; }
}`;
}

/** The page's one style sheet. Blue is what was spent, green a saving and red a loss. Paper is always light. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: #fff; --panel: #f4f6f9; --rule: #e2e6ec; --strong: #171c26; --dim: #5b6575; --soft: #a9c0e4;
  --accent: #2559b8; --good: #11734b; --bad: #b8322e; --warn: #96580a;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --paper: #12151b; --panel: #1b2029; --rule: #2b323e; --strong: #e7eaef; --dim: #9ba5b5; --soft: #47649a;
    --accent: #7fb0ff; --good: #5ccb95; --bad: #ff8a84; --warn: #e6b25c;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; background: var(--paper); color: var(--strong); overflow-wrap: anywhere;
  font: 16px/1.5 system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif;
}
main { max-width: 880px; margin: 0 auto; padding: 48px 32px 64px; }
h1, h2, p, figure, ul { margin: 0; }
h1 { font-size: 1.06em; }
h2 { font-size: 1.3em; line-height: 1.3; letter-spacing: -.01em; }
header { break-inside: avoid; break-after: avoid; }
header p { margin-top: 4px; color: var(--dim); font-size: .94em; }
main > header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 24px;
  padding-bottom: 12px; border-bottom: 2px solid var(--strong); }
section { margin-top: 56px; }
main > header + section { margin-top: 32px; }
:is(section, .folded) > * + * { margin-top: 20px; }
:is(section, .folded) > :where(p, .labelled, .table, details) + :is(p, .labelled, details) { margin-top: 10px; }
section > :not(header) + p:has(> .strong:first-child) { margin-top: 28px; }
b, .strong, .selected, .label { font-weight: 600; }
code { font: .88em/1.5 ui-monospace, 'SF Mono', Menlo, Consolas, monospace; white-space: pre-wrap; }
.dim { color: var(--dim); } .accent { color: var(--accent); } .soft { color: var(--soft); }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); }
.lead { font-size: 1.7em; font-weight: 500; line-height: 1.28; letter-spacing: -.02em; }
.lead :is(.strong, .good, .bad) { font-weight: 700; }
.small { color: var(--dim); font-size: .85em; }
.command { width: fit-content; padding: 8px 14px; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--panel); user-select: all; break-before: avoid; }
.labelled { display: grid; grid-template-columns: 9em minmax(0, 1fr); column-gap: 16px; break-inside: avoid; }
.figures, table, .plot, .legend { font-variant-numeric: tabular-nums; }
section > .figures { margin-block: 28px; }
.figures { display: grid; grid-template-columns: auto auto minmax(0, 1fr); gap: 2px 20px; align-items: center; break-inside: avoid; }
.figures .label { grid-column: 1; }
.figures .amount { font-size: 1.4em; font-weight: 700; letter-spacing: -.02em; line-height: 1.2; text-align: right; white-space: nowrap; }
.figures .drawing { height: 20px; }
.figures p { grid-column: 3; margin-bottom: 12px; color: var(--dim); font-size: .88em; }
.figures p:last-child { margin-bottom: 0; }
svg { overflow: visible; fill: currentColor; }
.drawing { display: block; width: 100%; height: 10px; }
.drawing line { stroke: var(--dim); }
.drawing .track { fill: var(--dim); opacity: .3; }
.drawing text { font-size: 22px; text-anchor: middle; dominant-baseline: central; }
.axis { display: flex; justify-content: space-between; gap: 12px; white-space: nowrap; }
.range { display: block; padding: 7px 92px; }
.range .drawing text { fill: var(--dim); font-size: 12px; text-anchor: start; }
.range .drawing .from { text-anchor: end; }
.table { container-type: inline-size; }
table { width: 100%; border-collapse: collapse; font-size: .94em; }
th, td { padding: 8px 0 8px 20px; text-align: left; vertical-align: baseline; }
th { padding-top: 0; color: var(--dim); font-size: .85em; font-weight: 500; overflow-wrap: normal; vertical-align: bottom; }
td { border-top: 1px solid var(--rule); white-space: nowrap; }
tr { break-inside: avoid; }
tr > :first-child { padding-left: 0; }
td code { white-space: inherit; }
td small { display: block; color: var(--dim); font-size: .87em; font-weight: 400; }
.right { width: 1%; text-align: right; }
td.long { white-space: normal; }
td.right.long { width: auto; }
td.ornament, td.drawn { width: 24%; }
td.drawn.large { width: 80%; }
td.ranged { width: 48%; vertical-align: top; }
@container (width >= 600px) { th.right { white-space: nowrap; } }
@container (width < 600px) { .ornament { display: none; } }
@container (width < 400px) { th, td { padding-left: 12px; } }
${TABLE_WIDTHS.map(stacked).join('\n')}
figure { break-inside: avoid; }
figcaption { margin-bottom: 8px; font-size: .94em; font-weight: 600; }
.plot { padding: 0 16px 0 52px; }
.plot > svg { display: block; width: 100%; }
.plot text { fill: var(--dim); font-size: 12px; text-anchor: middle; }
.plot .tick { text-anchor: end; }
.cut { stroke: var(--dim); stroke-dasharray: 2 4; opacity: .6; }
.dense rect { stroke: currentColor; stroke-width: .6; }
.grid { stroke: var(--rule); }
.area { opacity: .1; }
.curve { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.dashed { stroke-width: 1.5; stroke-dasharray: 4 3; }
.mark { stroke: var(--paper); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 22px; margin: 8px 0 4px; padding: 0; font-size: .88em; }
.legend li { display: flex; align-items: center; gap: 6px; }
.legend .drawing { width: 10px; }
.key { flex: none; width: 20px; height: 14px; }
.split > .drawing { height: 22px; }
summary { color: var(--dim); font-size: .9em; cursor: pointer; break-after: avoid; }
summary:hover, details[open] > summary { color: var(--strong); }
.folded { padding: 14px 0 18px; }
.folded > p:not(.small) { font-size: .9em; }
@media screen and (max-width: 560px) {
  main { padding: 24px 16px 40px; }
  section { margin-top: 40px; }
  main > header + section { margin-top: 20px; }
  .lead { font-size: 1.35em; }
  .labelled { display: block; }
  .figures { grid-template-columns: minmax(0, 1fr) auto; row-gap: 4px; }
  .figures :is(.drawing, p) { grid-column: 1 / -1; }
  .figures .drawing { height: 12px; }
  .legend > .dim { width: 100%; }
  .spare { display: none; }
}
@page { margin: 16mm; }
@media print {
  :root { color-scheme: light; }
  body { font-size: 12.5px; print-color-adjust: exact; }
  main { max-width: none; padding: 0; }
  section { margin-top: 28px; }
  th, td { padding-block: 5px; }
  summary { list-style: none; color: var(--strong); font-weight: 600; }
  details::details-content { content-visibility: visible; }
  details, .table { break-inside: avoid; }
  .small { break-before: avoid; }
  .folded { padding: 6px 0; }
}
`;
