declare const VALUE: unique symbol;

/** A key that knows the type of its value. */
export type Key<T> = string & { readonly [VALUE]: T };

/** Declares one kind of key: `keysOf<Robots>('robots')` makes the keys `robots SITE`. */
export function keysOf<T>(kind: string): (id: string) => Key<T> {
  return (id) => `${kind} ${id}` as Key<T>;
}

/** JSON values by key. Every `get` of a key gives the same object; after changing it, call `set`. */
export interface KeyedMemory {
  get<T>(key: Key<T>): Promise<T | undefined>;
  set<T>(key: Key<T>, value: NoInfer<T> | undefined): void;
}

/** Joins callers who ask for one key at the same time, so that its value is worked out once. */
export class SharedWork {
  readonly #running = new Map<string, Promise<unknown>>();

  once<T>(key: string, work: () => Promise<T>): Promise<T> {
    const running = this.#running.get(key) ?? work().finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    return running as Promise<T>;
  }
}
