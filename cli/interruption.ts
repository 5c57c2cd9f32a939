const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
/** npm passes a terminal's Ctrl-C on, so one key press may arrive twice. */
const ECHO_MS = 500;

/**
 * Until it is disposed of, Ctrl-C, a request to terminate or a closed terminal aborts the signal and prints `notice`.
 * The next one ends the process at once, as the system does it: `process.exit` would wait for DuckDB's threads.
 */
export function catchInterruption(notice: string, reason?: Error): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const { signal } = controller;
  const stopListening = (): void => {
    for (const name of SIGNALS) process.off(name, interrupt);
  };
  const interrupt = (): void => {
    if (signal.aborted) return;
    // The terminal, or the reader of a pipe, may have gone with the same signal.
    process.stderr.on('error', () => {});
    console.error(`\n${notice} Press Ctrl-C again to leave at once.`);
    controller.abort(reason);
    setTimeout(stopListening, ECHO_MS).unref();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return {
    signal,
    [Symbol.dispose](): void {
      if (!signal.aborted) stopListening();
    },
  };
}
