/** Crawlers to compare with. Each returns the URLs that it fetched, in order. */
import type { ObservedPage } from '../../shared/crawl/analysis/policy.ts';
import { linkFeatures } from '../../shared/discovery/links/link-features.ts';
import { sampleOf } from '../../shared/discovery/sites/topic-classifier.ts';
import { TopicWords } from '../../shared/discovery/words/topic-words.ts';
import type { Link } from '../../shared/page/metadata/links.ts';
import { siteOf } from '../../shared/web/urls.ts';
import { TOPICS } from './material.ts';
import type { Web } from './web.ts';

/** The tuned crawler's own weights for discovery's hints, so that tuning discovery does not move its yardstick. */
const HINTS: Record<string, number> = {
  'hint:search': 2.5,
  'hint:frame': 1.5,
  'hint:catalogue': 1.2,
  'hint:topic': 0.4,
  'hint:account': -1.5,
  'length:4': -0.7,
  'length:5': -1.5,
};

export function breadthFirst(web: Web, topic: number, budget: number): string[] {
  const urls = new Set(web.seeds(topic));
  for (const url of urls) {
    if (urls.size >= budget) break;
    for (const link of web.observe(url)?.links ?? []) urls.add(link.url);
  }
  return [...urls].slice(0, budget);
}

/**
 * Always follows the link whose page, anchor, address and nearby text fit the topic's words best. The `tuned` one
 * also has discovery's built-in hints, such as "search" in an anchor, and tires of a site as it fetches from it.
 */
export function bestFirst(web: Web, topic: number, budget: number, tuned: boolean): string[] {
  const words = new TopicWords(TOPICS[topic]?.words ?? '');
  const waiting = new Map(web.seeds(topic).map((url) => [siteOf(url), new Map([[url, 100]])]));
  const spent = new Map<string, number>();
  const seen = new Set(web.seeds(topic));
  const fetched: string[] = [];
  while (fetched.length < budget) {
    const url = bestOf(waiting, (site) => (tuned ? Math.log(1 + (spent.get(site) ?? 0)) : 0));
    if (!url) break;
    fetched.push(url);
    waiting.get(siteOf(url))?.delete(url);
    spent.set(siteOf(url), (spent.get(siteOf(url)) ?? 0) + 1);
    const page = web.observe(url) as ObservedPage;
    const pageScore = sampleOf(page, words).wordOdds / 2;
    for (const link of page.links.filter(({ url }) => !seen.has(url))) {
      seen.add(link.url);
      const links = waiting.get(siteOf(link.url)) ?? new Map<string, number>();
      waiting.set(siteOf(link.url), links.set(link.url, pageScore + linkScore(link, words, tuned)));
    }
  }
  return fetched;
}

function linkScore(link: Link, words: TopicWords, withHints: boolean): number {
  const topical =
    Math.max(words.inText(link.anchor), words.inUrl(link.url)) + words.inText(link.nearby ?? '') / 2;
  const features = withHints ? linkFeatures(link, 0, words) : [];
  return features.reduce((sum, feature) => sum + (HINTS[feature] ?? 0), topical / 2);
}

function bestOf(
  waiting: Map<string, Map<string, number>>,
  penalty: (site: string) => number,
): string | undefined {
  let best: string | undefined;
  let most = -Infinity;
  for (const [site, links] of waiting) {
    const less = penalty(site);
    for (const [url, score] of links) if (score - less > most) [best, most] = [url, score - less];
  }
  return best;
}
