// On Windows the client gives a hook `C:\shop\src\a.ts`, and a guard that looks for `/src/` matches nothing. Replay has
// to show that, so a hook gets such paths in the same spelling.
import { asFields, type Fields } from '../base/fields.ts';
import type { Call } from '../policy-contract/policy.ts';
import { resolvePath } from '../shell/paths.ts';
import { ON_WINDOWS } from './host-paths.ts';
import type { ScratchTree } from './scratch-tree.ts';

export const PATH_FIELDS: string[] = ['file_path', 'notebook_path', 'path'];
const DRIVE = /^[A-Za-z]:[\\/]/;

/** How a call's paths are written for a hook. */
export interface Spelling {
  cwd: string;
  project: string;
  input: Fields;
}

export function isFromWindows({ recordedCwd = '', input }: Call): boolean {
  return [recordedCwd, ...PATH_FIELDS.map((field) => input[field])].some((path) => DRIVE.test(String(path)));
}

/** `inTree` has the call's paths pointing into the tree. */
export function windowsSpelling(call: Call, inTree: Spelling, tree: ScratchTree): Spelling {
  // Here the recorded paths are the user's real files, which a hook may change. So only their slashes are as recorded.
  if (ON_WINDOWS) {
    const fields = PATH_FIELDS.filter((field) => typeof inTree.input[field] === 'string');
    const paths = fields.map((field) => [field, backslashed(String(inTree.input[field]))]);
    return {
      cwd: backslashed(inTree.cwd),
      project: backslashed(inTree.project),
      input: { ...inTree.input, ...Object.fromEntries(paths) },
    };
  }
  const drive = DRIVE.exec(call.recordedCwd ?? '')?.[0][0];
  const spell = (path: string): string =>
    backslashed(
      path.replace(
        /^\/([a-z])(\/|$)/,
        (_, letter: string) => `${drive?.toLowerCase() === letter ? drive : letter.toUpperCase()}:/`,
      ),
    );
  const spelling = { cwd: spell(call.cwd), project: spell(call.project), input: call.input };
  // Elsewhere such a path is the name of a file in the working folder, and a link of that name leads into the tree.
  const paths = [spelling.cwd, spelling.project, ...PATH_FIELDS.map((field) => String(call.input[field]))];
  for (const folder of new Set([call.cwd, call.project]))
    for (const path of new Set(paths.filter((each) => DRIVE.test(each)).flatMap((each) => [each, each.slice(0, 2)])))
      tree.link(folder, path, resolvePath('/', `${path}/`));
  return spelling;
}

/** A hook's new input, with what it left alone spelt as in `usual`, so that only its own changes show. */
export function respelt(updated: unknown, given: Fields, usual: Fields): Fields | undefined {
  const fields = asFields(updated);
  return (
    fields &&
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, value === given[key] ? usual[key] : value]))
  );
}

/** Takes a tree's mirrors out of a text in which they have backslashes, perhaps doubled by JSON. */
export function withoutWindowsMirrors(text: string, mirrors: string[]): string {
  const forms = mirrors.flatMap((mirror) => [backslashed(mirror), mirror.replaceAll('/', '\\\\')]);
  const marked = forms.reduce((rest, form) => rest.replaceAll(form, '\0'), text);
  return marked.replace(/\0(?:\\+([a-z])(?=\\))?/g, (_, drive?: string) => (drive ? `${drive.toUpperCase()}:` : ''));
}

function backslashed(path: string): string {
  return path.replaceAll('/', '\\');
}
