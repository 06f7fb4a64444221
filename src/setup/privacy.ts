import { dataFolder } from '../base/own-folders.ts';
import { UsageError } from '../base/usage-error.ts';
import type { Warning } from '../base/warnings.ts';
import { scrub } from '../redact/scrub.ts';
import type { Audience } from './asked.ts';

/** An output model made safe for where it goes. Markdown and HTML are made to be shared. */
export async function scrubFor<Model>(model: Model, asked: Audience): Promise<Model> {
  return scrub(model, {
    shared: asked.markdown === true || asked.html !== undefined,
    titles: asked.titles,
    labelKey: asked.redact ? await labelKey() : undefined,
  });
}

export async function labelFor(kind: string, text: string): Promise<string> {
  return (await import('../redact/label.ts')).label(kind, text, await labelKey());
}

let key: Promise<Uint8Array> | undefined;

function labelKey(): Promise<Uint8Array> {
  key ??= loadKey();
  return key;
}

async function loadKey(): Promise<Uint8Array> {
  const { newKey, storedKey } = await import('../redact/label-key.ts');
  try {
    return storedKey(dataFolder());
  } catch (error) {
    if (error instanceof UsageError) throw error;
    // The error's own text would name the home folder, which --redact is there to hide.
    const { code } = error as NodeJS.ErrnoException;
    process.stderr.write(`warning: your data folder cannot keep a key (${code}), so labels hold for this run only\n`);
    return newKey();
  }
}

/** Warnings as they are shown: redacted if need be, each with its first place. */
export async function placeWarnings(warnings: Warning[], asked: Audience): Promise<Warning[]> {
  return (await scrubFor(warnings, asked)).map((warning) => ({
    ...warning,
    message: `${warning.message}: ${warning.sources[0]}`,
  }));
}
