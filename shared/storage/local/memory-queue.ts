import type { Clock, Message, Queue } from '../interfaces.ts';

/** Messages for the process that sends them. Nothing need outlive it, since records are the truth. */
export class MemoryQueue implements Queue {
  readonly #clock: Clock;
  #waiting: { message: Message; dueAt: number }[] = [];
  #changed = new AbortController();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async send(messages: readonly Message[], delayMs = 0): Promise<void> {
    const dueAt = this.#clock.now() + delayMs;
    for (const message of messages) this.#waiting.push({ message, dueAt });
    this.wake();
  }

  /** The oldest message that is due and wanted. */
  receive(wanted: (message: Message) => boolean = () => true): Message | undefined {
    const now = this.#clock.now();
    const index = this.#waiting.findIndex(({ message, dueAt }) => dueAt <= now && wanted(message));
    return index < 0 ? undefined : this.#waiting.splice(index, 1)[0]?.message;
  }

  /** Resolves after `wake`, a send, the end of a delay or `mostMs`, whichever is first. */
  async idle(mostMs: number): Promise<void> {
    const now = this.#clock.now();
    const waitMs = this.#waiting.reduce(
      (ms, { dueAt }) => (dueAt > now ? Math.min(ms, dueAt - now) : ms),
      mostMs,
    );
    await this.#clock.sleep(waitMs, this.#changed.signal);
    this.#changed = new AbortController();
  }

  wake(): void {
    this.#changed.abort();
  }
}
