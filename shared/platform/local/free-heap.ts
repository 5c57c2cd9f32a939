import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Collects this thread's garbage and shrinks its heap, which V8 never does for a thread that only waits. */
export function freeHeap(): void {
  (globalThis.gc ?? borrowCollector())({ type: 'major', flavor: 'last-resort' });
}

/** The flag is the whole process's, so it is set for one context alone. */
function borrowCollector(): NodeJS.GCFunction {
  setFlagsFromString('--expose-gc');
  const collect: NodeJS.GCFunction = runInNewContext('gc');
  setFlagsFromString('--no-expose-gc');
  return collect;
}
