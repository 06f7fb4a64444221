// A carriage return redraws a progress bar, but it also ends the rows of some files. When in doubt, a frame is data.

const FIGURE = /(?<![\d./])(\d{1,12}(?:\.\d{1,6})?) ?(%|\/ ?\d{1,12}(?![\d/]))/;
const SPINNER = /^\s*[⠀-⣿◐-◓◴-◷]|^[|/\\-] (?=[A-Za-z])|(?<=[A-Za-z.] )[|/\\-]$/;
const BAR = /[\s#=>.*|\-─-▟]/g;
// Not `\P{L}`: building that class would slow every start of the exported hook.
const NOT_WORDS = /[ -@[-`{-~─-▟]/g;
const FIELD_SEPARATOR = /\t|[,;](?! )/;

interface Frame {
  /** What stays the same while one bar advances. */
  label: string;
  progress: number;
}

function readFrame(text: string): Frame | undefined {
  if (FIELD_SEPARATOR.test(text)) return undefined;
  const still = text.replace(SPINNER, '');
  const figure = FIGURE.exec(still);
  if (!figure) return still === text ? undefined : { label: still.trim(), progress: 0 };
  const before = still.slice(0, figure.index).replace(BAR, '');
  // Sizes, rates and times follow the figure, and change with it.
  const after = still.slice(figure.index + figure[0].length).replace(NOT_WORDS, '');
  return { label: `${before}\n${figure[2]}\n${after}`, progress: Number(figure[1]) };
}

/** Drops the frames of one line that a later state of the same bar or spinner drew over, unless `keeps` wants them. */
export function dropRedrawnFrames(line: string, keeps: (frame: string) => boolean): string {
  const texts = line.split('\r').filter((text) => text.trim() !== '');
  if (texts.length < 2) return line;
  const frames = texts.map(readFrame);
  const advances = frames.map((frame, index) => {
    const next = frames[index + 1];
    return frame && next?.label === frame.label ? next.progress >= frame.progress : undefined;
  });
  // Figures that go up and down are a column of data.
  if (advances.includes(false) || !advances.includes(true)) return line;
  return texts.filter((text, index) => !advances[index] || keeps(text)).join('\r') + (line.endsWith('\r') ? '\r' : '');
}
