import type { Page } from 'puppeteer-core';
import type { Traffic } from '../scripts/script-traffic.ts';
import { stillFor } from '../scripts/scripted-dom.ts';

const QUIET_MS = 100;
/** A clock or a carousel never stops changing the DOM. */
const MAX_RESTLESS_MS = 3000;
/** Nor does a page that polls ever stop asking. */
const MAX_REST_WAIT_MS = 30_000;

type Watched = { sitefoldTimers?: Set<unknown> };

/**
 * Runs in each new document. Notes short timers, so that a debounced search is waited for.
 * A timer that keeps setting the next one is a clock, and is not.
 */
export function watchTimers(): void {
  const pending = new Set<unknown>();
  const { setTimeout: set, clearTimeout: clear } = window;
  let depth = 0;
  (window as Watched).sitefoldTimers = pending;
  window.clearTimeout = (id: unknown): void => {
    pending.delete(id);
    clear(id as number);
  };
  window.setTimeout = ((handler: TimerHandler, ms = 0, ...args: unknown[]): number => {
    if (typeof handler !== 'function') return set(handler, ms);
    const ownDepth = depth + 1;
    const id = set(() => {
      pending.delete(id);
      depth = ownDepth;
      try {
        handler(...args);
      } finally {
        depth = 0;
      }
    }, ms);
    if (ms <= 2000 && ownDepth <= 3) pending.add(id);
    return id;
  }) as typeof window.setTimeout;
}

/** Waits until the page has no open request, no short timer and a still DOM. */
export async function awaitRest(page: Page, traffic: Traffic, signal: AbortSignal): Promise<void> {
  const deadline = Date.now() + MAX_REST_WAIT_MS;
  // Each look fails while one document gives way to the next, and counts as a change.
  const stillness = (): Promise<number> => page.evaluate(stillFor).catch(() => 0);
  const isBusy = (): Promise<boolean> =>
    page
      .evaluate(() => document.readyState !== 'complete' || Boolean((window as Watched).sitefoldTimers?.size))
      .catch(() => true);
  for (let restless = 0; restless < MAX_RESTLESS_MS; restless += QUIET_MS) {
    if (signal.aborted || page.isClosed() || Date.now() > deadline) return;
    const wasBusy = await isBusy();
    await stillness();
    await traffic.idle(QUIET_MS, deadline - Date.now());
    if (!wasBusy && (await stillness()) >= QUIET_MS && !(await isBusy())) return;
  }
}
