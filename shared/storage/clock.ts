import { setTimeout } from 'node:timers/promises';
import type { Clock } from './interfaces.ts';

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(Math.max(0, ms), undefined, signal && { signal }).catch(() => undefined),
};
