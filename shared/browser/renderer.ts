import type { SerializedCookieJar } from 'tough-cookie';
import type { BoxTree } from '../page/layout/box-tree.ts';
import type { FetcherOptions } from '../web/http/fetcher.ts';
import type { Robots } from '../web/robots/robots.ts';

/** How the reason of a failure begins when no page is to blame. */
export const BROWSER_DID_NOT_START = 'the browser did not start';

export interface RenderRequest {
  url: string;
  html: string;
  /** CSS text by normalized URL. Nothing else is loaded. */
  stylesheets: Record<string, string>;
}

export type RenderResult = { kind: 'boxes'; boxes: BoxTree } | { kind: 'failed'; reason: string };

export interface ScriptRequest {
  url: string;
  html: string;
  fetcher: Omit<FetcherOptions, 'resolver' | 'connector'>;
  /** Milliseconds between requests to one host. */
  delay: number;
  /** The rules of the page's own site. */
  robots?: Robots;
  cookies?: SerializedCookieJar;
}

export interface ScriptedPage {
  kind: 'dom';
  html: string;
  cookies?: SerializedCookieJar;
  /** Where the scripts tried to send the browser, from a page with little to show. */
  movedTo?: string;
  /** A request of the scripts that robots.txt forbade. */
  disallowed?: string;
  /** A request to the page's own site failed in a way that may pass. */
  siteFailed?: boolean;
  /** The first script or data that did not load, or else the first uncaught exception. */
  error?: string;
  /** Links that were on the page for a part of the scrolling only. */
  passedLinks?: string[];
  /** Scrolling reached its limit. */
  isStillGrowing?: boolean;
}

export type ScriptResult = ScriptedPage | { kind: 'failed'; reason: string };

/** Requests and results are JSON. A call rejects only for a fault that is not the page's, such as a throttle. */
export interface Renderer {
  /** Lays a page out with scripts off and no network. */
  render(request: RenderRequest): Promise<RenderResult>;
  /** Runs a page's scripts, with every request guarded and paced, and gives the DOM that they leave. */
  script(request: ScriptRequest): Promise<ScriptResult>;
}
