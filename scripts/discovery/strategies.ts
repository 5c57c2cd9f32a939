import { discoveryPolicy } from '../../shared/discovery/policy.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { bestFirst, breadthFirst } from './baselines.ts';
import { TOPICS } from './material.ts';
import { runPolicy } from './policy-run.ts';
import type { Web } from './web.ts';

/** Returns the URLs that it fetched, in order. */
type Strategy = (web: Web, topic: number, budget: number) => string[] | Promise<string[]>;

const NO_EARLY_STOPS = { siteDepth: 20, pagesPerDepth: 1000, enoughForms: 1000, patience: 10_000 };

function discovery(changes: object = {}): Strategy {
  return (web, topic, maxPages) => {
    const settings = settingsSchema.parse({
      maxPages,
      delay: 0,
      discovery: { topic: TOPICS[topic]?.words, ...changes },
    });
    return runPolicy(discoveryPolicy, web, web.seeds(topic), settings);
  };
}

export const BASELINES: Record<string, Strategy> = {
  discovery: discovery(),
  'breadth-first': breadthFirst,
  'best-first': (web, topic, budget) => bestFirst(web, topic, budget, false),
  'tuned best-first': (web, topic, budget) => bestFirst(web, topic, budget, true),
};

export const OTHER_SETTINGS: Record<string, Strategy> = {
  'with a search service': discovery({ searxng: 'http://search.localhost/' }),
  'no reverse search': discovery({ minCandidates: 0 }),
  'no early stops': discovery(NO_EARLY_STOPS),
};

/** The number of relevant forms found after each fetch, up to the budget. */
export function harvestCurve(web: Web, topic: number, urls: string[], budget: number): number[] {
  const found = new Set<string>();
  return Array.from({ length: budget }, (_, index) => {
    const url = urls[index];
    for (const form of url ? web.relevantForms(url, topic) : []) found.add(form);
    return found.size;
  });
}
