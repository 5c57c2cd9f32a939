import type { Refusal } from '../../schema/refusals.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import type { Capture } from '../analysis/capture.ts';
import type { Links } from '../frontier/frontier.ts';
import type { SiteScope } from '../frontier/scope.ts';
import type { Site } from '../frontier/site.ts';
import type { Entry } from '../lane-state/messages.ts';
import type { Session } from '../logins/sessions.ts';
import type { PageFetcher } from './page-fetcher.ts';
import type { SiteTemplates } from './site-templates.ts';
import type { Turn } from './turn-context.ts';

/** A site while a turn crawls it. */
export interface OpenSite {
  turn: Turn;
  site: Site;
  scope: SiteScope;
  session: Session;
  fetcher: PageFetcher;
  templates: SiteTemplates;
  rules: readonly VisitRule[];
}

/** A response that could be read as a page. */
export interface FetchedPage {
  entry: Entry;
  capture: Capture;
  facts: PageFacts;
}

/** What became of a URL. */
export interface Visited {
  entry: Entry;
  row: Refusal;
  /** It became a document. */
  kept?: boolean;
  /** Absent when there was no response. */
  capture?: Capture;
  /** Absent when the response was no page, or could not be read. */
  facts?: PageFacts;
  /** What the frontier is to follow from here. The rules fill these in. */
  links?: Links;
  redirect?: Entry;
}

/** One rule of the crawl, with a say at any of these points. `rules/rules.ts` lists them, in the order that they are asked. */
export interface VisitRule {
  /** Whether `triage` could answer otherwise once these visits are settled. The URL then waits for them. */
  waitsFor?(open: OpenSite, entry: Entry, unsettled: readonly Entry[]): Promise<boolean>;
  /** As a URL leaves the frontier: puts it behind the rest of its site, where it is asked about again, or refuses it. */
  triage?(open: OpenSite, entry: Entry): Promise<'defer' | Refusal | undefined>;
  /**
   * Gives a URL an outcome in place of a fetch. Fetching runs ahead, so this is asked again when every earlier page of
   * the site has its outcome. It must change nothing.
   */
  skip?(open: OpenSite, entry: Entry): Refusal | undefined | Promise<Refusal | undefined>;
  /** Keeps a fetched page out of the collection. It may make requests, and may be asked more than once. */
  judge?(open: OpenSite, page: FetchedPage): Refusal | undefined | Promise<Refusal | undefined>;
  /** Told of each outcome, in the site's order. It may change what is followed, and makes no request. */
  observe?(open: OpenSite, visited: Visited): void | Promise<void>;
}

/** The refusal of the first rule that has one. */
export async function firstRefusal(
  { rules }: OpenSite,
  ask: (rule: VisitRule) => Refusal | undefined | Promise<Refusal | undefined>,
): Promise<Refusal | undefined> {
  for (const rule of rules) {
    const refusal = await ask(rule);
    if (refusal) return refusal;
  }
  return undefined;
}
