/** Plays the user, who repeats a command that fails, and the minute schedule. */
import { RUNNING } from '../../shared/crawl/protocol/crawl-state.ts';
import type { Platform } from '../../shared/crawl/protocol/platform.ts';
import { reopenCrawl } from '../../shared/crawl/protocol/reopen.ts';
import { type CrawlStart, startCrawl } from '../../shared/crawl/protocol/start.ts';
import { type CrawlStatus, crawlStatus, stopCrawl } from '../../shared/crawl/protocol/status.ts';
import { tickAll } from '../../shared/crawl/protocol/tick.ts';
import type { World } from './world.ts';

const CRAWL = 'simulated';
const MINUTE = 60_000;

export class Operator {
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  start(start: CrawlStart): Promise<void> {
    return this.#command((platform) => startCrawl(platform, CRAWL, start));
  }

  reopen(start: CrawlStart): Promise<boolean> {
    return this.#command((platform) => reopenCrawl(platform, CRAWL, start));
  }

  stop(): Promise<void> {
    return this.#command((platform) => stopCrawl(platform, CRAWL));
  }

  async awaitEnd(): Promise<CrawlStatus | undefined> {
    const { time, records } = this.#world;
    while (records.get(RUNNING)?.size) {
      await time.sleep(MINUTE - (time.now() % MINUTE));
      void this.#world.invoke(tickAll);
    }
    return this.#command((platform) => crawlStatus(platform, CRAWL));
  }

  async #command<T>(work: (platform: Platform) => Promise<T>): Promise<T> {
    const results: T[] = [];
    while (!(await this.#world.invoke(async (platform) => results.push(await work(platform)))));
    return results[0] as T;
  }
}
