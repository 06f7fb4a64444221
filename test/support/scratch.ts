import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const made = [];

/** A fresh folder holding `files`. Scripts with a #! line are made executable. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hr-test-')));
  made.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: String(content.slice(0, 2)) === '#!' ? 0o755 : 0o644 });
  }
  return folder;
}

export function scratchFile(name, content) {
  return join(scratch({ [name]: content }), name);
}

export function removeScratch() {
  for (const folder of made.splice(0)) rmSync(folder, { recursive: true, force: true });
}
