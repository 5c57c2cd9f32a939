import { learnedPatterns } from '../patterns/pattern-rule.ts';
import type { StepPlan } from '../protocol/crawl-state.ts';
import type { VisitRule } from '../visit/open-site.ts';
import { actionLinks } from './action-links.ts';
import { blockPages } from './block-pages.ts';
import { fileExtensions } from './file-extensions.ts';
import { followLinks, followRedirects, informPolicy } from './following.ts';
import { nameGrowingPaths } from './growing-paths.ts';
import { languageProbe } from './language-probe.ts';
import { movedSeeds } from './moved-seeds.ts';
import { hostGivenUp, retryInNextRun, retryInThisRun } from './retries.ts';
import { repeatedRoutes } from './routes.ts';
import { saysMissing, servedForMissingUrls, shellsServedAsMissing } from './soft-404.ts';
import { walls } from './walls.ts';

const CRAWL = [
  followLinks,
  followRedirects,
  movedSeeds,
  actionLinks,
  fileExtensions,
  shellsServedAsMissing,
  walls,
  learnedPatterns,
  nameGrowingPaths,
  saysMissing,
  servedForMissingUrls,
  repeatedRoutes,
  languageProbe,
  blockPages,
  hostGivenUp,
  retryInThisRun,
];
/** A policy chooses the links, and hears of each URL once. */
const DISCOVERY = [
  ...CRAWL.filter((rule) => ![followLinks, learnedPatterns, retryInThisRun].includes(rule)),
  retryInNextRun,
  informPolicy,
];
/** Archives list their own URLs, and there is no site to ask or to spare. */
const BUILD = [saysMissing];

/** The rules that every visit passes, in order. */
export function rulesFor({ source, settings }: StepPlan): readonly VisitRule[] {
  if (source === 'archive') return BUILD;
  return settings.discovery ? DISCOVERY : CRAWL;
}
