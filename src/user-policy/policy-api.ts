// What `import … from 'hookreplay'` gives a policy file, in replay and in its exported plugin.
export { deny, replaceOutput } from '../policy-contract/answers.ts';
export { definePolicy } from '../policy-contract/define-policy.ts';
export { allow, byLinesAlone, isWorker, NOT_ANALYSED, NOT_MATCHED, SIZE_UNKNOWN } from '../policy-contract/policy.ts';
export { wouldPrint } from '../policy-contract/would-print.ts';
export { linesInRange } from '../shell/analysis.ts';
