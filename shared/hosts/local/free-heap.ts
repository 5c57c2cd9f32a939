import { runInNewContext } from 'node:vm';

/**
 * Collects this thread's garbage and shrinks its heap, which V8 never does for a thread that only waits.
 * It does nothing unless the program has set `--expose-gc`, as the command line does.
 */
export function freeHeap(): void {
  const collect: NodeJS.GCFunction | undefined = runInNewContext('globalThis.gc');
  collect?.({ type: 'major', flavor: 'last-resort' });
}
