// One conversation with `claude -p`.
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import ndjson from 'ndjson';
import type { Fields } from '../base/fields.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import { ClientStream } from './client-stream.ts';
import type { Exit, Workplace } from './workplace.ts';

export interface Launch {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface Conversation extends Exit {
  stream: ClientStream;
  stderr: string;
}

/** The client's first event, and its answer to `get_settings`. */
export interface Loaded {
  init: Fields;
  settings: Fields;
}

const PROTOCOL = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
const ASK_SETTINGS = { type: 'control_request', request_id: '1', request: { subtype: 'get_settings' } };
// Something that the client left behind may hold its output open.
const LINGER_MS = 2000;

/** Sends each prompt when the one before has been answered. `log` gets the events as they come. */
export async function converse(
  place: Workplace,
  { program, args, ...options }: Launch,
  prompts: string[],
  { log, opening }: { log?: string; opening?: object },
): Promise<Conversation> {
  const [child, exit] = place.start(opening ? 'probe' : 'client', program, [...PROTOCOL, ...args], options);
  const [stream, input, events] = [new ClientStream(), ndjson.stringify(), ndjson.parse({ strict: false })];
  // The log is a convenience: with the disk full, the run's cost is still known from the events.
  const copy = log === undefined ? undefined : createWriteStream(log).on('error', () => {});
  let stderr = '';
  if (child.stdin) input.pipe(child.stdin.on('error', () => {}));
  child.stderr?.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-2000);
  });
  child.stdout?.on('data', (chunk) => copy?.write(chunk)).pipe(events);

  const waiting = [...prompts];
  const sendNext = (): void => {
    const content = stream.last?.is_error === true ? undefined : waiting.shift();
    if (content === undefined) input.end();
    else input.write({ type: 'user', message: { role: 'user', content } });
  };
  const drained = once(events, 'end');
  events.on('data', (event) => {
    stream.add(event);
    if (event?.type === 'result' && input.writable) sendNext();
  });
  if (opening) input.write(opening);
  sendNext();
  try {
    const ended = await exit;
    await Promise.race([drained, sleep(LINGER_MS, undefined, { ref: false })]);
    return { ...ended, stream, stderr: stderr.trim() };
  } catch (error) {
    throw new UsageError(`Cannot start Claude Code: ${errorText(error)}. Install it, or name it with --claude PATH.`);
  } finally {
    for (const output of [child.stdout, child.stderr]) output?.destroy();
    if (copy) await finished(copy.end()).catch(() => {});
  }
}

/** Asks the client what it loaded. `/cost` makes no request, so this is free. */
export async function probe(place: Workplace, launch: Launch): Promise<Loaded> {
  const args = [...launch.args, '--no-session-persistence'];
  const { stream, stderr } = await converse(place, { ...launch, args }, ['/cost'], { opening: ASK_SETTINGS });
  place.site.stop.throwIfAborted();
  if (stream.init && stream.settings) return { init: stream.init, settings: stream.settings };
  throw new UsageError(
    stream.init
      ? 'This Claude Code cannot report its settings, so nothing can be proved of an arm. Update it.'
      : `Claude Code did not start: ${stderr || 'it printed nothing'}`,
  );
}
