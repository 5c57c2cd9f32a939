import type { Clock } from '../../storage/interfaces.ts';
import { type Key, type KeyedMemory, keysOf } from '../../storage/keyed-memory.ts';
import { ASSETS_PER_DELAY, HOSTS_PER_ADDRESS } from './limits.ts';

/** The work has to wait for a later turn. Nothing is wrong, and nothing may be lost. */
export class Postponed extends Error {
  override readonly name: string = 'Postponed';
  /** Absent when the next turn will do. */
  readonly until: number | undefined;

  constructor(until?: number) {
    super('Postponed to a later turn');
    this.until = until;
  }
}

/** The host has asked for a longer wait than is sat out. */
export class WaitTooLong extends Error {
  override readonly name: string = 'WaitTooLong';

  constructor(ms: number) {
    super(`the server asks for a wait of ${Math.max(Math.round(ms / 60_000), 1)} minutes`);
  }
}

export interface PacerOptions {
  clock: Clock;
  delay: number;
  /** Keeps what is known of each host, so that it outlives the pacer. */
  memory: KeyedMemory;
  longestWaitMs: number;
  /** Ends every wait with `Postponed`. */
  signal: AbortSignal;
  /** A long wait that would end after this time is postponed. */
  horizon?: number;
  /** When an attempt that left no record may last have made requests. */
  unknownUntil?: number;
  /** With no delay and no `Crawl-delay`, a host gets several requests at a time, as from a browser. */
  overlaps?: boolean;
  /** For pacers that share a memory at the same time. */
  lines?: Lines;
}

/** The end of the line of requests for each host and address. */
export type Lines = Map<string, Promise<unknown>>;

export interface HostPace {
  lastAt: number;
  /** The server's wish, or a backoff. */
  notBefore: number;
  address?: string;
}

const SHORT_WAIT_MS = 5000;
const hostKey = keysOf<HostPace>('host');
const addressKey = keysOf<number>('address');

/** One request at a time to a host, and a pause from the end of each to the start of the next. */
export class Pacer {
  readonly #options: PacerOptions;
  readonly #lines: Lines;

  constructor(options: PacerOptions) {
    this.#options = options;
    this.#lines = options.lines ?? new Map();
  }

  /** Rejects with `Postponed` or `WaitTooLong` when the host's time does not come. `request` may change the pace. */
  run<T>(
    url: string,
    crawlDelayMs: number,
    request: (pace: HostPace) => Promise<T>,
    isAsset = false,
  ): Promise<T> {
    const { clock, delay, memory, overlaps, longestWaitMs } = this.#options;
    const gap = Math.max(isAsset ? Math.ceil(delay / ASSETS_PER_DELAY) : delay, crawlDelayMs);
    const paced = async (): Promise<T> => {
      const pace = await this.#paceOf(url);
      if (pace.notBefore - clock.now() > longestWaitMs + 1)
        throw new WaitTooLong(pace.notBefore - clock.now());
      await this.#waitUntil(Math.max(pace.lastAt + gap, pace.notBefore));
      if (pace.address && delay > 0) await this.#waitForAddress(addressKey(pace.address));
      try {
        return await request(pace);
      } finally {
        // The clock counts whole milliseconds, so the request may have ended up to one later.
        pace.lastAt = clock.now() + Math.sign(gap);
        memory.set(keyOf(url), pace);
      }
    };
    return overlaps && gap === 0 ? paced() : this.#inLine(keyOf(url), paced);
  }

  /** The host's next request comes no sooner than this. */
  async pause(url: string, ms: number): Promise<void> {
    const pace = await this.#paceOf(url);
    pace.notBefore = Math.max(pace.notBefore, this.#options.clock.now() + ms);
  }

  async #paceOf(url: string): Promise<HostPace> {
    const { memory, unknownUntil = 0 } = this.#options;
    const pace = (await memory.get(keyOf(url))) ?? { lastAt: 0, notBefore: 0 };
    pace.lastAt = Math.max(pace.lastAt, unknownUntil);
    memory.set(keyOf(url), pace);
    return pace;
  }

  #waitForAddress(key: Key<number>): Promise<void> {
    const { clock, delay, memory } = this.#options;
    return this.#inLine(key, async () => {
      await this.#waitUntil(((await memory.get(key)) ?? 0) + delay / HOSTS_PER_ADDRESS);
      memory.set(key, clock.now());
    });
  }

  async #waitUntil(time: number): Promise<void> {
    const { clock, horizon = Infinity, signal } = this.#options;
    if (time > horizon && time - clock.now() > SHORT_WAIT_MS) throw new Postponed(time);
    while (!signal.aborted && clock.now() < time) await clock.sleep(time - clock.now(), signal);
    if (signal.aborted) throw new Postponed();
  }

  #inLine<T>(key: string, work: () => Promise<T>): Promise<T> {
    const done = (this.#lines.get(key) ?? Promise.resolve()).then(work);
    const leave = (): void => {
      if (this.#lines.get(key) === end) this.#lines.delete(key);
    };
    const end = done.then(leave, leave);
    this.#lines.set(key, end);
    return done;
  }
}

/** A host's http and https sites share a pace; a server on another port has its own. */
function keyOf(url: string): Key<HostPace> {
  return hostKey(url.split('/', 3)[2] ?? '');
}
