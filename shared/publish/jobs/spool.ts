import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';

/** Less than this is not worth a call to the system. */
const LEAST_BYTES = 2048;

export interface Spooled {
  length: number;
  read(): Buffer;
}

/** Bytes that are read later. They wait in a scratch file, not in memory. */
export class Spool {
  #file: number;
  #size = 0;

  constructor(path: string) {
    this.#file = openSync(path, 'a+');
  }

  /** Takes a copy, so that a slice does not keep its whole buffer alive. */
  add(bytes: Buffer): Spooled {
    const [{ length }, position] = [bytes, this.#size];
    const small = length < LEAST_BYTES && Buffer.from(bytes);
    if (!small) {
      writeFileSync(this.#file, bytes);
      this.#size += length;
    }
    return { length, read: () => small || this.#read(position, length) };
  }

  [Symbol.dispose](): void {
    closeSync(this.#file);
    // After one read has failed others still arrive, and the descriptor may by then be another file's.
    this.#file = -1;
  }

  #read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(this.#file, bytes, 0, length, position));
  }
}
