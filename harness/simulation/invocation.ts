import type { Channel } from './memory-stores.ts';
import type { Fault } from './scenario.ts';
import type { VirtualTime } from './virtual-time.ts';

export const LEASE_MS = 240_000;

export class InjectedError extends Error {}

export interface Fate {
  random(below: number): number;
  nextFault(call: keyof Channel): Fault | undefined;
}

/** One run of a function. All that it does goes through here, so a dead one does nothing more. */
export class Invocation implements Channel {
  readonly #time: VirtualTime;
  readonly #fate: Fate;
  readonly #began: number;
  #isDead = false;
  /** One for all calls: the first to wake stops time again, so a timer of its own would never wake the next. */
  #thaw?: Promise<void>;
  #isHolding = false;
  /** Set where one more death could get a sound page blamed, as it is meant to. */
  isSpared = false;

  constructor(time: VirtualTime, fate: Fate) {
    this.#time = time;
    this.#fate = fate;
    this.#began = time.now();
  }

  get isStale(): boolean {
    return this.#time.now() >= this.#began + LEASE_MS;
  }

  read<T>(effect: () => T): Promise<T> {
    return this.#call('read', effect, true);
  }

  write<T>(effect: () => T): Promise<T> {
    return this.#call('write', effect, true);
  }

  /** For published files, whose names are fixed: a write that has been sent arrives within the lease. */
  get prompt(): Channel {
    return { read: (effect) => this.read(effect), write: (effect) => this.#call('write', effect, false) };
  }

  die(): never {
    this.#isDead = true;
    throw new InjectedError('The worker is dead.');
  }

  /** For work that uses real files. Time stands still until it ends or freezes. */
  async holdingTime<T>(work: () => Promise<T>): Promise<T> {
    this.#isHolding = true;
    this.#time.holds.add(this);
    try {
      return await work();
    } finally {
      this.#isHolding = false;
      this.#time.holds.delete(this);
    }
  }

  async #call<T>(call: keyof Channel, effect: () => T, mayLinger: boolean): Promise<T> {
    // Reads mostly take no time, which makes a run several times cheaper.
    const isSlow = !this.#isHolding && (call === 'write' || this.#fate.random(4) === 0);
    if (isSlow) await this.#time.sleep(1 + this.#fate.random(30));
    while (this.#thaw) await this.#thaw;
    if (this.#isDead) this.die();
    let fault = this.#fate.nextFault(call);
    if (this.isSpared && /^(death|freeze)/.test(fault ?? '')) fault = undefined;
    if (!mayLinger && (fault === 'straggler' || fault === 'freeze before')) fault = 'freeze after';

    if (fault === 'straggler' && call === 'write')
      void this.#time.sleep(this.#fate.random(5000)).then(effect);
    if (fault === 'repeat' && call === 'write') effect();
    if (fault?.endsWith('before') || fault === 'straggler') await this.#suffer(fault);
    const result = effect();
    if (fault?.endsWith('after')) await this.#suffer(fault);
    return result;
  }

  async #suffer(fault: Fault): Promise<void> {
    if (fault.startsWith('death')) this.die();
    if (!fault.startsWith('freeze')) throw new InjectedError('The service failed.');
    this.#thaw ??= this.#freeze();
    await this.#thaw;
  }

  async #freeze(): Promise<void> {
    // Often just long enough to wake while the next holder of the lease is at work.
    const minute = 60_000;
    const resentAt = Math.ceil((this.#time.now() + LEASE_MS) / minute) * minute;
    this.#time.holds.delete(this);
    await this.#time.sleep(resentAt + this.#fate.random(10 ** (2 + this.#fate.random(5))) - this.#time.now());
    this.#thaw = undefined;
    if (this.#isHolding) this.#time.holds.add(this);
  }
}
