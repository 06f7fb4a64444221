import { MISS_CAUSES } from '../../breakdown/misses.ts';
import { bytes, count, counted, duration, percent, shareOf, usd } from '../../render/format.ts';
import { code, dim, GAP, heading, labelled, type Page, strong, type Text, toned } from '../../render/page.ts';
import type { DetailCall, DetailMiss, DetailPrompt, DetailRow, SessionDetail } from './session-detail.ts';

const LABEL_WIDTH = 9;
const MAX_COMMAND_LINES = 200;
const SIZE_METHODS = {
  measured: 'measured from the growth of the next prompt',
  fitted: "estimated at this session's bytes per token",
  default: "estimated at the model family's bytes per token",
};

export function rowPage(row: DetailRow, { requests }: SessionDetail, currentPolicy: string): Page {
  const place = `request ${count(row.request + 1)} of ${count(requests.length)} (${requests[row.request]?.thread})`;
  if (row.kind === 'prompt') return promptPage(row, place);
  return row.kind === 'miss' ? missPage(row, place) : callPage(row, place, currentPolicy);
}

function promptPage({ prompt, source, tokens, costUsd, count: requests }: DetailPrompt, place: string): Page {
  const setOff = `. It set off ${counted(requests, 'request')}, those of subagents included, from a context of ${counted(tokens, 'token')}.`;
  return [
    labelled('Prompt', `At ${place}`, LABEL_WIDTH),
    prompt !== null && labelled('', toned('accent', prompt), LABEL_WIDTH),
    labelled('Source', dim(source), LABEL_WIDTH),
    GAP,
    labelled('Cost', [strong(usd(costUsd)), setOff], LABEL_WIDTH),
  ];
}

function missPage({ cause, source, tokens, gapSeconds, costUsd }: DetailMiss, place: string): Page {
  const gap = gapSeconds === null ? '' : `, ${duration(gapSeconds)} after the one before`;
  return [
    labelled('Miss', `In ${place}${gap}`, LABEL_WIDTH),
    labelled('Source', dim(source), LABEL_WIDTH),
    labelled('Cause', toned('warn', MISS_CAUSES[cause]), LABEL_WIDTH),
    GAP,
    labelled(
      'Cost',
      [
        strong(usd(costUsd)),
        `. The cache had held ${counted(tokens, 'token')} of this prompt, and they had to be written again. That is what the write cost over a read. It is part of the cost of the calls before it.`,
      ],
      LABEL_WIDTH,
    ),
  ];
}

function costInWords({ tokens, turns, costUsd, writeUsd, readUsd }: DetailCall): Text {
  if (turns === 0) return [strong(usd(0)), '. No billed request carried its result.'];
  const reread = `, and reading them back cost ${usd(readUsd)}, ${percent(shareOf(readUsd, costUsd))} of the total`;
  return [
    strong(usd(costUsd)),
    `. Its result put ${counted(tokens, 'token')} in the context, and ${counted(turns, 'later request')} sent them to the model. `,
    `Writing them to the cache, at first and after any miss, cost ${usd(writeUsd)}${readUsd > 0 ? reread : ''}.`,
  ];
}

function callPage(call: DetailCall, place: string, currentPolicy: string): Page {
  const outcomes = Object.entries(call.policies);
  const policyWidth = Math.min(24, Math.max(0, ...outcomes.map(([name]) => name.length)));
  return [
    labelled('Call', `${call.tool}, in ${place}`, LABEL_WIDTH),
    ...(call.command ?? call.path ?? '')
      .split('\n', MAX_COMMAND_LINES)
      .map((text) => text !== '' && labelled('', code(text, 'accent'), LABEL_WIDTH)),
    labelled('Source', dim(call.source), LABEL_WIDTH),
    GAP,
    labelled(
      'Result',
      `${bytes(call.bytes)}, ${counted(call.tokens, 'token')}, ${SIZE_METHODS[call.sizeMethod]}`,
      LABEL_WIDTH,
    ),
    labelled('Cost', costInWords(call), LABEL_WIDTH),
    GAP,
    outcomes.length > 0 && heading('Policies'),
    ...outcomes.map(([name, { decision, reason, leak, possibleLeak, needless, replaced }]) =>
      labelled(
        code(name, name === currentPolicy ? 'accent' : undefined),
        [
          toned(
            decision === 'deny' ? 'good' : decision === 'undetermined' ? 'warn' : undefined,
            replaced ? 'replace' : decision,
          ),
          dim(` ${reason}`),
          leak !== null && toned('bad', `  leak: ${leak}`),
          possibleLeak !== null && toned('warn', `  possible leak: ${possibleLeak}`),
          needless && toned('bad', '  needless'),
        ],
        policyWidth,
      ),
    ),
  ];
}
