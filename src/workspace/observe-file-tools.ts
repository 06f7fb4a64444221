import { exactFacts, type FileState, fileFacts } from '../session/files.ts';
import type { FileChange, FileView } from '../session/session.ts';
import type { Timeline } from './timeline.ts';

export function observeRead(timeline: Timeline, path: string, call: number, view: FileView): void {
  timeline.observe(path, call, stateInView(view));
}

function stateInView(view: FileView): FileState {
  if (view.kind === 'missing') return 'missing';
  if (view.kind === 'too-large') return fileFacts({ seen: true, minBytes: view.minBytes, maxBytes: view.maxBytes });
  if (view.kind !== 'text') return fileFacts({ seen: true, binary: view.kind === 'binary' });

  const { startLine, lines, bytes, fileNewlines: newlines, endsWithNewline } = view;
  const shown = { seen: true, minBytes: bytes, lineBytes: lines > 0 ? bytes / lines : undefined };
  if (newlines === undefined) return fileFacts({ ...shown, minLines: startLine - 1 + lines });
  const counted = { ...shown, minNewlines: newlines, maxNewlines: newlines };
  if (endsWithNewline === undefined) return fileFacts(counted);
  const total = newlines + (endsWithNewline ? 0 : 1);
  if (startLine > 1) return fileFacts({ ...counted, minLines: total, maxLines: total });
  return exactFacts({ lines: total, newlines, bytes }, view.content);
}

export function observeChange(timeline: Timeline, path: string, call: number, change: FileChange): void {
  if (change.before) {
    timeline.observe(
      path,
      call,
      change.before === 'missing' ? 'missing' : exactFacts(change.before, change.beforeText),
    );
  }
  const before = timeline.at(path, call);
  const { after, growth, afterText: text } = change;
  if (after) timeline.write(path, call, exactFacts(after, text));
  else if (growth && before && before !== 'missing') {
    const moved = (count: number, by: number): number => Math.max(0, count + by);
    timeline.write(path, call, {
      minLines: moved(before.minLines, growth.newlines),
      maxLines: moved(before.maxLines, growth.newlines),
      minNewlines: moved(before.minNewlines, growth.newlines),
      maxNewlines: moved(before.maxNewlines, growth.newlines),
      minBytes: moved(before.minBytes, growth.bytes),
      maxBytes: moved(before.maxBytes, growth.bytes),
      seen: true,
      binary: false,
      text,
      lineBytes: before.lineBytes,
    });
  } else timeline.write(path, call, fileFacts({ seen: true }));
}
