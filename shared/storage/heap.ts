import { getHeapStatistics } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** More than ordinary pages leave between two of V8's own collections. */
const MOST_GROWTH = 96 << 20;
/** Twice the memory outside its heap at which V8 starts a collection. */
const PRESSURE_BYTES = 128 << 20;

let leastUsed = Number.POSITIVE_INFINITY;

/** For between two pages. V8 sizes a heap by what was alive at its last collection, which may have been a huge page. */
export function collectIfGrown(): void {
  const used = getHeapStatistics().used_heap_size;
  leastUsed = Math.min(leastUsed, used);
  if (used < leastUsed + MOST_GROWTH) return;
  leastUsed = used;
  // `gc()` would also throw away the optimised code, which costs a second. This buffer is never touched, so takes no memory.
  Buffer.allocUnsafeSlow(PRESSURE_BYTES);
}

/**
 * Collects this thread's garbage and shrinks its heap, which V8 never does for a thread that only waits.
 * It does nothing unless the program has set `--expose-gc`, as the command line does.
 */
export function freeHeap(): void {
  const collect: NodeJS.GCFunction | undefined = runInNewContext('globalThis.gc');
  collect?.({ type: 'major', flavor: 'last-resort' });
}
