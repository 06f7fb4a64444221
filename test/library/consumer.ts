// Never run. `.ci/example` compiles it against the packed declarations.
import { allow, definePolicy, deny, type ReplayResult, replaceOutput, replay, wouldPrint } from 'hookreplay';
import { PolicyTester } from 'hookreplay/testing';

const mine = definePolicy({
  name: 'mine',
  options: { max: { default: 5 }, strict: { default: true }, word: { default: 'rm' } },
  before(call, { options }) {
    // Each option has its default's type, and not that one value.
    if (options.max === 6 || options.strict === false || options.word === 'mv') return allow('changed');
    // @ts-expect-error There is no such option.
    if (options.other) return undefined;
    return call.command?.program === options.word ? deny('word', 'No.') : undefined;
  },
  after: async (_call, output, { options }) => replaceOutput(output.text.slice(0, options.max)),
});
const bare = definePolicy({
  name: 'bare',
  guard: true,
  before: (call, { files }) => (wouldPrint(call, files).minBytes > 9 ? deny('long', 'No.') : undefined),
});

// @ts-expect-error A decision is an object.
definePolicy({ name: 'wrong', before: () => 'deny' });

const report: ReplayResult = await replay({
  paths: ['.'],
  policies: [mine, 'haiku-shunt', { policy: mine, options: { max: 9 } }, [bare, 'curator-plus']],
});
export const figures: (number | undefined)[] = [report.policies[0]?.rangeUsd.worst, report.recommendation.savingUsd];
// @ts-expect-error The result is typed all the way down.
export const mistyped: string = report.actual.costUsd;
// @ts-expect-error It is `policies`.
await replay({ policy: ['curator'] });

new PolicyTester().run('mine', mine, {
  deny: ['rm x', { read: 'a.ts', message: /No/ }],
  block: [{ event: 'Stop', expectReason: 'No' }],
});
