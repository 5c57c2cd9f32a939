/** Adds the harvest to a discovery. Lanes report the forms that they see, and the merge starts those of sites on the topic. */
import type { Lead, TurnPolicy, VisitedPage } from '../../crawl/analysis/policy.ts';
import type { DiscoverySettings } from '../../schema/discovery-settings.ts';
import type { SiteExplorer } from '../sites/site-explorer.ts';
import { newSite, type SiteState } from '../sites/site-visit.ts';
import { type Note, onSite, type Report, type Search, type Snapshot, siteName } from '../sites/snapshot.ts';
import { newHarvest, nextResultPage, openingTerms, readResultPage } from './harvest.ts';
import { topicTerms } from './search-terms.ts';
import { searchesOn, searchLead } from './searches.ts';

const MAX_SEARCHES = 5000;
const MAX_SEARCHES_PER_SITE = 5;

/** Explores a site first, and harvests it while no link is worth a fetch. */
export class Harvester implements TurnPolicy<SiteState> {
  readonly #explorer: SiteExplorer;
  readonly #settings: DiscoverySettings;
  readonly #topic: string[];
  readonly #searches: Search[] = [];

  constructor(explorer: SiteExplorer, settings: DiscoverySettings) {
    this.#explorer = explorer;
    this.#settings = settings;
    this.#topic = topicTerms(settings.topic);
  }

  searchedFor(note: Note | undefined): string | undefined {
    return note?.kind === 'results' ? note.term : undefined;
  }

  visited(visit: VisitedPage, earlier: SiteState | undefined): SiteState {
    const note = visit.note as Note | undefined;
    if (note?.kind !== 'results') {
      // Also when no harvest is wanted, since a later run may want one and no page is fetched twice.
      this.#searches.push(...searchesOn(visit));
      return this.#explorer.visited(visit, earlier);
    }
    const state = earlier ?? newSite(visit);
    const { search } = note;
    if (visit.outcome === 'redirect' || siteName(visit.url) !== siteName(search.path)) return state;
    state.harvests ??= [];
    let harvest = state.harvests.find((each) => each.search.key === search.key);
    if (!harvest) {
      const sent = openingTerms(this.#topic, this.#settings.harvestPages);
      harvest = newHarvest({ ...search, path: onSite(visit.url, search.path) }, sent);
      state.harvests.push(harvest);
    }
    readResultPage(harvest, visit, note);
    return state;
  }

  next(site: string, state: SiteState): Lead | undefined {
    const { harvest: isWanted, harvestPages } = this.#settings;
    let lead = this.#explorer.next(site, state);
    for (const harvest of (isWanted && state.harvests) || [])
      lead ??= nextResultPage(harvest, this.#topic, harvestPages);
    return lead;
  }

  /** Sites finish in any order, so the report is sorted. */
  report(): Report {
    const bySite = (a: Search, b: Search): number => (a.site < b.site ? -1 : Number(a.site > b.site));
    return { ...this.#explorer.report(), searches: distinct(this.#searches.toSorted(bySite)) };
  }
}

/** When the budget has changed, a form's opening searches go out again. They are not fetched twice, and wake its site. */
export function planHarvests(
  snapshot: Snapshot,
  reports: Report[],
  { harvest, harvestPages, topic }: DiscoverySettings,
): { searches: Search[]; leads: Lead[] } {
  const onTopic = new Set(snapshot.sites.flatMap(({ site, isOnTopic }) => (isOnTopic ? site : [])));
  const known = distinct([snapshot, ...reports].flatMap(({ searches = [] }) => searches))
    .sort((a, b) => Number(onTopic.has(b.site)) - Number(onTopic.has(a.site)))
    .slice(0, MAX_SEARCHES);
  const terms = openingTerms(topicTerms(topic), harvestPages);
  const leads: Lead[] = [];
  const searches = known.map((search) => {
    const budget = harvest && onTopic.has(search.site) ? harvestPages : undefined;
    if (budget && budget !== search.budget) leads.push(...terms.map((term) => searchLead(search, term)));
    return { ...search, budget };
  });
  return { searches, leads };
}

/** The first of each address and of each key, and a few for each site. */
function distinct(searches: Search[]): Search[] {
  const firstsBy = (all: Search[], name: (search: Search) => string): Search[] =>
    Array.from(Map.groupBy(all, name).values(), ([first]) => first as Search);
  const firsts = firstsBy(
    firstsBy(searches, ({ path, field }) => `${path} ${field}`),
    ({ key }) => key,
  );
  return [...Map.groupBy(firsts, ({ site }) => site).values()].flatMap((own) =>
    own.slice(0, MAX_SEARCHES_PER_SITE),
  );
}
