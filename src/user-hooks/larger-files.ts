import type { Call } from '../policy-contract/policy.ts';
import type { FileFacts, Files } from '../session/files.ts';
import { type Hook, SessionHooks } from './session-hooks.ts';
import type { StagePlan } from './stage.ts';
import { enlarged } from './stand-in.ts';

/**
 * A file of unknown length is laid as short as it can have been, so an "allow" may only be due to that. This asks the
 * hooks again with such files laid large. It has a tree of its own, so that they do not remember being asked.
 */
export class LargerFiles {
  readonly session: SessionHooks;
  /** Repeats the session's start, at which a hook may have set itself up. */
  start: ((session: SessionHooks) => Promise<unknown>) | undefined;

  constructor(
    private readonly plan: StagePlan,
    hookCount: number,
  ) {
    this.session = new SessionHooks({ ...plan, watcher: undefined }, hookCount);
  }

  async stillAllow(hooks: Hook[], call: Call, files: Files, unknown: Map<string, FileFacts>): Promise<boolean> {
    // A glob with no known match is laid as a file of that very name, which `*` and `?` match, but no list.
    if (call.command && [...unknown].some(([path, { seen }]) => !seen && /[[{]/.test(path))) return false;
    await this.start?.(this.session);
    this.start = undefined;
    const stat: Files['stat'] = (path) => {
      const facts = unknown.get(path);
      return facts ? enlarged(facts, this.plan.smallLines) : files.stat(path);
    };
    const { scene, answers } = await this.session.fire(hooks, call, { ...files, stat }, {});
    return (
      !scene.incomplete &&
      answers.every(
        ({ permission = 'allow', updatedInput, problem }) =>
          permission === 'allow' && !updatedInput && (!problem || problem.meantAllow),
      )
    );
  }
}
