import { asFields, asText } from '../../base/fields.ts';
import { bytes, compact, counted, duration, money, shortened } from '../../render/format.ts';
import {
  code,
  dim,
  GAP,
  labelled,
  line,
  oneLine,
  type Page,
  type Section,
  type Text,
  toned,
} from '../../render/page.ts';
import { savingInDollars } from '../../render/saving.ts';
import { callText } from '../../sections/call-rows.ts';
import { REACTIONS } from '../../simulator/assumptions.ts';
import type { GivenFile } from '../../user-hooks/watcher.ts';
import type { CallBill, ExplainedRun, Explanation } from './explanation.ts';

const WIDTH = 12;
const LINES_SHOWN = 8;
const LINE_CHARS = 400;
const TONES = { allow: 'good', undetermined: 'warn' } as const;
const IF_THE_MODEL = {
  targeted: 'searches',
  window: 'reads a window',
  delegate: 'asks a subagent',
  page: 'pages through it',
};

export function explainPage(found: Explanation): Page {
  const { decision, reason, rule, options, input, runs, kept } = found;
  const given = asFields(input.tool_input);
  const dropped = Object.keys(given ?? {}).filter((field) => found.updatedInput && !(field in found.updatedInput));
  const settings = Object.entries(options).map(([key, value]) => `${key}=${value}`);
  return [
    { kind: 'title', text: 'hookreplay explain', detail: found.policy },
    GAP,
    note('Where', code(found.source)),
    oneLine(
      note(given ? 'Call' : 'Event', callText({ tool: found.on, command: asText(given?.command), path: found.path })),
    ),
    note('Decision', [
      toned(TONES[decision as keyof typeof TONES] ?? 'bad', decision),
      dim(` (${reason})`),
      found.expect !== undefined && `; the case expects ${found.expect}`,
    ]),
    rule !== null && note('Rule', rule),
    settings.length > 0 && note('Options', code(settings.join(', '))),
    found.leak !== undefined &&
      note(
        'Leak',
        `A large read got past it (${found.leak}).${runs.length > 0 ? ' --leak-lines and --leak-bytes set what is large.' : ''}`,
      ),
    found.needless === true && note('Needless', 'The call would have printed little.'),
    ...block('Model told', found.told),
    ...block('Added', found.context),
    ...block('New input', found.updatedInput && JSON.stringify(found.updatedInput)),
    dropped.length > 0 &&
      labelled(
        toned('warn', 'Drops'),
        [code(dropped.join(', ')), ': the new input replaces the whole of the old.'],
        WIDTH,
      ),
    ...block('Model sees', found.shown === '' ? '(nothing)' : found.shown),
    ...(found.bill ? billNotes(found.bill) : []),
    GAP,
    ...found.files.flatMap((file, at) => [
      note(at === 0 ? 'Files' : '', code(file.path)),
      note('', dim(describeFile(file))),
    ]),
    ...found.notGiven.map((text) => labelled(toned('warn', 'Not given'), text, WIDTH)),
    ...(runs.some(({ event }) => event !== 'filter') ? stdinNotes(input) : []),
    ...runs.flatMap(runNotes),
    ...(kept
      ? [
          GAP,
          ...kept.folders.map((folder, at) => note(at === 0 ? 'Kept' : '', code(folder))),
          note('', 'They hold text of the transcript, so remove them when you are done. To run the hook there again:'),
          line(code(kept.again), 'command'),
        ]
      : []),
  ];
}

function note(label: string, text: Text): Section {
  return labelled(label, text, WIDTH);
}

/** Some lines of a text under one label. */
function block(label: string, text: string | undefined): Page {
  const lines = text?.trim() ? text.trimEnd().split('\n') : [];
  const cut = lines.length > LINES_SHOWN || lines.some(({ length }) => length > LINE_CHARS);
  return [
    ...lines.slice(0, LINES_SHOWN).map((each, at) => note(at === 0 ? label : '', code(each.slice(0, LINE_CHARS)))),
    cut && note('', dim(`${counted(lines.length, 'line')}, ${bytes(Buffer.byteLength(text ?? ''))}; --json has all`)),
  ];
}

function describeFile({ given, standIn, sizeUnknown, lines, bytes: size }: GivenFile): string {
  if (!given) return 'not given: the transcript shows nothing of it';
  const measures = `${counted(lines, 'line')}, ${bytes(size)}`;
  if (!standIn) return `${measures}, with its text`;
  return `${measures}: a stand-in, as its text was not recorded${sizeUnknown ? ', nor its full length' : ''}`;
}

function stdinNotes(input: Explanation['input']): Page {
  return Object.entries(input).flatMap(([key, value], at) => {
    const text = `${key}: ${JSON.stringify(value)}`;
    const row = note(at === 0 ? 'Stdin' : '', code(shortened(text, LINE_CHARS)));
    return key.startsWith('tool_') || key === 'prompt' ? row : oneLine(row);
  });
}

function runNotes({ event, command, exitCode, ms, stdout, stderr, reading, advice }: ExplainedRun): Page {
  return [
    GAP,
    note('Ran', code(command)),
    note('', dim(`${event} · ${exitCode === null ? 'stopped' : `exit code ${exitCode}`} · ${duration(ms / 1000)}`)),
    ...block('Stdout', stdout),
    ...block('Stderr', stderr),
    note('Read as', reading),
    advice !== undefined && labelled(toned('warn', 'To mend'), advice, WIDTH),
  ];
}

function billNotes({ result, savingUsd, savingByReactionUsd: byReaction }: CallBill): Page {
  const amounts = byReaction ? REACTIONS.map((reaction) => savingInDollars(byReaction[reaction]).text) : [];
  const varies = new Set(amounts).size > 1;
  const saving = savingUsd === null ? undefined : savingInDollars(savingUsd);
  const effect: Text = !saving
    ? 'What this answer does to the bill is unknown.'
    : saving.text === 'no change'
      ? 'This answer changes nothing.'
      : [
          'This answer ',
          { ...saving, text: saving.text.replace(' ', ' about ') },
          varies ? ', in a mix of searching and paging.' : '.',
        ];
  return [
    result &&
      note(
        'Bill',
        `Its result of ${compact(result.tokens)} tokens cost ${money(result.costUsd)}, over ${counted(result.turns, 'request')}.`,
      ),
    note(result ? '' : 'Bill', effect),
    ...(varies
      ? REACTIONS.map((reaction, at) => note('', dim(`If the model ${IF_THE_MODEL[reaction]}: ${amounts[at]}`)))
      : []),
  ];
}
