import { setTimeout } from 'node:timers/promises';
import type { Clock } from './interfaces.ts';

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(Math.max(0, ms), undefined, signal && { signal }).catch(() => undefined),
};

const LONGEST_TICK_MS = 1000;

/**
 * Like `setTimeout`, but time in which the process was suspended, as by a laptop's sleep, counts for a second at most.
 * Disposing of it cancels it.
 */
export function awakeTimeout(ms: number, expire: () => void): Disposable {
  let ticksLeft = Math.ceil(ms / LONGEST_TICK_MS);
  const timer = setInterval(() => {
    if (--ticksLeft > 0) return;
    clearInterval(timer);
    expire();
  }, ms / ticksLeft);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}
