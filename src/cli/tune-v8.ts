import { setFlagsFromString } from 'node:v8';

// V8 complains of a flag that it lacks, so each is set only where it is known to exist.
const MAJOR = Number.parseInt(process.versions.node, 10);
const IS_KNOWN = MAJOR === 20 || (MAJOR >= 22 && MAJOR <= 26);

const OPTIMISER =
  MAJOR === 20
    ? {
        // The collector's helper threads would only wait for a core, too.
        lazy: ['--interrupt-budget=1000000', '--max-inlined-bytecode-size-cumulative=0', '--no-parallel-scavenge'],
        usual: ['--interrupt-budget=67584', '--max-inlined-bytecode-size-cumulative=920'],
      }
    : { lazy: ['--invocation-count-for-turbofan=60000'], usual: ['--invocation-count-for-turbofan=3000'] };

/** Left alone, each thread's heap grows to four times what it holds. */
export function limitHeapGrowth(percent: number): void {
  if (IS_KNOWN) setFlagsFromString(`--heap-growing-percent=${percent}`);
}

/**
 * Each thread optimises its own copy of the code. With no core to spare, doing so eagerly costs more than it gains.
 * The simulations that follow run on one thread, and gain from the usual eagerness.
 */
export function tuneForBusyCores(busy: boolean): void {
  if (IS_KNOWN) for (const flag of busy ? OPTIMISER.lazy : OPTIMISER.usual) setFlagsFromString(flag);
}
