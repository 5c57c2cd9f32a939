/** What a body is taken to weigh until it has been read. */
const USUAL_BYTES = 256 << 10;

export interface BodyPlace {
  weigh(bytes: number): void;
  leave(): void;
}

/** Bounds the bodies that a turn has in memory between their fetch and their outcome. Places are given in order. */
export class BodyRoom {
  readonly #mostBytes: number;
  readonly #waiting: (() => void)[] = [];
  #bytes = 0;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  get isFull(): boolean {
    return this.#bytes >= this.#mostBytes;
  }

  /** No site may then fetch ahead, so that a few slow ones cannot take every place. */
  get isHalfFull(): boolean {
    return this.#bytes >= this.#mostBytes / 2;
  }

  enter(): Promise<BodyPlace> {
    return new Promise((resolve) => {
      this.#waiting.push(() => resolve(this.#place()));
      this.#admit();
    });
  }

  #place(): BodyPlace {
    let weight = USUAL_BYTES;
    this.#bytes += weight;
    const weigh = (bytes: number): void => {
      this.#bytes += bytes - weight;
      weight = bytes;
      this.#admit();
    };
    return { weigh, leave: () => weigh(0) };
  }

  #admit(): void {
    while (this.#waiting.length > 0 && !this.isFull) this.#waiting.shift()?.();
  }
}
