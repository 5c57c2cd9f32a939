import type { Locator, ObjectStore } from './interfaces.ts';

/** Many small pieces that become one object, so that they cost one write. */
export class GrowingObject {
  readonly key: string;
  readonly #pieces = new Map<number, Uint8Array>();
  #size = 0;

  constructor(key: string) {
    this.key = key;
  }

  get size(): number {
    return this.#size;
  }

  append(piece: Uint8Array): Locator {
    const offset = this.#size;
    // A part of a larger buffer is copied, because zlib's small results each keep 16 KB alive.
    this.#pieces.set(offset, piece.length === piece.buffer.byteLength ? piece : new Uint8Array(piece));
    this.#size += piece.length;
    return { key: this.key, offset, length: piece.length };
  }

  /** A piece of this object, which is not stored yet, or of an earlier one. */
  async read(store: ObjectStore, locator: Locator): Promise<Uint8Array> {
    return (locator.key === this.key && this.#pieces.get(locator.offset)) || store.get(locator.key, locator);
  }

  async write(store: ObjectStore): Promise<void> {
    if (this.#size > 0) await store.put(this.key, Buffer.concat([...this.#pieces.values()]));
  }
}
