import fc from 'fast-check';
import { afterAll } from 'vitest';
import { removeScratch } from './scratch.ts';

fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 20261231), numRuns: Number(process.env.FUZZ_RUNS ?? 100) });
afterAll(removeScratch);
