import { basename, dirname, join } from 'node:path';
import type { Call } from '../policy-contract/policy.ts';
import type { FileFacts, Files } from '../session/files.ts';
import { clockEnv, FAKETIME_LIBRARY, prepareClock } from './clock.ts';
import type { Handler } from './handlers.ts';
import { isUnder, ON_WINDOWS, slashed } from './host-paths.ts';
import { Launcher, type Sandbox } from './launcher.ts';
import { EDITING_TOOLS } from './matches-call.ts';
import { minimalEnv } from './minimal-env.ts';
import { pointAtTree } from './move-paths.ts';
import { namedFiles } from './named-files.ts';
import { NOT_GIVEN } from './not-given.ts';
import { isCopied, isCopiedFrom, type ProjectFile } from './project-files.ts';
import { checkOut, makeRepository, NO_BRANCH } from './repository.ts';
import { isSecret, secretPlaces } from './sandbox/credentials.ts';
import { ScratchTree } from './scratch-tree.ts';
import { describeFiles, standIn } from './stand-in.ts';
import type { GivenFile, Watcher } from './watcher.ts';
import { isFromWindows, type Spelling, windowsSpelling } from './windows-paths.ts';

/** What every session's stage is built from. */
export interface StagePlan {
  env: Record<string, string>;
  sandbox: Sandbox | undefined;
  projectFiles: ProjectFile[];
  hooksFolder: string | undefined;
  /** The size up to which a file's exact length is taken not to matter. */
  smallLines: number;
  asksGit: boolean;
  watcher?: Watcher;
}

/** Where a hook runs for one call. */
export interface Scene extends Spelling {
  /** For a call that was recorded on Windows. */
  windows: Spelling | undefined;
  files: GivenFile[];
  /** The files that the call reads, and whose size was not recorded. */
  unknown: Map<string, FileFacts>;
  /** Some file that it reads could not be found in the command, or not be laid. */
  incomplete: boolean;
}

// The kernel stamps files from a clock that may lag this much.
const FILE_CLOCK_LAG_MS = 20;

/** Sets up each call of one session in a scratch tree that lasts for the session, so that a hook can keep state. */
export class Stage {
  readonly tree: ScratchTree = new ScratchTree(true);
  readonly launcher: Launcher;
  readonly #versions = new Map<string, { facts: FileFacts; timeMs: number }>();
  readonly #furnished = new Set<string>();
  readonly #clockFolder = join(this.tree.root, 'python');
  readonly #repositories = new Map<string, { commit: string; branch: string }>();
  #folderCount = 0;
  #setAtMs = 0;

  constructor(
    private readonly plan: StagePlan,
    private readonly notGiven: Set<string>,
  ) {
    this.launcher = new Launcher(plan.sandbox, this.tree);
    if (FAKETIME_LIBRARY) prepareClock(this.#clockFolder);
    else notGiven.add(process.platform === 'linux' ? NOT_GIVEN.faketime : NOT_GIVEN.clock);
  }

  set(call: Call, files: Files, isAfter: boolean): Scene {
    const { tree, notGiven } = this;
    const { path, project, home } = call;
    const edits = EDITING_TOOLS.includes(call.tool);
    this.#setAtMs = Date.now() - FILE_CLOCK_LAG_MS;
    const cwd = tree.folder(call.cwd);
    this.#furnish(call);
    this.#checkOut(call);
    // A later call's list only adds to an earlier one's.
    for (const folder of files.folders?.().slice(this.#folderCount) ?? []) {
      tree.furnish(folder);
      this.#folderCount++;
    }
    if (call.timeMs === 0 && FAKETIME_LIBRARY) notGiven.add(NOT_GIVEN.dates);
    if (path !== undefined && !isAfter && ![project, home].some((folder) => isUnder(path, folder)))
      notGiven.add(NOT_GIVEN.outside);

    const { known, unknown } = namedFiles(call, files, this.plan.smallLines);
    if (isAfter && edits && known.get(path ?? '')?.text === undefined) notGiven.add(NOT_GIVEN.edited);
    let incomplete = call.command?.problem !== undefined;
    for (const [file, facts] of known) {
      if (!tree.lay(file, standIn(facts), this.#modifiedMs(file, facts, call))) incomplete = true;
    }
    const inTree = {
      cwd,
      project: tree.folder(project),
      input: pointAtTree(call, [...known.keys(), ...unknown.keys()], tree),
    };
    const windows = isFromWindows(call) ? windowsSpelling(call, inTree, tree) : undefined;
    if (windows && !ON_WINDOWS) notGiven.add(NOT_GIVEN.windows);
    return {
      ...inTree,
      windows,
      files: describeFiles({ known, unknown }),
      unknown: edits ? new Map() : unknown,
      incomplete: incomplete && !edits,
    };
  }

  envOf({ plugin, event }: Handler, { home, sessionId, timeMs }: Call, { project }: Spelling): Record<string, string> {
    const { tree, plan } = this;
    const clock =
      FAKETIME_LIBRARY && timeMs > 0 && clockEnv(FAKETIME_LIBRARY, timeMs, this.#clockFolder, plan.env.PYTHONPATH);
    const data = plugin && `${home}/.claude/plugins/data/${basename(dirname(plugin.root))}-${basename(plugin.root)}`;
    return {
      ...minimalEnv(tree.folder(home), tree),
      CLAUDECODE: '1',
      CLAUDE_CODE_SESSION_ID: sessionId.replaceAll('\0', ''),
      CLAUDE_PROJECT_DIR: project,
      ...(data && { CLAUDE_PLUGIN_ROOT: slashed(plugin.root), CLAUDE_PLUGIN_DATA: tree.folder(data) }),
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

  /** A row that names no branch leaves the repository as it was. */
  #checkOut({ project, branch }: Call): void {
    const known = this.#repositories.get(project);
    if (!known && (!branch || branch === NO_BRANCH)) {
      if (this.plan.asksGit) this.notGiven.add(NOT_GIVEN.git);
    } else if (branch && branch !== known?.branch) {
      const commit = known?.commit ?? makeRepository(this.tree, project);
      checkOut(this.tree, project, commit, branch);
      this.#repositories.set(project, { commit, branch });
    }
  }

  #furnish({ project, home }: Call): void {
    if (this.#furnished.has(project)) return;
    this.#furnished.add(project);
    const { tree, plan } = this;
    const { hooksFolder } = plan;
    for (const folder of [project, home]) tree.folder(folder);
    // A link in a stranger's folder may lead anywhere.
    const secret = secretPlaces();
    const safely = (wanted: typeof isCopied) => (path: string) => wanted(path) && !isSecret(path, secret);
    const copied = plan.projectFiles.map(
      ({ source, name }) => safely(isCopied)(source) && tree.copy(source, `${project}/${name}`, safely(isCopied)),
    );
    if (hooksFolder && !isSecret(hooksFolder, secret)) {
      const wanted = safely(isCopiedFrom(hooksFolder));
      copied.push(...[project, home].map((base) => tree.copy(hooksFolder, `${base}/.claude/hooks`, wanted)));
    }
    if (copied.includes(false)) this.notGiven.add(NOT_GIVEN.projectFile);
    if (tree.makesTemporary(project)) this.notGiven.add(NOT_GIVEN.temporary);
  }
}
