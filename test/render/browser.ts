import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import { scratch } from '../support/scratch.ts';

export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find((path) => existsSync(path));

/** Starts Chromium for a suite. What it returns opens a page offline, and lists each message, error and request. */
export function withBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: CHROMIUM,
      args: ['--disable-gpu', '--disable-quic'],
      env: { PATH: process.env.PATH, HOME: scratch() },
    });
  });
  afterAll(() => browser?.close());

  return async function open(content, options = {}) {
    const path = join(scratch(), 'page.html');
    writeFileSync(path, content);
    const { href } = pathToFileURL(path);
    const tab = await browser.newPage({ offline: true, ...options });
    const trouble = [];
    tab.on('console', (message) => trouble.push(message.text()));
    tab.on('pageerror', (error) => trouble.push(error.message));
    tab.on('request', (request) => request.url() === href || trouble.push(request.url()));
    await tab.goto(href);
    return { tab, trouble };
  };
}

/** With every fold open: the text that runs out of its cell or off the page. */
export function clipped(tab) {
  return tab.evaluate(() => {
    const closed = [...document.querySelectorAll('details:not([open])')];
    for (const fold of closed) fold.open = true;
    const found = [...document.querySelectorAll('td, th, p, li, .amount, .plot text')].filter((element) => {
      const { left, right } = element.getBoundingClientRect();
      const spills = element.matches('td:not(:has(svg)), th, p') && element.scrollWidth > element.clientWidth + 1;
      return element.checkVisibility() && (spills || left < 0 || right > innerWidth);
    });
    for (const fold of closed) fold.open = false;
    return found.map((element) => element.textContent);
  });
}
