import { type Awaitable, byLinesAlone, type Call, type Policy, type Thresholds } from '../policy-contract/policy.ts';
import { addedContext } from '../user-hooks/added-context.ts';
import { type HookSettings, leakThresholds } from '../user-hooks/hook-source.ts';
import type { Answer } from '../user-hooks/read-answer.ts';
import { type OwnPart, ownDefinition } from './own-part.ts';
import { ownPolicy } from './own-policy.ts';

/** A user's policy with what replay adds: how its leaks are judged, and the client's words around its context. */
export function replayedOwn(part: OwnPart, settings: HookSettings): Policy {
  const policy = ownPolicy(part);
  return {
    ...policy,
    thresholds: thresholdsOf(part, policy, settings),
    start(host) {
      const run = policy.start(host);
      const { before, after } = run;
      return {
        ...run,
        before: before && ((call, files) => worded(before(call, files), call, 'PreToolUse')),
        after: after && ((call, output, files) => worded(after(call, output, files), call, 'PostToolUse')),
      };
    },
  };
}

/** In doubt a policy that can deny is a shunt, since the other mistake would hide its leaks. */
function thresholdsOf(part: OwnPart, policy: Policy, settings: HookSettings): Thresholds | undefined {
  const { blocksReads } = settings;
  const { before, guard } = ownDefinition(part);
  if (!before || !(blocksReads ?? !guard)) return undefined;
  if (blocksReads) return leakThresholds(settings);
  const { minLines } = part.options;
  return policy.thresholds ?? (typeof minLines === 'number' ? byLinesAlone(minLines) : leakThresholds(settings));
}

function worded<T extends { context?: string } | undefined>(
  answer: Awaitable<T>,
  call: Call,
  event: string,
): Awaitable<T> {
  if (answer instanceof Promise) return answer.then((given) => worded<T>(given, call, event));
  if (!answer?.context) return answer;
  return {
    ...answer,
    context: addedContext(call, [{ context: answer.context } as Answer], `${event}:${call.tool}`)[0],
  };
}
