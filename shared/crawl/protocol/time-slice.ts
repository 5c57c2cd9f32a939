import { setMaxListeners } from 'node:events';
import type { Clock } from '../../storage/interfaces.ts';

/** How long requests that are under way when a turn closes may take to end. */
const GRACE_MS = 2000;
const WATCH_MS = 2000;

/**
 * Ends a turn. A slow request from before the deadline is never cut off, or it could never finish, and the other
 * hosts go on meanwhile. A later one has the grace from its own start, so that one that is slow already keeps nobody
 * waiting. It is made again in the next turn.
 */
export class TimeSlice {
  readonly deadline: number;
  readonly #clock: Clock;
  readonly #closing = new AbortController();
  readonly #cutOff = new AbortController();
  readonly #ended = new AbortController();
  readonly #early = new Set<Promise<unknown>>();
  /** When each later request began. */
  readonly #late = new Map<AbortController, number>();
  #hasFirst = false;

  constructor(clock: Clock, ms: number, overtimeMs: number) {
    this.#clock = clock;
    this.deadline = clock.now() + ms;
    setMaxListeners(0, this.#closing.signal, this.#cutOff.signal);
    void this.#runOut(ms, overtimeMs);
  }

  /** Aborts when no more requests may start. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  async track<T>(request: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#clock.now() > this.deadline) return this.#trackLate(request);
    const running = request(this.#cutOff.signal);
    this.#early.add(running);
    try {
      return await running;
    } finally {
      this.#early.delete(running);
    }
  }

  /** Holds the turn open for its first page, so that even a page slower than a turn gets done. */
  holdForFirst(settling: Promise<unknown>): void {
    if (!this.#hasFirst) this.#early.add(settling);
    this.#hasFirst = true;
  }

  /** Starts no more requests, and lets those under way finish. */
  close(): void {
    this.#closing.abort();
  }

  /** Closes, and soon cuts off whatever is under way. */
  async interrupt(): Promise<void> {
    this.close();
    await this.#clock.sleep(GRACE_MS, this.#ended.signal);
    this.#cutOff.abort();
  }

  /** Interrupts once `wanted` says so. A failure to find out counts as a no. */
  async watch(wanted: () => Promise<boolean>): Promise<void> {
    while (!this.closing.aborted) {
      await this.#clock.sleep(WATCH_MS, this.closing);
      if (!this.closing.aborted && (await wanted().catch(() => false))) return this.interrupt();
    }
  }

  end(): void {
    this.#ended.abort();
    this.close();
    this.#cutOff.abort();
  }

  async #trackLate<T>(request: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const own = new AbortController();
    this.#late.set(own, this.#clock.now());
    try {
      return await request(AbortSignal.any([own.signal, this.#cutOff.signal]));
    } finally {
      this.#late.delete(own);
    }
  }

  async #runOut(ms: number, overtimeMs: number): Promise<void> {
    await this.#clock.sleep(ms, this.#ended.signal);
    await Promise.race([Promise.allSettled(this.#early), this.#clock.sleep(overtimeMs, this.#ended.signal)]);
    const interrupted = this.interrupt();
    for (const [request, began] of this.#late) {
      await this.#clock.sleep(began + GRACE_MS - this.#clock.now(), this.#ended.signal);
      request.abort();
    }
    await interrupted;
  }
}
