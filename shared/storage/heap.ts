/** These do nothing unless the program has set `--expose-gc`, as the command line does. */
import { getHeapStatistics } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** More than ordinary pages leave between two of V8's own collections. */
const MOST_GROWTH = 96 << 20;

let collect: NodeJS.GCFunction | undefined;
let liveBytes = 32 << 20;

function collector(): NodeJS.GCFunction | undefined {
  collect ??= runInNewContext('globalThis.gc');
  return collect;
}

/** For between two pages. V8 sizes a heap by what was alive at its last collection, which may have been a huge page. */
export function collectIfGrown(): void {
  if (getHeapStatistics().used_heap_size < liveBytes + MOST_GROWTH) return;
  collector()?.({ type: 'major' });
  liveBytes = getHeapStatistics().used_heap_size;
}

/** Also shrinks this thread's heap, which V8 never does for a thread that only waits. */
export function freeHeap(): void {
  collector()?.({ type: 'major', flavor: 'last-resort' });
}
