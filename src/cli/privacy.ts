import { dataFolder } from '../base/own-folders.ts';
import { UsageError } from '../base/usage-error.ts';
import { scrub } from '../redact/scrub.ts';
import type { OutputFlags } from './flags.ts';

/** An output model made safe for where the flags send it. Markdown and HTML are made to be shared. */
export async function scrubFor<Model>(model: Model, flags: OutputFlags): Promise<Model> {
  return scrub(model, {
    shared: flags.markdown === true || flags.html !== undefined,
    titles: flags.titles,
    labelKey: flags.redact ? await labelKey() : undefined,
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
