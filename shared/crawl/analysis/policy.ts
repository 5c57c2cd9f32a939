import type { Form } from '../../page/forms/forms.ts';
import type { Link } from '../../page/metadata/links.ts';
import type { Outcome } from '../../schema/outcomes.ts';
import type { Settings } from '../../schema/settings.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import type { Fetcher } from '../../web/http/fetcher.ts';

/** A URL that a policy wants fetched. `note` is JSON, and comes back with the visit. */
export interface Lead {
  url: string;
  depth: number;
  note?: unknown;
}

export interface ObservedPage {
  title: string;
  language: string;
  text: string;
  /** Normalized, with nearby text, and only those that robots directives allow following. */
  links: Link[];
  forms: Form[];
  searches?: BlankSearch[];
  /** The page read as one of search results. Only in a harvest. */
  results?: Results;
}

/** A search form that a GET request sends, and that request with nothing filled in. */
export interface BlankSearch {
  form: Form;
  url: string;
  charset: string;
}

export interface Results {
  records: { url?: string; text: string }[];
  /** The next page, whether or not its link says nofollow. */
  next?: string;
}

export interface VisitedPage extends Lead {
  site: string;
  outcome: Outcome;
  page?: ObservedPage;
}

/**
 * One turn's view of a policy. It replaces the following of links, sitemaps and `scope`; robots.txt,
 * pacing, filters, traps and budgets still hold. Redirects are followed by the crawl, and keep the note.
 * `state` is JSON that the lane stores for each site. The policy may change it in place.
 */
export interface TurnPolicy<State = unknown> {
  /** Called once for each fetched URL, in the site's order. Returns the site's new state. */
  visited(visit: VisitedPage, state: State | undefined): State;
  /**
   * Asked whenever the site has nothing waiting or under way, and again if the lead was seen before or
   * is refused. The lead must be on the same registrable domain.
   */
  next(site: string, state: State): Lead | undefined;
  /** The term, if a lead with this note asks for a page of search results. Such a page is kept even if it says noindex. */
  searchedFor?(note: unknown): string | undefined;
  /** JSON that is committed with the turn and handed to `merge`. */
  report(): unknown;
}

export interface MergeTask {
  settings: Settings;
  /** What the last merge returned. */
  snapshot: unknown;
  /** The reports of the round that has just ended, in lane order. */
  reports: unknown[];
  /** Sites that still have URLs waiting. When this is 0 and no lead is returned, the crawl ends. */
  activeSites: number;
  pagesLeft: number;
  fetcher: Fetcher;
  /** Opens an earlier collection. */
  openCollection(location: string): ObjectStore;
}

/** Steers a crawl whose settings have `discovery`. */
export interface CrawlPolicy {
  /** `snapshot` is undefined in the first round, which fetches the seeds. */
  beginTurn(settings: Settings, snapshot: unknown): TurnPolicy;
  /** Runs as one task after each round. The leads go to their lanes in the next round. */
  merge(task: MergeTask): Promise<{ snapshot: unknown; leads: Lead[] }>;
}
