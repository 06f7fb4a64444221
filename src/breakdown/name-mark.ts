// A session's answers may be cached, so they stand a mark in for each program and path. `Names` reads the text back.
export const MARK = /\0(\d+)$/;

export function nameMark(name: number): string {
  return `\0${name}`;
}
