import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Clock } from '../../shared/storage/interfaces.ts';

/** A clock that jumps to the next timer whenever everything is waiting for one. */
export class VirtualTime implements Clock {
  /** Time stands still while anything is in here: work that waits for the real machine. */
  readonly holds = new Set<unknown>();
  /** Latest first. */
  readonly #timers: { at: number; fire(): void }[] = [];
  #now = Date.UTC(2030, 0);

  now(): number {
    return this.#now;
  }

  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const fire = (): void => {
        signal?.removeEventListener('abort', cancel);
        resolve();
      };
      const timer = { at: this.#now + Math.max(0, Math.ceil(ms)), fire };
      const cancel = (): void => {
        this.#timers.splice(this.#timers.indexOf(timer), 1);
        fire();
      };
      signal?.addEventListener('abort', cancel);
      this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    });
  }

  /** Fires timers until there are none, or until the next one is more than `mostMs` from the start. */
  async run(mostMs: number): Promise<void> {
    const end = this.#now + mostMs;
    for (;;) {
      await setImmediate();
      while (this.holds.size > 0) await setTimeout(2);
      const timer = this.#timers.pop();
      if (!timer || timer.at > end) return;
      this.#now = timer.at;
      timer.fire();
    }
  }
}
