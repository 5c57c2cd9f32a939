import { extname } from 'node:path';
import { Piscina } from 'piscina';
import { readCrawl } from '../../crawl/protocol/crawl-state.ts';
import type { TaskMessage } from '../../crawl/protocol/leased-task.ts';
import { freeHeap } from '../../storage/heap.ts';
import type { FolderPlatform } from './folder-platform.ts';
import type { FolderTask } from './publish-worker.ts';

/** Each may need several hundred megabytes. */
export const MOST_PUBLISH_THREADS = 4;

/** Runs the tasks of publishing. A step of one task stays in this thread, so a small crawl starts no other. */
export class PublishThreads {
  readonly #folder: FolderPlatform;
  readonly #maxThreads: number;
  #threads: Piscina<FolderTask, void> | undefined;

  constructor(folder: FolderPlatform, workers: number) {
    this.#folder = folder;
    this.#maxThreads = Math.min(workers, MOST_PUBLISH_THREADS);
  }

  async run(message: TaskMessage): Promise<void> {
    const { path, records, queue } = this.#folder;
    if ((await readCrawl(records, message.crawl))?.value.tasks === 1) {
      return (await import('./publish-worker.ts')).publishIn(this.#folder, message);
    }
    this.#threads ??= this.#start();
    await this.#threads.run({ path, message });
    await queue.send([{ kind: 'tick', crawl: message.crawl }]);
  }

  async close(): Promise<void> {
    await this.#threads?.destroy();
  }

  #start(): Piscina<FolderTask, void> {
    // The crawl leaves about 200 MB of garbage, to which the threads' memory would be added.
    freeHeap();
    return new Piscina({
      filename: new URL(`publish-worker${extname(import.meta.url)}`, import.meta.url).href,
      minThreads: this.#maxThreads,
      maxThreads: this.#maxThreads,
      recordTiming: false,
      // Left to itself V8 lets each heap grow with the machine's memory.
      resourceLimits: { maxOldGenerationSizeMb: 2000, maxYoungGenerationSizeMb: 48 },
    });
  }
}
