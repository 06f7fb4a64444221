// Gives the answer that the command `echo <name>` names. The argument says which of the two hooks on the call this is.
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const {
  hook_event_name: hookEventName,
  tool_input: input,
  tool_response: response,
} = JSON.parse(await text(process.stdin));
const specific = (fields) => JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } });
const deny = (permissionDecisionReason, more) =>
  specific({ permissionDecision: 'deny', permissionDecisionReason, ...more });
const rewrite = (word, more) => specific({ updatedInput: { ...input, command: `echo ${word}` }, ...more });
const ALLOW = { permissionDecision: 'allow' };

// name: [stdout, exit code, delay in ms]
const ANSWERS = {
  'PreToolUse A': {
    deny: [deny('REASON')],
    'deny-no-reason': [deny()],
    ask: [deny('REASON', { permissionDecision: 'ask' })],
    'legacy-block': ['{"decision":"block","reason":"REASON"}'],
    'legacy-approve': ['{"decision":"approve"}'],
    'legacy-allow': ['{"decision":"allow"}'],
    'legacy-deny': ['{"decision":"deny","reason":"REASON"}'],
    exit2: ['', 2],
    exit1: ['', 1],
    'exit1-json-deny': [deny('REASON'), 1],
    'exit2-json-deny': [deny('REASON'), 2],
    'exit2-json-allow': [specific(ALLOW), 2],
    'plain-text': ['PLAIN'],
    'broken-json': ['{"decision": "block",}'],
    'noise-then-json': [`hello\n${deny('REASON')}`],
    'no-event-name': [deny('REASON', { hookEventName: undefined })],
    timeout: [deny('REASON'), 0, 60_000],
    'rewrite-allow': [rewrite('REWRITTEN', ALLOW)],
    'rewrite-bare': [rewrite('REWRITTEN')],
    'rewrite-partial': [specific({ ...ALLOW, updatedInput: { description: 'no command' } })],
    context: [specific({ additionalContext: 'PRE-CONTEXT' })],
    'deny-context': [deny('REASON', { additionalContext: 'PRE-CONTEXT' })],
    'system-message': ['{"systemMessage":"SYSMSG"}'],
    'two-allow-deny': [rewrite('A', ALLOW)],
    'two-denies-a-slow': [deny('FROM-A'), 0, 1000],
    'two-denies-b-slow': [deny('FROM-A')],
    'two-rewrites-a-slow': [rewrite('A'), 0, 100],
    'two-rewrites-b-slow': [rewrite('A')],
    stop: ['{"continue":false}'],
  },
  'PreToolUse B': {
    'two-allow-deny': [deny('FROM-B')],
    'two-denies-a-slow': [deny('FROM-B')],
    'two-denies-b-slow': [deny('FROM-B'), 0, 1000],
    'two-rewrites-a-slow': [rewrite('B')],
    'two-rewrites-b-slow': [rewrite('B'), 0, 100],
  },
  'PostToolUse A': {
    'post-replace-object': [specific({ updatedToolOutput: { ...response, stdout: 'REPLACED' } })],
    'post-replace-string': [specific({ updatedToolOutput: 'REPLACED' })],
    'post-context': [specific({ additionalContext: 'POST-CONTEXT' })],
    'post-block': ['{"decision":"block","reason":"POST-REASON"}'],
  },
};

const [stdout = '', exitCode = 0, delayMs = 0] =
  ANSWERS[`${hookEventName} ${process.argv[2]}`][input.command.slice(5)] ?? [];
await setTimeout(delayMs);
console.log(stdout);
if (exitCode !== 0) console.error('STDERR');
process.exitCode = exitCode;
