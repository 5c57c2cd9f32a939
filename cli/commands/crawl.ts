import type { Command } from 'commander';
import { type CrawlFlags, crawlCommand, runCrawl } from '../crawl-command.ts';

export const command: Command = crawlCommand('crawl').action(async (seeds: string[], flags: CrawlFlags) => {
  await runCrawl(seeds, flags);
});
