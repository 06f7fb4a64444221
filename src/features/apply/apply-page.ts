import { DEMO_NOTICE } from '../../advice/actual.ts';
import type { DiffLine } from '../../applied/changes.ts';
import { counted, dayRange, money, percent, shareOf } from '../../render/format.ts';
import { code, dim, GAP, labelled, line, type Page, type Section, type Text, toned } from '../../render/page.ts';
import { savingInDollars } from '../../render/saving.ts';
import { LABEL_WIDTH } from '../../sections/report/headline.ts';
import type { Override } from './overrides.ts';
import type { Forecast } from './propose.ts';

/** What `apply` or `apply --undo` is about to do. */
export interface Shown {
  action: 'apply' | 'undo';
  policy: string | null;
  path: string;
  /** Where the file's link leads. */
  linkedTo: string | null;
  /** What becomes of the file. */
  file: 'created' | 'edited' | 'removed' | 'untouched';
  diff: DiffLine[];
  plugin: { policy: string; folder: string } | null;
}

export interface ShownApply extends Shown {
  demo: boolean;
  /** Why the search recommends it, or nothing. Null with `--policy`. */
  why: string | null;
  settings: object;
  inPlace: boolean;
  forecast: Forecast | null;
  overrides: Override[];
  byHand: string[];
  olderClient: boolean;
}

export interface ShownUndo extends Shown {
  appliedOn: string | null;
  /** Keys that the user has changed since. */
  kept: string[];
  /** How many earlier applies are left. */
  remaining: number;
}

const OLDER_CLIENT = 'Your latest session ran on an older Claude Code, which may ignore this. Run: claude update';
const FILE_NOTES = { created: '  (a new file)', removed: '  (apply made it, so it goes)', edited: '', untouched: '' };

function row(label: Text, text: Text): Section {
  return labelled(label, text, LABEL_WIDTH);
}

export function diffText({ sign, setting, value }: DiffLine): string {
  return `${sign} ${setting}: ${JSON.stringify(value)}`;
}

function fileRows({ path, linkedTo, file, diff }: Shown): Page {
  return [
    row('File', [code(path), dim(FILE_NOTES[file])]),
    linkedTo !== null && row('', dim(`a link to ${linkedTo}`)),
    ...diff.map((each, at) => row(at === 0 ? 'Change' : '', code(diffText(each), each.sign === '+' ? 'good' : 'bad'))),
  ];
}

export function applyPage(shown: ShownApply): Page {
  const { policy, demo, why, settings, inPlace, diff, plugin, forecast, overrides, byHand, olderClient } = shown;
  const priced = forecast !== null && !forecast.unknown && forecast;
  const hasSettings = Object.keys(settings).length > 0;
  return [
    { kind: 'title', text: 'hookreplay apply', detail: policy ?? '' },
    demo && line(toned('warn', DEMO_NOTICE)),
    GAP,
    why !== null && row('Advice', why),
    ...(hasSettings ? fileRows(shown) : []),
    hasSettings && diff.length === 0 && row('Change', 'None: the file has these settings already.'),
    plugin !== null && row('Plugin', [`${plugin.policy}, written to `, code(plugin.folder)]),
    GAP,
    inPlace && row('In place', ['Your settings have this already. To see if it worked: ', code('hookreplay verify')]),
    policy !== null && !inPlace && row('Estimate', forecastText(forecast)),
    forecast !== null && forecast.catches.length > 0 && row('The catch', forecast.catches.join('; ')),
    ...(forecast?.cautions ?? []).map((caution) => row('', caution)),
    priced && priced.savingUsd < 0 && row(toned('warn', 'Warning'), 'On your history this would have cost more.'),
    ...byHand.map((step) => row('By hand', step)),
    olderClient && row(toned('warn', 'Warning'), OLDER_CLIENT),
    ...overrides.map((each) => row(toned('warn', 'Warning'), overrideText(each))),
  ];
}

function forecastText(forecast: Forecast | null): Text {
  if (!forecast) return dim('None: there is no history to try it on.');
  const { costUsd, baselineUsd, sessions, savingUsd, worstSavingUsd, unknown } = forecast;
  if (unknown) return toned('warn', `None: ${unknown}.`);
  const share = Math.abs(shareOf(savingUsd, baselineUsd));
  const today =
    money(baselineUsd) === money(costUsd)
      ? ''
      : `, or about ${money(baselineUsd)} with today's client and your settings`;
  return [
    savingInDollars(savingUsd),
    ` (${percent(share, share < 0.1 ? 1 : 0)}) on ${counted(sessions, 'past session')} that cost ${money(costUsd)}${today}; at worst, `,
    savingInDollars(worstSavingUsd),
  ];
}

export function overrideText({ setting, by, path, model }: Override): string {
  const place = path ?? 'your environment';
  return by === setting
    ? `${place} sets ${setting} too, and overrides this.`
    : `${by} in ${place} overrides ${setting}${model ? ` on ${model}` : ''}.`;
}

export function undoPage(shown: ShownUndo): Page {
  const { policy, appliedOn, diff, kept, plugin } = shown;
  if (appliedOn === null) return [{ kind: 'title', text: 'hookreplay apply --undo', detail: '' }];
  return [
    { kind: 'title', text: 'hookreplay apply --undo', detail: `applied on ${dayRange(appliedOn, appliedOn)}` },
    GAP,
    row('Policy', code(policy ?? '')),
    ...fileRows(shown),
    diff.length === 0 && row('Change', 'None: the file holds nothing of it.'),
    ...kept.map((setting) => row('Left alone', `${setting}, which you have changed since`)),
    plugin !== null && row('Plugin', [`${plugin.policy}, in `, code(plugin.folder)]),
  ];
}
