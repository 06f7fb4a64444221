import type { Refusal } from '../policy-contract/policy.ts';
import { findGitBash } from './git-bash.ts';
import { ON_WINDOWS } from './host-paths.ts';
import { type Finished, type Invocation, runProcess } from './run-process.ts';
import type { Backend, Confinement, Enclosure } from './sandbox/confinement.ts';
import { refusalIn } from './sandbox/refusals.ts';
import type { ScratchTree } from './scratch-tree.ts';

export interface Sandbox {
  backend: Backend;
  confinement: Confinement;
}

export interface Ran extends Finished {
  refusal: Refusal | undefined;
}

/** Starts the hooks or the filter of one session: in the sandbox, where there is one. */
export class Launcher {
  readonly #enclosure: Enclosure | undefined;

  constructor(
    sandbox: Sandbox | undefined,
    private readonly tree: Pick<ScratchTree, 'tops' | 'besideIt' | 'restore'>,
  ) {
    this.#enclosure = sandbox?.backend.open(sandbox.confinement, tree.tops, tree.besideIt());
  }

  /** `label` names the program to the user, and `code` is what can be read of it. */
  async run(given: Invocation, { label, code }: { label: string; code: string }): Promise<Ran> {
    const enclosure = this.#enclosure;
    const invocation = { ...given, argv: withShell(given.argv) };
    const finished = await runProcess(enclosure?.wrap(invocation) ?? invocation);
    const [stdout = '', stderr = ''] = [finished.stdout, finished.stderr].map((text) =>
      this.tree.restore(enclosure?.restore(text) ?? text),
    );
    const said = { ...finished, stdout, stderr };
    return { ...said, refusal: enclosure && refusalIn(said, invocation.stdin, label, code) };
  }
}

let gitBash: string | undefined;

/** Says before any replay that Git Bash is missing. */
export function needShell(commands: string[][]): void {
  for (const argv of commands) withShell(argv);
}

function withShell([program = '', ...args]: string[]): string[] {
  if (!ON_WINDOWS || program !== 'sh') return [program, ...args];
  gitBash ??= findGitBash();
  return [gitBash, ...args];
}
