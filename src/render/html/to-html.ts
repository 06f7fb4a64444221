import { createHash } from 'node:crypto';
import { bar } from '../drawings.ts';
import type { Chart, Figure, Page, Section } from '../page.ts';
import { contextChartMarkup } from './context-chart.ts';
import { dayChartMarkup } from './day-chart.ts';
import { drawingMarkup, splitMarkup } from './drawings.ts';
import { html, inline, type Markup, type Piece } from './markup.ts';
import { SIGNATURE } from './signature.ts';
import { STYLE } from './style.ts';
import { tableMarkup } from './table.ts';

function figureMarkup({ label, amount, share, tone, note }: Figure): Markup {
  return html`<div class="label">${label}</div>
    <div class="amount">${amount}</div>
    ${share !== undefined && drawingMarkup(bar(share, tone))}
    ${note !== undefined && html`<p>${inline(note)}</p>`}`;
}

/** A chart with nothing to show is left out. */
function chartMarkup(title: string, chart: Chart): Markup | false {
  const drawn = chart.form === 'context' ? contextChartMarkup(chart) : dayChartMarkup(chart);
  return drawn && html`<figure>${title !== '' && html`<figcaption>${title}</figcaption>`}${drawn}</figure>`;
}

function sectionMarkup(section: Page[number]): Markup | false {
  if (!section) return false;
  switch (section.kind) {
    case 'title':
      return html`<header><h1>${section.text}</h1><p>${section.detail}</p></header>`;
    case 'heading':
      return html`<header><h2>${section.text}</h2>${section.detail && html`<p>${section.detail}</p>`}</header>`;
    case 'text': {
      const text = html`<p class="${section.look}">${inline(section.text, section.look === 'command' ? Infinity : undefined)}</p>`;
      return section.label === undefined
        ? text
        : html`<div class="labelled"><div class="label">${inline(section.label)}</div>${text}</div>`;
    }
    case 'table':
      return tableMarkup(section.columns, section.rows);
    case 'figures':
      return html`<div class="figures">${section.figures.map(figureMarkup)}</div>`;
    case 'split':
      return splitMarkup(section.parts);
    case 'chart':
      return chartMarkup(section.title, section.chart);
    case 'fold':
      return html`<details><summary>${section.title}</summary><div class="folded">${section.sections.map(sectionMarkup)}</div></details>`;
    case 'gap':
      return false;
  }
}

/** A title stands alone. Each heading opens a part, which holds what follows it. */
function bodyMarkup(page: Page): Piece {
  const parts: Section[][] = [];
  for (const section of page) {
    if (!section || section.kind === 'gap') continue;
    const part = parts.at(-1);
    if (!part || part[0]?.kind === 'title' || section.kind === 'title' || section.kind === 'heading')
      parts.push([section]);
    else part.push(section);
  }
  return parts.map((part) =>
    part[0]?.kind === 'title' ? sectionMarkup(part[0]) : html`\n<section>${part.map(sectionMarkup)}</section>`,
  );
}

/** A page as one file that needs no other, and whose policy forbids any script or request. */
export function toHtml(page: Page, title: string): string {
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    ${{ markup: SIGNATURE }}
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; img-src data:; base-uri 'none'; form-action 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${title}</title>
    <style>${{ markup: STYLE }}</style>
    </head>
    <body><main>${bodyMarkup(page)}</main></body>
    </html>\n`.markup;
}
