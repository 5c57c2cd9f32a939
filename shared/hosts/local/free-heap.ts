import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

type Collector = NodeJS.GCFunction | undefined;

/** Collects this thread's garbage and shrinks its heap, which V8 never does for a thread that only waits. */
export function freeHeap(): void {
  (exposedCollector() ?? borrowedCollector())?.({ type: 'major', flavor: 'last-resort' });
}

function exposedCollector(): Collector {
  return runInNewContext('globalThis.gc');
}

/** The flag is the whole process's, so it is set for one context alone. There is none if another thread clears it first. */
function borrowedCollector(): Collector {
  setFlagsFromString('--expose-gc');
  const collect = exposedCollector();
  setFlagsFromString('--no-expose-gc');
  return collect;
}
