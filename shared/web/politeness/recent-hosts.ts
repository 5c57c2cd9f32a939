import { LRUCache } from 'lru-cache';
import type { Key, KeyedMemory } from '../../storage/keyed-memory.ts';
import type { HostPace } from './pacer.ts';

/** The paces of hosts and of addresses, as JSON. */
export type Paces = [key: string, pace: HostPace | number][];

const MOST_KEYS = 10_000;
const MOST_HANDED_OVER = 1000;

/** A polite client's memory where there is no lane table: it holds the hosts that were asked last. */
export class RecentHosts implements KeyedMemory {
  readonly #values = new LRUCache<string, object | number>({ max: MOST_KEYS });

  async get<T>(key: Key<T>): Promise<T | undefined> {
    return this.#values.get(key) as T | undefined;
  }

  set<T>(key: Key<T>, value: T | undefined): void {
    this.#values.set(key, value as object | number | undefined);
  }

  /** For a client that goes on in this one's place. */
  pacesSince(time: number): Paces {
    const isRecent = (entry: [string, object | number]): entry is Paces[number] => {
      const [, value] = entry as Paces[number];
      return (typeof value === 'number' ? value : Math.max(value.lastAt, value.notBefore)) > time;
    };
    return [...this.#values.entries()].filter(isRecent).slice(0, MOST_HANDED_OVER);
  }

  learn(paces: Paces): void {
    for (const [key, pace] of paces) {
      const known = this.#values.get(key) as HostPace | number | undefined;
      if (typeof known !== 'object' || typeof pace !== 'object') this.#values.set(key, known ?? pace);
      else {
        known.lastAt = Math.max(known.lastAt, pace.lastAt);
        known.notBefore = Math.max(known.notBefore, pace.notBefore);
      }
    }
  }
}
