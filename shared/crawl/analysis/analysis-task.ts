import type { RenderResult } from '../../browser/renderer.ts';
import type { Passages } from '../../page/main-text/passages.ts';
import type { Outcome } from '../../schema/outcomes.ts';
import type { DocumentHead } from '../../schema/pack.ts';
import type { Settings } from '../../schema/settings.ts';
import type { Lookup } from '../../templates/page-layout.ts';
import type { Template } from '../../templates/template.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import type { AccessFacts } from './access-facts.ts';
import type { ObservedPage } from './policy.ts';

/** A template as JSON in shared memory, so that sending it with every page costs nothing. */
export interface SharedTemplate {
  /** Names these very bytes, in any crawl. */
  key: string;
  json: Uint8Array;
}

export interface AnalysisTask {
  exchange: Exchange;
  settings: Pick<
    Settings,
    | 'render'
    | 'js'
    | 'coherence'
    | 'auditPercent'
    | 'maxTemplatesPerSite'
    | 'maxBodyBytes'
    | 'office'
    | 'selectors'
  >;
  templates: SharedTemplate[];
  /** The DOM that the page's scripts left. */
  scripted?: string;
  rendering?: RenderResult;
  /** The page is its site's first, and may be rendered before it is parsed. */
  maySkim?: boolean;
  /** The stylesheets that skimming found, when `rendering` was made with those. */
  skimmedStylesheets?: string[];
  /** Whether a policy wants to see the page. */
  observe: boolean;
  /** And to see it as a page of search results. */
  observeResults?: boolean;
  /** The job has credentials for the page's site. */
  isLoggedIn?: boolean;
}

/** What the crawl needs in order to judge a page and go on from it. */
export interface PageFacts extends AccessFacts {
  /** Of the title and the text. */
  textDigest: string;
  passages: Passages;
  /** The URL that the page names as its original, normalized. */
  canonical?: string;
  textLength: number;
  language: string;
  /** Normalized, with no repeats. */
  follow: string[];
  /** Those that would be followed if the page did not say nofollow. */
  barred: string[];
  noindex: boolean;
  nofollow: boolean;
  optOuts: string[];
  /** The page allows text mining in so many words, whatever its site says. */
  liftsReservation: boolean;
  observed?: ObservedPage;
}

export interface AnalysedPage {
  kind: 'page';
  facts: PageFacts;
  lookup: Lookup;
  head: Pick<
    DocumentHead,
    'bytes' | 'contentDigest' | 'layout' | 'layoutDetail' | 'templateId' | 'auditAgreement'
  >;
  content: Uint8Array;
  founded?: Template;
}

/** All that a render needs, read from the markup with no parse. */
export interface SkimmedPage {
  kind: 'skimmed';
  html: string;
  stylesheets: string[];
}

export type Analysis =
  | AnalysedPage
  | SkimmedPage
  | { kind: 'refused'; outcome: Outcome; detail?: string }
  | { kind: 'needs-scripts'; facts: PageFacts; html: string; skeleton: string; awaitsScripts: boolean }
  | { kind: 'needs-render'; facts: PageFacts; lookup: Lookup; html: string; stylesheets: string[] };

export interface Analyser {
  analyse(task: AnalysisTask): Promise<Analysis>;
  /** Resolves when there is room for more work. */
  ready(): Promise<void>;
}
