import type { Clock } from '../../storage/interfaces.ts';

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

export interface PacerOptions {
  clock: Clock;
  delay: number;
  /** Keeps each host's pace, so that it outlives the pacer. */
  memory: { get<T>(key: string): Promise<T | undefined>; set(key: string, value: unknown): void };
  /** A long wait that would end after this time is not sat out. */
  horizon: number;
  signal: AbortSignal;
  /** When an attempt that left no record may last have made requests. */
  unknownUntil?: number;
}

export interface HostPace {
  lastAt: number;
  /** The server's wish, or a backoff. */
  notBefore: number;
  address?: string;
  /** Requests in a row that got no answer, from a host that has answered before. */
  silences?: number;
}

const SHORT_WAIT_MS = 5000;
/** All the hosts on one address together get this many times one host's rate. */
const HOSTS_PER_ADDRESS = 8;

/** One request at a time to a host, and a pause from the end of each to the start of the next. */
export class Pacer {
  readonly #options: PacerOptions;
  readonly #lines = new Map<string, Promise<unknown>>();

  constructor(options: PacerOptions) {
    this.#options = options;
  }

  async paceOf(url: string): Promise<HostPace> {
    const { memory, unknownUntil = 0 } = this.#options;
    const key = keyOf(url);
    const pace = (await memory.get<HostPace>(key)) ?? { lastAt: 0, notBefore: 0 };
    pace.lastAt = Math.max(pace.lastAt, unknownUntil);
    return pace;
  }

  /** Rejects with `Postponed` when the host's time does not come in this turn. `request` may change the pace. */
  run<T>(url: string, crawlDelayMs: number, request: (pace: HostPace) => Promise<T>): Promise<T> {
    const { clock, delay, memory } = this.#options;
    return this.#inLine(keyOf(url), async () => {
      const pace = await this.paceOf(url);
      await this.#waitUntil(Math.max(pace.lastAt + Math.max(delay, crawlDelayMs), pace.notBefore));
      if (pace.address && delay > 0) await this.#waitForAddress(`address ${pace.address}`);
      try {
        return await request(pace);
      } finally {
        // The clock counts whole milliseconds, so the request may have ended up to one later.
        pace.lastAt = clock.now() + Math.sign(Math.max(delay, crawlDelayMs));
        memory.set(keyOf(url), pace);
      }
    });
  }

  #waitForAddress(key: string): Promise<void> {
    const { clock, delay, memory } = this.#options;
    return this.#inLine(key, async () => {
      await this.#waitUntil(((await memory.get<number>(key)) ?? 0) + delay / HOSTS_PER_ADDRESS);
      memory.set(key, clock.now());
    });
  }

  async #waitUntil(time: number): Promise<void> {
    const { clock, horizon, signal } = this.#options;
    if (time > horizon && time - clock.now() > SHORT_WAIT_MS) throw new Postponed(time);
    while (!signal.aborted && clock.now() < time) await clock.sleep(time - clock.now(), signal);
    if (signal.aborted) throw new Postponed();
  }

  #inLine<T>(key: string, work: () => Promise<T>): Promise<T> {
    const done = (this.#lines.get(key) ?? Promise.resolve()).then(work);
    this.#lines.set(
      key,
      done.then(
        () => undefined,
        () => undefined,
      ),
    );
    return done;
  }
}

/** A host's http and https sites share a pace; a server on another port has its own. */
function keyOf(url: string): string {
  return `host ${url.split('/', 3)[2]}`;
}
