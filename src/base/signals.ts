/** The signals that ask a command to stop, with the exit status that each calls for. */
const SIGNAL_EXITS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** Makes `stop` the one thing that Ctrl-C, a kill and a closed terminal do. It has to end the process itself. */
export function onStopSignal(stop: (exitCode: number) => void): void {
  for (const [signal, exitCode] of Object.entries(SIGNAL_EXITS))
    process.removeAllListeners(signal).on(signal, () => stop(exitCode));
}
