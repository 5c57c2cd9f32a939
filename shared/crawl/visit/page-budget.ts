/** A turn's share of `maxPages`. A place is held from before a fetch until its outcome is known. */
export class PageBudget {
  #free: number;
  #held = 0;
  readonly #waiting: ((granted: boolean) => void)[] = [];

  constructor(pages: number) {
    this.#free = pages;
  }

  get spent(): boolean {
    return this.#free === 0 && this.#held === 0;
  }

  /** Waits while every place is held, and says no once all are spent. */
  hold(): Promise<boolean> {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.#serve();
    });
  }

  release(used: boolean): void {
    this.#held--;
    if (!used) this.#free++;
    this.#serve();
  }

  #serve(): void {
    while (this.#waiting.length > 0 && (this.#free > 0 || this.spent)) {
      const granted = this.#free > 0;
      this.#free -= Number(granted);
      this.#held += Number(granted);
      this.#waiting.shift()?.(granted);
    }
  }
}
