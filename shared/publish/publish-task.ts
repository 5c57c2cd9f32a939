import type { Manifest } from '../schema/manifest.ts';
import type { Pack } from '../schema/pack.ts';
import type { Settings } from '../schema/settings.ts';
import type { ObjectStore, StoredObject } from '../storage/interfaces.ts';
import type { Warehouse } from './engine/warehouse.ts';

export interface PublishStep {
  stage: string;
  tasks: number;
}

export const FIRST_PUBLISH_STEP: PublishStep = { stage: 'plan', tasks: 1 };

/** What a sealed crawl hands to publish. */
export interface Crawled {
  /** In commit order. */
  packs: Pack[];
  /** The committed files under raw/. Any other there is abandoned. */
  archives: StoredObject[];
  startedAt: number;
  endedAt: number;
  limitsReached: string[];
  damagedArchives?: string[];
  counts: Record<string, number>;
}

export interface PublishTask {
  crawl: string;
  step: PublishStep;
  index: number;
  settings: Settings;
  work: ObjectStore;
  collection: ObjectStore;
  /** In `work`, unique to this attempt. What is under it is deleted after the last step. */
  prefix: string;
  /** The committed outputs, by index, of the latest step of that stage. Empty when there was none. */
  outputs(stage: string): Promise<unknown[]>;
  crawled(): Promise<Crawled>;
  /** The collection that the crawl refreshes. */
  earlier?: ObjectStore;
  /** Without one, DuckDB runs every statement. */
  warehouse?: Warehouse;
  countScan?(bytes: number): void;
  /** Called after each manifest is written. */
  onManifest?(manifest: Manifest): Promise<void>;
}

export interface PublishTaskResult {
  /** JSON. */
  output: unknown;
  /** The same from every task of a step. Null once the collection is published. */
  next: PublishStep | null;
}
