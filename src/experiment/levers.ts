// The ways in which an arm differs from the control, and how a run shows that each of them acted.
import { isDeepStrictEqual } from 'node:util';
import { leavesOf } from '../applied/changes.ts';
import { valueAt } from '../base/fields.ts';
import { sum } from '../base/lists.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import type { Arm } from './arm.ts';
import type { Proof } from './preflight.ts';

/** How often a run did each thing. A key may end in `:` and a value, such as a model. */
export type Seen = Record<string, number>;

/** How many times a lever acted in one run, given the control's runs of the same task. */
type Sign = (run: Seen, control: Seen[]) => number;

const everyRequest: Sign = (run) => run.request ?? 0;

/** Where the arm switched the thing off, the control shows what the arm went without. */
function either(key: string): Sign {
  return (run, control) => run[key] || (control.some((other) => other[key]) ? 1 : 0);
}

/** The repository's own hooks act in every arm. */
function beyondControl(key: string): Sign {
  return (run, control) => Math.abs((run[key] ?? 0) - Math.min(...control.map((other) => other[key] ?? 0)));
}

function unlikeControl(prefix: string): Sign {
  const isNew = (key: string, control: Seen[]): boolean =>
    key.startsWith(prefix) && !control.some((other) => other[key]);
  return (run, control) => sum(Object.entries(run), ([key, times]) => (isNew(key, control) ? times : 0));
}

/** Ledgers hold these names. */
const LEVERS: Record<string, { label: string; sign: Sign; key?: RegExp }> = {
  plugin: { label: 'its hook', sign: either('plugin') },
  hooks: { label: 'its hook', sign: beyondControl('hook'), key: /^hooks\./ },
  model: { label: 'its model', sign: everyRequest },
  effort: { label: 'its effort', sign: everyRequest },
  instructions: { label: 'its instructions', sign: everyRequest },
  tools: { label: 'its list of tools', sign: everyRequest },
  window: { label: 'its window', sign: either('compaction') },
  'output-limit': { label: 'its output limit', sign: either('saved-output'), key: /^bashOutputMaxChars$/ },
  cache: { label: 'its cache lifetime', sign: unlikeControl('main-cache:'), key: /^promptCacheTtl$/ },
  'subagent-cache': {
    label: 'its subagent cache',
    sign: unlikeControl('subagents-cache:'),
    key: /^subagentPromptCacheTtl$/,
  },
  'subagent-model': {
    label: 'its subagent model',
    sign: unlikeControl('subagent-model:'),
    key: /^env\.CLAUDE_CODE_SUBAGENT_MODEL/,
  },
  fast: { label: 'its speed', sign: either('fast') },
};
/** A setting that leaves no sign which we know. */
const UNSEEN = 'settings';
/** For these, what counts is what they come to, and not how they are written. */
const PROVED_KEYS = /(^|\.)(autoCompactWindow|effortLevel|fastMode)$|^env\.CLAUDE_CODE_AUTO_COMPACT_WINDOW$/;

export function leversOf([arm, proof]: [Arm, Proof], [control, controlProof]: [Arm, Proof]): string[] {
  const differs = {
    plugin: !isDeepStrictEqual(arm.exported, control.exported),
    hooks: !isDeepStrictEqual(arm.pluginFolders, control.pluginFolders),
    instructions: arm.claudeMd !== control.claudeMd,
    model: proof.model !== controlProof.model,
    effort: proof.effort !== controlProof.effort && arm.effort !== control.effort,
    window: proof.window !== controlProof.window,
    fast: (arm.settings.fastMode === true) !== (control.settings.fastMode === true),
    tools: proof.model === controlProof.model && !isDeepStrictEqual(proof.tools, controlProof.tools),
  };
  const ofSettings = [arm, control]
    .flatMap(({ settings }) => leavesOf(settings as ClientSettings))
    .filter(({ key }) => !isDeepStrictEqual(valueAt(arm.settings, key), valueAt(control.settings, key)))
    .map(({ key }) => key.join('.'))
    .filter((key) => !PROVED_KEYS.test(key) && !(differs.tools && key === 'permissions.deny'))
    .map((key) => Object.keys(LEVERS).find((name) => LEVERS[name]?.key?.test(key)) ?? UNSEEN);
  return [...new Set([...Object.entries(differs).flatMap(([name, is]) => (is ? name : [])), ...ofSettings])];
}

export interface Acted {
  lever: string;
  label: string;
  /** Null where transcripts do not show it. */
  times: number | null;
  runs: number | null;
  /** It is in every prompt, so it cannot fail to act. */
  everyRequest: boolean;
}

/** `runs` are the arm's, each with the control's runs of its task. */
export function countActs(lever: string, runs: { seen: Seen; control: Seen[] }[]): Acted {
  const known = LEVERS[lever];
  if (!known) return { lever, label: 'its settings', times: null, runs: null, everyRequest: false };
  const counts = runs.map(({ seen, control }) => (control.length > 0 ? known.sign(seen, control) : 0));
  return {
    lever,
    label: known.label,
    times: sum(counts, (times) => times),
    runs: counts.filter(Boolean).length,
    everyRequest: known.sign === everyRequest,
  };
}
