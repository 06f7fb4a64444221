import type { PolicyResult } from '../../advice/policy-result.ts';
import type { Report } from '../../advice/report.ts';
import { isAlike } from '../../policy-contract/combine.ts';
import type { HookHealth } from '../../policy-contract/policy.ts';
import { count, counted, duration, money, percent, shareOf, shortened } from '../../render/format.ts';
import { code, dim, labelled, oneLine, type Page, type Span, toned } from '../../render/page.ts';
import { savingInDollars } from '../../render/saving.ts';
import { callText } from '../call-rows.ts';

const VERDICTS = {
  saves: toned('good', 'Saves.'),
  depends: toned('warn', 'Depends.'),
  skip: toned('strong', 'Skip.'),
} satisfies Record<string, Span>;
const REASONS_SHOWN = 10;
const EXAMPLES_SHOWN = 3;

function explainVerdict(result: PolicyResult, { actual }: Report): string {
  const { verdict, denials, replaced, notes } = result;
  const savingUsd = result.savingUsd ?? 0;
  if (verdict === null) return `No verdict: ${result.verdictReason}.`;
  const range = `It ${savingInDollars(savingUsd).text}`;
  const worst = savingInDollars(result.worstSavingUsd ?? 0).text.replace('no change', 'changes nothing');
  if (verdict !== 'skip') return `${range}; at worst it ${worst}.`;
  if (notes.length > 0 && savingUsd === 0)
    return result.expectedUsd === actual.costUsd
      ? 'It changes nothing in this history.'
      : 'Today it is in place already.';
  if (notes.length + denials + replaced + result.addedContexts === 0) return explainNoChange(result);
  if (denials > 0 && denials === result.alreadyHooked) return 'A hook had already stopped every call it denies.';
  if (savingUsd < 0)
    return `${range.replace('It no change', 'It saves nothing')}, once added text and extra turns are paid for.`;
  if (denials === 0 && replaced > 0 && replaced < actual.bashCalls / 10)
    return `It changes only ${count(replaced)} of ${count(actual.bashCalls)} Bash outputs.`;
  return 'It saves under 1% of the bill.';
}

function explainNoChange({ loneScript, health }: PolicyResult): string {
  if (health?.runs === 0) return 'It matches no call or event in this history. Check its spelling: Bash is not bash.';
  return `It changes no call in this history.${loneScript ? ' A script alone gets only PreToolUse: for other events, pass --events, or name its settings file.' : ''}`;
}

/** A policy's verdict in plain words, with what its user must know before trusting it. */
export function policyNotes(result: PolicyResult, report: Report, labelWidth: number): Page {
  const { verdict, maxSavingUsd, addedTextUsd, health, notes } = result;
  const note = (name: string, text: string): Page[number] => labelled(dim(name), text, labelWidth);
  return [
    labelled(
      code(result.policy, 'strong'),
      [verdict ? VERDICTS[verdict] : undefined, verdict !== null && ' ', explainVerdict(result, report)],
      labelWidth,
    ),
    maxSavingUsd !== null &&
      note(
        'At most',
        `${money(maxSavingUsd)} (${percent(shareOf(maxSavingUsd, report.actual.costUsd), 1)}), if the output of all ${counted(result.unpricedRewrites, 'rewritten command')} vanished. To price it, add +filter:COMMAND.`,
      ),
    (addedTextUsd ?? 0) > 0 &&
      note('Added text', `What it tells the model, denials aside, costs about ${money(addedTextUsd ?? 0)}.`),
    health !== null &&
      verdict !== null &&
      result.leaks > 0 &&
      result.harm.deniedFiles === 0 &&
      note('Leaks', 'It denied no file. If it is not about file sizes, pass --guard.'),
    result.loneScript &&
      result.blocksReads &&
      result.harm.otherDenials > 0 &&
      note(
        'Every tool',
        `It denies ${counted(result.harm.otherDenials, 'call')} that read no file. A script alone gets every tool: if yours is installed for some only, pass --matcher.`,
      ),
    ...notes.flatMap(({ label, catch: drawback, basis }) => [
      note('The catch', `${label}: ${drawback}`),
      basis !== undefined && note('', `${basis}.`),
    ]),
    ...stoppedNotes(result, labelWidth),
    ...lossNotes(result, labelWidth),
    ...healthNotes(health, labelWidth),
    result.inProcess && note('No sandbox', 'A policy file is your own code, and runs inside hookreplay, as you.'),
  ];
}

/** A read blocker's denials are its job. A guard's are listed, so that its author can find the false alarms. */
function stoppedNotes({ stopped, blocksReads }: PolicyResult, labelWidth: number): Page {
  const listed = stopped.filter(({ when }) => !blocksReads || when === 'after');
  return [
    ...listed
      .slice(0, REASONS_SHOWN)
      .flatMap(({ hookReason, when, count: times, examples }) => [
        oneLine(
          labelled(
            toned('warn', when === 'before' ? 'Denies' : 'Blocks'),
            [`${count(times)}× `, code(hookReason.trim().replace(/\s+/g, ' '))],
            labelWidth,
          ),
        ),
        ...examples
          .slice(0, EXAMPLES_SHOWN)
          .flatMap((example) => [
            oneLine(labelled('', callText(example), labelWidth)),
            labelled('', code(example.source, 'dim'), labelWidth),
          ]),
        times > EXAMPLES_SHOWN &&
          labelled('', dim(`and ${count(times - EXAMPLES_SHOWN)} more; --json has all`), labelWidth),
      ]),
    listed.length > REASONS_SHOWN &&
      labelled('', dim(`and ${counted(listed.length - REASONS_SHOWN, 'more reason')}; --json has all`), labelWidth),
  ];
}

function lossNotes({ losses }: PolicyResult, labelWidth: number): Page {
  return losses
    .slice(0, EXAMPLES_SHOWN)
    .flatMap(({ source, count: lost, lines }) => [
      labelled(toned('warn', 'Loses'), [`${counted(lost, 'line')} at `, code(source, 'dim')], labelWidth),
      ...lines.map(({ output }) => oneLine(labelled('', ['  ', code(output)], labelWidth))),
    ]);
}

const PROBLEMS = { crash: 'Crash', timeout: 'Timeout', rejected: 'Rejected' };
const WANTED = { network: 'use the network', write: 'write outside its scratch folders' };
const HARMLESS = 'The call still runs, as was meant, but Claude Code does not take the answer. ';
const EXAMPLE_CHARS = 160;

export function healthNotes(
  health: (HookHealth & { msPerSession?: number }) | null | undefined,
  labelWidth: number,
  { recorded = true } = {},
): Page {
  if (!health || health.runs === 0) return [];
  const { meantAllow: harmless = 0 } = health;
  const misread = health.rejected - harmless;
  const problems = [
    health.crashes > 0 && counted(health.crashes, 'crash', 'crashes'),
    health.timeouts > 0 && counted(health.timeouts, 'timeout'),
    misread > 0 && `${counted(misread, 'answer')} that Claude Code would reject`,
    Boolean(health.skipped) && `not asked about ${counted(health.skipped ?? 0, 'call')} after repeated timeouts`,
    health.stops > 0 && `${counted(health.stops, 'stop')} that would end the session (not priced)`,
  ].filter(Boolean);
  const perSession = health.msPerSession === undefined ? '' : `, ${duration(health.msPerSession / 1000)} a session`;
  const latency = `${counted(health.runs, 'run')} · adds ${duration(health.totalMs / (health.calls || 1) / 1000)} a call${perSession} · `;
  const examples = health.examples.filter(
    (example, at, all) => all.findIndex((other) => isAlike(example, other)) === at,
  );
  const refusals = health.refusals ?? [];
  return [
    labelled(
      dim('Health'),
      [
        latency,
        problems.length > 0 ? toned('bad', problems.join(' · ')) : refusals.length > 0 ? 'no crashes' : 'no failures',
        harmless > 0 &&
          toned('warn', ` · ${counted(harmless, 'answer')} that Claude Code would reject, meaning "allow"`),
      ],
      labelWidth,
    ),
    ...examples.flatMap(({ problem, output, advice, meantAllow, toolUseId }) => [
      output !== '' && labelled(dim(PROBLEMS[problem]), code(shortened(output, EXAMPLE_CHARS)), labelWidth),
      recorded &&
        toolUseId.startsWith('toolu_') &&
        labelled('', dim(`at ${toolUseId}, which explain takes`), labelWidth),
      advice !== undefined && labelled(toned('warn', 'To mend'), `${meantAllow ? HARMLESS : ''}${advice}`, labelWidth),
    ]),
    ...refusals.flatMap(({ command, wanted, output }) => [
      labelled(
        toned('warn', 'Sandbox'),
        [code(command), ` is confined, and could not ${WANTED[wanted]}. If you trust it, pass --no-sandbox.`],
        labelWidth,
      ),
      !examples.some((example) => example.output.includes(output)) &&
        oneLine(labelled('', code(output, 'dim'), labelWidth)),
    ]),
    ...(health.notGiven ?? []).map((text) => labelled(toned('warn', 'Not given'), text, labelWidth)),
  ];
}
