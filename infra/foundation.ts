import type { JobPolicy } from '../shared/hosts/aws/job-policy.ts';
import type { Catalog } from './catalog.ts';
import type { Options } from './options.ts';
import type { Queues } from './queues.ts';
import type { Renderer } from './renderer.ts';
import type { Storage } from './storage.ts';

/** What crawls and queries both stand on. */
export interface Foundation {
  options: Options;
  policy: JobPolicy;
  queues: Queues;
  storage: Storage;
  catalog: Catalog;
  renderer: Renderer;
  /** For every function that uses them. */
  environment: Record<string, string>;
}
