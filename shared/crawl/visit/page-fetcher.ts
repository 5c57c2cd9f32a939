import { CookieJar, type SerializedCookieJar } from 'tough-cookie';
import { formatOf } from '../../page/dom/formats.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import { normalizeUrl } from '../../web/urls.ts';
import type { Capture } from '../analysis/capture.ts';
import type { Site } from '../frontier/site.ts';
import type { Entry } from '../lane-state/mail.ts';
import type { Refusal } from './polite-fetch.ts';
import { robotsOf } from './site-robots.ts';
import { obtain } from './source.ts';
import type { Turn } from './turn-context.ts';

/** The sitemap protocol's own limit. */
export const SITEMAP_BYTES = 50 << 20;
const MOST_COOKIES = 200;
const FAILURES_BEFORE_GIVING_UP = 10;

/** Fetches one site's pages and sitemaps, with its cookies, and gives up on a site that has stopped answering. */
export class PageFetcher {
  readonly #turn: Turn;
  readonly #site: Site;
  #jar: CookieJar;
  #lastBody: Uint8Array = new Uint8Array();

  constructor(turn: Turn, site: Site) {
    this.#turn = turn;
    this.#site = site;
    this.#jar = jarOf(site.cookies);
  }

  get cookies(): SerializedCookieJar | undefined {
    return this.#jar.serializeSync();
  }

  set cookies(cookies: SerializedCookieJar | undefined) {
    this.#jar = jarOf(cookies);
  }

  keepCookies(): void {
    const jar = this.cookies;
    this.#site.cookies = jar?.cookies.length
      ? { ...jar, cookies: jar.cookies.slice(-MOST_COOKIES) }
      : undefined;
  }

  async fetch(entry: Entry): Promise<Capture | Refusal> {
    const { url, via, depth } = entry;
    const site = this.#site;
    if (site.closed) return site.closed;
    if (!site.sitemapsListed && via !== 'sitemap') await this.#listSitemaps();

    const wanted = (status: number, contentType: string | undefined): boolean => {
      const format = formatOf(contentType, url);
      if (status >= 300 || via === 'sitemap' || format === 'html' || format === 'text') return true;
      // A seed may be a sitemap or a feed, and what is served as XML may be XHTML.
      if (format === 'xml' || (depth === 0 && url.endsWith('.gz'))) return true;
      return this.#turn.settings.office && (format === 'pdf' || format === 'office');
    };
    const maxBodyBytes = via === 'sitemap' ? SITEMAP_BYTES : undefined;
    const result = await obtain(
      this.#turn,
      { url, cookies: this.#jar, wanted, maxBodyBytes },
      { progress: entry },
    );
    if (!this.#turn.offline) this.#countFailure(result);
    return result;
  }

  /** An error, or the same page again. Cheap enough to ask before the page is analysed. */
  looksLikeRefusal({ status, body }: Exchange): boolean {
    const repeated = Buffer.compare(body, this.#lastBody) === 0;
    this.#lastBody = body;
    return repeated || status >= 400;
  }

  #countFailure(result: Capture | Refusal): void {
    const site = this.#site;
    const limited = 'exchange' in result && result.exchange.status === 429;
    const failure: Refusal | undefined = limited
      ? { outcome: 'rate_limited', detail: 'status 429' }
      : 'outcome' in result && ['network_error', 'timeout'].includes(result.outcome)
        ? result
        : undefined;
    site.failures = failure ? site.failures + 1 : 0;
    if (failure && site.failures >= FAILURES_BEFORE_GIVING_UP) {
      site.closed = {
        ...failure,
        detail: `not tried after ${site.failures} failures in a row: ${failure.detail}`,
      };
    }
  }

  async #listSitemaps(): Promise<void> {
    const { settings, frontier, offline, policy } = this.#turn;
    // A policy chooses its own URLs, and rules count hops from a top page.
    const wanted = settings.sitemaps !== 'never' && !offline && !policy && settings.rules.length === 0;
    const robots = wanted ? await robotsOf(this.#turn, this.#site.name) : undefined;
    this.#site.sitemapsListed = true;
    if (!robots || 'outcome' in robots) return;
    const guessed = settings.sitemaps === 'guess' ? [`${this.#site.name}/sitemap.xml`] : [];
    const urls = (robots.sitemaps.length > 0 ? robots.sitemaps : guessed).flatMap(
      (url) => normalizeUrl(url) ?? [],
    );
    await frontier.admit(urls.map((url) => ({ url, depth: 0, via: 'sitemap' })));
  }
}

function jarOf(cookies: SerializedCookieJar | undefined): CookieJar {
  return cookies ? CookieJar.deserializeSync(cookies) : new CookieJar(undefined, { looseMode: true });
}
