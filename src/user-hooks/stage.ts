import { basename, dirname, join } from 'node:path';
import type { Fields } from '../base/fields.ts';
import type { Call } from '../policy-contract/policy.ts';
import type { FileFacts, Files } from '../session/files.ts';
import { clockEnv, FAKETIME_LIBRARY, prepareClock } from './clock.ts';
import type { Handler } from './handlers.ts';
import { isUnder } from './is-under.ts';
import { Launcher, type Sandbox } from './launcher.ts';
import { EDITING_TOOLS } from './matches-call.ts';
import { pointAtTree } from './move-paths.ts';
import { namedFiles } from './named-files.ts';
import { NOT_GIVEN } from './not-given.ts';
import { isCopied, isCopiedFrom, type ProjectFile } from './project-files.ts';
import { ScratchTree } from './scratch-tree.ts';
import { standIn } from './stand-in.ts';

/** What every session's stage is built from. */
export interface StagePlan {
  env: Record<string, string>;
  sandbox: Sandbox | undefined;
  projectFiles: ProjectFile[];
  hooksFolder: string | undefined;
  /** The size up to which a file's exact length is taken not to matter. */
  smallLines: number;
}

/** Where a hook runs for one call. */
export interface Scene {
  cwd: string;
  input: Fields;
  /** Some file that the call reads is not of the size it was. */
  sizeUnknown: boolean;
  /** Some file was laid without its text. */
  hasFiller: boolean;
}

const PASSED_ON = ['PATH', 'LANG', 'LC_ALL', 'LC_CTYPE', 'TZ'];
// The kernel stamps files from a clock that may lag this much.
const FILE_CLOCK_LAG_MS = 20;

/** The environment of a hook or a filter: enough to run, and none of the user's secrets. */
export function minimalEnv(home: string, tree: ScratchTree): Record<string, string> {
  const passed = PASSED_ON.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]]));
  return {
    ...Object.fromEntries(passed),
    HOME: home,
    TMPDIR: join(tree.root, 'tmp'),
    // The real home folder may be a repository, and a plugin's folder is not ours to write in.
    GIT_CEILING_DIRECTORIES: [tree.root, tree.mirror].map((folder) => dirname(folder)).join(':'),
    PYTHONDONTWRITEBYTECODE: '1',
  };
}

/** Sets up each call of one session in a scratch tree that lasts for the session, so that a hook can keep state. */
export class Stage {
  readonly tree: ScratchTree = new ScratchTree(true);
  readonly launcher: Launcher;
  readonly #versions = new Map<string, { facts: FileFacts; timeMs: number }>();
  readonly #furnished = new Set<string>();
  readonly #clockFolder = join(this.tree.root, 'python');
  #setAtMs = 0;

  constructor(
    private readonly plan: StagePlan,
    private readonly notGiven: Set<string>,
  ) {
    this.launcher = new Launcher(plan.sandbox, this.tree);
    if (FAKETIME_LIBRARY) prepareClock(this.#clockFolder);
    else notGiven.add(NOT_GIVEN.clock);
  }

  set(call: Call, files: Files, isAfter: boolean): Scene {
    const { tree, notGiven } = this;
    const { path, project, home } = call;
    const edits = EDITING_TOOLS.includes(call.tool);
    this.#setAtMs = Date.now() - FILE_CLOCK_LAG_MS;
    this.#furnish(call);
    if (call.timeMs === 0 && FAKETIME_LIBRARY) notGiven.add(NOT_GIVEN.dates);
    if (path !== undefined && !isAfter && ![project, home].some((folder) => isUnder(path, folder)))
      notGiven.add(NOT_GIVEN.outside);

    const { known, unknown } = namedFiles(call, files, this.plan.smallLines);
    if (isAfter && edits && known.get(path ?? '')?.text === undefined) notGiven.add(NOT_GIVEN.edited);
    let sizeUnknown = unknown.size > 0 || call.command?.problem !== undefined;
    for (const [file, facts] of known) {
      if (!tree.lay(file, standIn(facts), this.#modifiedMs(file, facts, call))) sizeUnknown = true;
    }
    return {
      cwd: tree.folder(call.cwd),
      input: pointAtTree(call, [...known.keys(), ...unknown.keys()], tree),
      sizeUnknown: sizeUnknown && !edits,
      hasFiller: [...known.values()].some(({ text }) => text === undefined),
    };
  }

  envOf({ plugin, event }: Handler, { home, project, sessionId, timeMs }: Call): Record<string, string> {
    const { tree, plan } = this;
    const clock =
      FAKETIME_LIBRARY && timeMs > 0 && clockEnv(FAKETIME_LIBRARY, timeMs, this.#clockFolder, plan.env.PYTHONPATH);
    const data = plugin && `${home}/.claude/plugins/data/${basename(dirname(plugin.root))}-${basename(plugin.root)}`;
    return {
      ...minimalEnv(tree.folder(home), tree),
      CLAUDECODE: '1',
      CLAUDE_CODE_SESSION_ID: sessionId.replaceAll('\0', ''),
      CLAUDE_PROJECT_DIR: tree.folder(project),
      ...(data && { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: tree.folder(data) }),
      ...(event === 'SessionStart' && { CLAUDE_ENV_FILE: join(tree.root, 'session-env.sh') }),
      HOOKREPLAY_NOW: String(timeMs),
      ...clock,
      ...plan.env,
      ...(clock && { PYTHONPATH: clock.PYTHONPATH }),
    };
  }

  /** Takes the call's files away again. */
  strike({ timeMs }: Call): void {
    this.tree.clear();
    if (!FAKETIME_LIBRARY || timeMs === 0 || this.notGiven.has(NOT_GIVEN.fileTimes)) return;
    if (!this.tree.redate(this.#setAtMs, timeMs)) this.notGiven.add(NOT_GIVEN.fileTimes);
  }

  /** A hook that compares modification times must see an unchanged file as unchanged, and a changed one as newer. */
  #modifiedMs(file: string, facts: FileFacts, call: Call): number {
    const last = this.#versions.get(file);
    if (last && (last.facts === facts || (facts.text !== undefined && last.facts.text === facts.text)))
      return last.timeMs;
    const timeMs = Math.max(call.timeMs, (last?.timeMs ?? 0) + 1000);
    this.#versions.set(file, { facts, timeMs });
    return timeMs;
  }

  #furnish({ project, home }: Call): void {
    if (this.#furnished.has(project)) return;
    this.#furnished.add(project);
    const { tree, plan } = this;
    const { hooksFolder } = plan;
    const copied = plan.projectFiles.map(({ source, name }) => tree.copy(source, `${project}/${name}`, isCopied));
    if (hooksFolder) {
      const wanted = isCopiedFrom(hooksFolder);
      copied.push(...[project, home].map((base) => tree.copy(hooksFolder, `${base}/.claude/hooks`, wanted)));
    }
    if (copied.includes(false)) this.notGiven.add(NOT_GIVEN.projectFile);
    if (tree.makesTemporary(project)) this.notGiven.add(NOT_GIVEN.temporary);
  }
}
