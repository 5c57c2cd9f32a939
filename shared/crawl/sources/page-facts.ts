import type { Exchange } from '../../web/http/exchange.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import type { Task } from '../protocol/leased-task.ts';
import type { CrawlPlatform } from '../protocol/platform.ts';

/** Reads a response that will not be kept, with no scripts and no render. */
export async function readFacts(
  { platform, plan }: Task<CrawlPlatform>,
  exchange: Exchange,
  isLoggedIn = false,
): Promise<PageFacts | undefined> {
  const analysis = await platform.analyser.analyse({
    exchange,
    settings: { ...plan.settings, render: 'never', js: 'never' },
    templates: [],
    observe: false,
    isLoggedIn,
  });
  return 'facts' in analysis ? analysis.facts : undefined;
}
