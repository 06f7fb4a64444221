import { descendsFrom, type Layout } from '../../simulator/lay-out-blocks.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Step } from './step.ts';

const READS_REMEMBERED = 8;
// A shorter text can turn up in an earlier read by chance.
const MIN_TEXT_CHARS = 40;
const READ_DEMANDED = /has not been read yet|(modified|changed) since (it was )?(last )?read|unexpectedly modified/i;

/** The calls that read text which an earlier read of the same file had already put in the context. */
export function findRereads(steps: Step[], workspace: Workspace, layouts: Layout[]): Set<number> {
  const earlier = new Map<string, { text: string; layout: Layout }[]>();
  const rereads = new Set<number>();
  for (const step of steps) {
    const { recorded, call } = step;
    // The client refused an edit until the file was read again, so that read is no waste.
    if (call.path !== undefined && recorded.result?.isError && READ_DEMANDED.test(recorded.result.text.slice(0, 300)))
      earlier.delete(call.path);
    const text = fileText(step);
    if (text === undefined || text.length < MIN_TEXT_CHARS) continue;
    const [path, ...others] = workspace.pathsRead(recorded);
    if (path === undefined || others.length > 0) continue;
    const layout = layouts[recorded.request.index] as Layout;
    const seen = earlier.get(path) ?? [];
    if (seen.some((read) => descendsFrom(layout, read.layout) && read.text.includes(text))) rereads.add(recorded.index);
    else earlier.set(path, [{ text, layout }, ...seen].slice(0, READS_REMEMBERED));
  }
  return rereads;
}

function fileText({ recorded: { result }, call, output }: Step): string | undefined {
  if (!result || result.isError || result.shortened) return undefined;
  if (result.view?.kind === 'text') return result.view.content?.trim();
  return call.command?.reads.length && !call.command.otherOutput ? output?.raw?.text.trim() : undefined;
}
