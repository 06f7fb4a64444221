import { render } from 'ink';
import type { ReactElement } from 'react';
import type { Page } from '../../render/page.ts';
import { blocksOf, Stack } from '../../render/terminal/sections.tsx';
import { Colour } from '../../render/terminal/text.tsx';

export interface LiveScreen {
  redraw(): void;
  close(): void;
}

// For the clocks.
const REDRAW_MS = 1000;

/** Keeps a page on the screen, and takes it off when closed. Ctrl-C stays a signal, since no key is read. */
export function showLive(pageOf: (rows: number) => Page, stream: NodeJS.WriteStream, colour: boolean): LiveScreen {
  const frame = (): ReactElement => (
    <Colour value={colour}>
      <Stack blocks={blocksOf(pageOf(stream.rows || 24), stream.columns || 80)} />
    </Colour>
  );
  const app = render(frame(), { stdout: stream, patchConsole: false, exitOnCtrlC: false });
  const redraw = (): void => app.rerender(frame());
  const timer = setInterval(redraw, REDRAW_MS);
  return {
    redraw,
    close() {
      clearInterval(timer);
      app.rerender(null);
      app.unmount();
    },
  };
}
