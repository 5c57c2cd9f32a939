import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { RecordStore, StoredRecord } from './interfaces.ts';

/** What a record needs in order to be leased. */
export interface Leased {
  /** Raised by whoever takes the lease. Only the holder of the current epoch may write. */
  epoch: number;
  holder?: string;
  leasedUntil: number;
}

/** Another worker has taken the lease, so nothing that this one wrote will ever be read. */
export class LostLeaseError extends Error {
  override readonly name: string = 'LostLeaseError';

  constructor() {
    super('Another worker has taken this work over.');
  }
}

export interface RecordPlace {
  records: RecordStore;
  partition: string;
  id: string;
}

const WRITE_TRIES = 3;

/** The right to change one record, until somebody else takes it. It holds through writes whose result is unknown. */
export class Lease<T extends Leased> {
  readonly holder: string = randomUUID();
  readonly #place: RecordPlace;
  #record: T;
  #version: number;

  /** `stored` is what the caller read and found free, and `next` what is to replace it. Nothing is written yet. */
  constructor(place: RecordPlace, stored: StoredRecord<T> | undefined, next: Omit<T, 'epoch' | 'holder'>) {
    this.#place = place;
    this.#record = { ...next, epoch: (stored?.value.epoch ?? 0) + 1, holder: this.holder } as T;
    this.#version = stored?.version ?? 0;
  }

  get record(): Readonly<T> {
    return this.#record;
  }

  /** Says no when somebody else was first. */
  take(): Promise<boolean> {
    return this.tryUpdate({});
  }

  async update(change: Partial<T>): Promise<void> {
    if (!(await this.tryUpdate(change))) throw new LostLeaseError();
  }

  /** Says no when the lease is lost. What others have changed in the record without taking it stays. */
  async tryUpdate(change: Partial<T>): Promise<boolean> {
    const { records, partition, id } = this.#place;
    for (let tries = 1; ; tries++) {
      const record = { ...this.#record, ...change };
      let failure: unknown = new Error('A record kept changing under its lease.');
      try {
        if (await records.put(partition, id, record, this.#version)) {
          this.#record = record;
          this.#version++;
          return true;
        }
      } catch (error) {
        failure = error;
      }
      // The write may have happened all the same, so only the record can tell whose lease it is.
      const stored = await records.get<T>(partition, id);
      if (stored && stored.version !== this.#version) {
        if (stored.value.epoch !== record.epoch || stored.value.holder !== record.holder) return false;
        [this.#record, this.#version] = [stored.value, stored.version];
        if (isDeepStrictEqual(stored.value, JSON.parse(JSON.stringify(record)))) return true;
      }
      if (tries === WRITE_TRIES) throw failure;
    }
  }
}
