import { buildReport } from '../../../src/advice/report.ts';
import { buildAuditReport } from '../../../src/breakdown/audit-report.ts';
import { assess } from '../../support/replay.ts';
import { scratch } from '../../support/scratch.ts';
import { Script } from '../../support/session.ts';

export function folderOf(scripts) {
  return scratch(Object.fromEntries(scripts.map((script) => [`${script.id}.jsonl`, script.text()])));
}

/** A session for each time, with one request at just that time. */
export function requestsAt(times, more = {}) {
  const files = times.map((time, at) => [
    `s${at}.jsonl`,
    new Script({ id: `s${at}`, startMs: Date.parse(time) }).turn([], { afterSeconds: 0 }).text(),
  ]);
  return scratch({ ...Object.fromEntries(files), ...more });
}

/** Adds fields to the row of the latest response. */
export function marked(script, fields) {
  Object.assign(
    script.rows.findLast(({ type }) => type === 'assistant'),
    fields,
  );
  return script;
}

/** Forty prompts with a request each. A pause of over five minutes loses a five-minute cache. */
export function busy(id, { pauseSeconds = 0, ...options } = {}) {
  const script = new Script({ id, ...options }).turn();
  const miss = pauseSeconds > 300 && options.ttl !== '1h';
  for (let turn = 1; turn < 40; turn++) script.wait(pauseSeconds).say('More.').turn([], { miss });
  return script;
}

/** All that `audit` prints, in this process. */
export async function auditReport(paths, by = 'session', options = {}) {
  const assessment = await assess(paths, [], options);
  return buildAuditReport(assessment, await buildReport(assessment, { search: true }), { by, top: 5 });
}
