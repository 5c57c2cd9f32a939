import { MOST_LANES, type Settings } from '../../schema/settings.ts';
import { domainOf } from '../../web/urls.ts';

/** Waiting is billed, so a lane should have enough hosts to keep it busy. */
export const DOMAINS_PER_LANE = 50;

/** A crawl that leaves its seeds' sites will find work for as many lanes as can run at once. */
export function lanesFor(seeds: string[], settings: Settings, concurrency: number): number {
  const domains = new Set<string>();
  for (const seed of seeds) {
    if (domains.add(domainOf(new URL(seed).hostname)).size === MOST_LANES * DOMAINS_PER_LANE) break;
  }
  const isOpen = settings.scope === 'any' || settings.rules.length > 0 || settings.discovery;
  return Math.max(isOpen ? Math.min(concurrency, MOST_LANES) : 1, Math.ceil(domains.size / DOMAINS_PER_LANE));
}
