import type { EventEmitter } from 'node:events';
import type { Connection } from './dialer.ts';

const IDLE_MS = 15_000;

interface Idle {
  site: string;
  connection: Connection;
  drop(): void;
}

interface Channel extends EventEmitter {
  ref(): unknown;
  unref(): unknown;
  setTimeout(ms: number): unknown;
  destroy(): unknown;
}

/** An HTTP/2 session owns its socket. */
export function channelOf({ socket, session }: Connection): Channel {
  return session ?? socket;
}

/** Keeps connections alive between requests, and the number of sockets, busy or idle, under a limit. */
export class ConnectionPool {
  readonly #maxSockets: number;
  /** Oldest first. */
  readonly #idle = new Set<Idle>();
  readonly #bySite = new Map<string, Idle[]>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;

  constructor(maxSockets: number) {
    this.#maxSockets = maxSockets;
  }

  /** Runs work that uses one socket at a time, once there is room for it. */
  async withSlot<T>(work: () => Promise<T>): Promise<T> {
    if (this.#busy < this.#maxSockets) this.#busy++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy--;
    }
  }

  take(site: string): Connection | undefined {
    const idle = this.#bySite.get(site)?.at(-1);
    if (!idle) return undefined;
    this.#forget(idle);
    channelOf(idle.connection).ref();
    return idle.connection;
  }

  /** Closes the longest idle connection if a new one would pass the limit. */
  makeRoom(): void {
    if (this.#busy + this.#idle.size > this.#maxSockets) this.#idle.values().next().value?.drop();
  }

  keep(site: string, connection: Connection): void {
    const channel = channelOf(connection);
    const drop = (): void => {
      this.#forget(idle);
      channel.destroy();
    };
    const idle = { site, connection, drop };
    this.#idle.add(idle);
    this.#bySite.set(site, [...(this.#bySite.get(site) ?? []), idle]);
    // Bytes that nobody asked for would be taken for the next response.
    channel.on('data', drop).on('close', drop).on('timeout', drop).setTimeout(IDLE_MS);
    channel.unref();
  }

  close(): void {
    for (const idle of this.#idle) idle.drop();
  }

  #forget(idle: Idle): void {
    const { site, connection, drop } = idle;
    channelOf(connection).off('data', drop).off('close', drop).off('timeout', drop).setTimeout(0);
    this.#idle.delete(idle);
    const others = this.#bySite.get(site)?.filter((other) => other !== idle) ?? [];
    if (others.length > 0) this.#bySite.set(site, others);
    else this.#bySite.delete(site);
  }
}
