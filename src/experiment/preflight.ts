// A broken arm runs to the end and exits with 0, so each is proved before any money is spent.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { leavesOf } from '../applied/changes.ts';
import { asFields, asList, asText, type Fields, valueAt } from '../base/fields.ts';
import { UsageError } from '../base/usage-error.ts';
import { standsFor } from '../policies/models.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import { canonicalModel } from '../session/model.ts';
import type { Arm } from './arm.ts';
import { type Loaded, probe } from './client.ts';
import { prepareCopy, putFiles } from './copy.ts';
import { inField } from './experiment-file.ts';
import { equip, type Kit } from './launch.ts';
import type { Task } from './load-experiment.ts';
import { windowOf } from './present.ts';
import { inWorkplace, type Site, type Workplace } from './workplace.ts';

/** What the client says that an arm runs with. */
export interface Proof {
  model: string;
  effort: string | null;
  window: number | null;
  tools: string[];
}

/** Fails on the first fault, and names its field. Returns a proof for each arm. */
export async function preflight(site: Site, kit: Kit, onStep: (step: string) => void): Promise<Proof[]> {
  const { tasks, arms } = kit.experiment;
  let proofs: Proof[] = [];
  for (const [at, task] of tasks.entries()) {
    const commit = kit.commits[at] ?? '';
    // The repository's own settings differ from commit to commit, and can switch an arm off.
    if (kit.commits.indexOf(commit) === at) {
      const proved: Proof[] = [];
      for (const arm of arms) {
        onStep(`arm ${arm.name}`);
        proved.push(await inWorkplace(site, (place) => proveArm(place, kit, task, commit, arm)));
      }
      if (at === 0) proofs = proved;
    }
    onStep(`task ${task.name}`);
    await inWorkplace(site, (place) => proveTask(place, task, commit));
  }
  return proofs;
}

async function proveTask(place: Workplace, task: Task, commit: string): Promise<void> {
  await prepareCopy(place, task, commit);
  putFiles(place.copy, task.hidden);
  const { exitCode, timedOut, tail } = await place.command('check', task.check);
  const refuse = (why: string): never => {
    throw new UsageError(`${task.field}.check: ${why}`);
  };
  if (exitCode === 0) refuse('it passes before any work is done, so it cannot tell good work from none.');
  if (timedOut) refuse(`it did not end within timeoutMinutes:\n${tail}`);
  // A script that the task is to write may well be missing, but no work would install a program.
  const missing = exitCode === 127 ? missingProgram(task.check, place.copy) : undefined;
  if (missing && !missing.includes('/')) refuse(`${missing} is not installed.`);
}

async function proveArm(place: Workplace, kit: Kit, task: Task, commit: string, arm: Arm): Promise<Proof> {
  await prepareCopy(place, { ...task, setup: undefined }, commit);
  const { plugins, ...launch } = await equip(place, kit, task, arm);
  const loaded = await inField(arm.field, () => probe(place, launch));
  const applied = asFields(loaded.settings.applied) ?? {};
  const model = asText(applied.model) ?? String(loaded.init.model);
  const proof = {
    model,
    effort: asText(applied.effort) ?? null,
    window: windowOf(loaded.settings, model, {}),
    tools: asList(loaded.init.tools).map(String),
  };
  const searches = [
    settingFaults(loaded, arm, proof),
    choiceFaults(loaded, kit, arm, proof),
    pluginFaults(loaded, plugins),
    hookFaults(loaded, arm, plugins, place.copy, task.setup !== undefined),
  ];
  // Each search counts on those before it having found nothing.
  for (const [fault] of searches) if (fault) throw new UsageError(`${arm.field}${fault} (the arm "${arm.name}")`);
  return proof;
}

/** One wrongly typed key voids the whole file, and some bad values vanish with no error. */
function* settingFaults({ settings }: Loaded, arm: Arm, { window }: Proof): Generator<string> {
  const field = arm.entry.settings ? '.settings' : '.policy';
  for (const error of asList(settings.errors).map(asFields))
    if (!/\.claude[\\/]settings\.json$|managed-settings/.test(String(error?.file)))
      yield `${field}: Claude Code rejects ${error?.path}: ${error?.message}`;
  for (const { key, value } of leavesOf(arm.settings as ClientSettings)) {
    const found = valueAt(settings.effective, key);
    const holds = Array.isArray(value)
      ? value.length <= asList(found).length
      : isDeepStrictEqual(found, value) || (key[0] === 'env' && found === String(value));
    if (!holds) yield `${field}: Claude Code ignores this value of ${key.join('.')}`;
  }
  const wanted = arm.settings.autoCompactWindow;
  if (wanted !== undefined && wanted !== window) yield `${field}: another setting holds the window at ${window}`;
}

function* choiceFaults({ init }: Loaded, { experiment, present }: Kit, arm: Arm, proof: Proof): Generator<string> {
  const model = arm.model ?? present.start.model;
  if (model !== 'opusplan' && !standsFor(model, canonicalModel(proof.model)))
    yield `.model: Claude Code would run ${proof.model} in place of ${model}`;
  if (arm.effort && arm.effort !== proof.effort)
    yield `.effort: ${proof.model} would run with ${proof.effort ?? 'no'} effort in place of ${arm.effort}`;
  if (init.permissionMode === 'bypassPermissions' && experiment.permissionMode !== init.permissionMode)
    yield ': it would bypass permissions, which permissionMode does not allow';
  if (init.memory_paths) yield ': it would load your memory';
  for (const server of asList(init.mcp_servers)) yield `: it would load the MCP server ${asFields(server)?.name}`;
}

function* pluginFaults({ init }: Loaded, folders: string[]): Generator<string> {
  for (const error of asList(init.plugin_errors))
    yield `.policy: its plugin does not load: ${asFields(error)?.message ?? JSON.stringify(error)}`;
  const sources = asList(init.plugins).map((plugin) => String(asFields(plugin)?.source));
  const inline = sources.filter((source) => source.endsWith('@inline'));
  if (inline.length < folders.length) yield '.policy: Claude Code does not load its plugin';
  const strangers = sources.filter((source) => !/@(inline|builtin)$/.test(source));
  for (const source of [...strangers, ...inline.slice(folders.length)])
    yield `: it would also load the plugin ${source}`;
}

/** A plugin is listed even when its hooks cannot run. `setup` may bring a program that the copy lacks now. */
function* hookFaults(
  { settings }: Loaded,
  arm: Arm,
  plugins: string[],
  copy: string,
  hasSetup: boolean,
): Generator<string> {
  const sources = [
    { hooks: arm.settings.hooks, root: '' },
    ...plugins.map((root) => ({ root, hooks: hooksOfPlugin(root) })),
  ].filter(({ hooks }) => hooks !== undefined);
  const field = arm.entry.settings?.hooks ? '.settings' : '.policy';
  if (sources.length > 0 && valueAt(settings, ['effective', 'disableAllHooks']) === true)
    yield `${field}: disableAllHooks is set, so its hooks would never run`;
  for (const { hooks, root } of sources) {
    const groups = Object.values(asFields(hooks) ?? {}).flatMap(asList);
    for (const hook of groups.flatMap((group) => asList(asFields(group)?.hooks))) {
      const command = (asText(asFields(hook)?.command) ?? '')
        .replace(/\$\{?CLAUDE_PLUGIN_ROOT\}?/g, () => root)
        .replace(/\$\{?CLAUDE_PROJECT_DIR\}?/g, '.');
      const missing = missingProgram(command, copy);
      if (missing && !(hasSetup && /^[^/].*\//.test(missing)))
        yield `${field}: its hook needs ${missing.replace(`${root}/`, root ? '' : '/')}, which is not there`;
    }
  }
}

function hooksOfPlugin(root: string): Fields | undefined {
  const path = join(root, 'hooks', 'hooks.json');
  return existsSync(path) ? asFields(JSON.parse(new TextDecoder().decode(readFileSync(path))).hooks) : undefined;
}

/** A command's first word or the script after it, if that is plainly missing. Nothing is run. */
function missingProgram(command: string, cwd: string): string | undefined {
  if (process.platform === 'win32') return undefined;
  const [program, script] = (command.match(/("[^"]*"|'[^']*'|[^\s"';&|<>])+/g) ?? []).map((word) =>
    word.replace(/["']/g, ''),
  );
  const isPlain = (word = ''): boolean => /^[^$`=~(){}*!]+$/.test(word);
  const holds = (test: string, word = ''): boolean =>
    spawnSync('/bin/sh', ['-c', test, 'sh', word], { cwd }).status === 0;
  if (!isPlain(program)) return undefined;
  if (!holds(program?.includes('/') ? '[ -x "$1" ]' : 'command -v "$1"', program)) return program;
  const interprets =
    /^(node|(ba)?sh|python3?|ruby|perl|bun)$/.test(program ?? '') && /^[^-].*\.\w+$/.test(script ?? '');
  return interprets && isPlain(script) && !holds('[ -e "$1" ]', script) ? script : undefined;
}
