import { CookieJar, type SerializedCookieJar } from 'tough-cookie';
import { formatOf } from '../../page/dom/formats.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import type { FetchRequest } from '../../web/http/fetcher.ts';
import { normalizeUrl } from '../../web/urls.ts';
import type { Capture } from '../analysis/capture.ts';
import type { Site } from '../frontier/site.ts';
import type { Entry, FetchProgress } from '../lane-state/messages.ts';
import type { Turn } from './turn-context.ts';

/** The sitemap protocol's own limit. */
export const SITEMAP_BYTES = 50 << 20;
const MOST_COOKIES = 200;

const progressKey = keysOf<FetchProgress>('fetching');

/** Fetches one site's pages and sitemaps, with its cookies. */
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
    const kind = entry.retries || this.#turn.policy ? 'last' : 'page';
    return this.#turn.source.fetch(
      { url, cookies: this.#jar, wanted, maxBodyBytes },
      { kind, progress: entry },
    );
  }

  /** An error, or the same page again. Cheap enough to ask before the page is analysed. */
  looksLikeRefusal({ status, body }: Exchange): boolean {
    const repeated = Buffer.compare(body, this.#lastBody) === 0;
    this.#lastBody = body;
    return repeated || status >= 400;
  }

  async #listSitemaps(): Promise<void> {
    const { settings, frontier, source, policy } = this.#turn;
    // A policy chooses its own URLs, and rules count hops from a top page.
    const wanted = settings.sitemaps !== 'never' && !policy && settings.rules.length === 0;
    const robots = wanted ? await source.robotsOf(this.#site.name) : undefined;
    this.#site.sitemapsListed = true;
    if (!robots || 'outcome' in robots) return;
    const guessed = settings.sitemaps === 'guess' ? [`${this.#site.name}/sitemap.xml`] : [];
    const urls = (robots.sitemaps.length > 0 ? robots.sitemaps : guessed).flatMap(
      (url) => normalizeUrl(url) ?? [],
    );
    await frontier.admit(urls.map((url) => ({ url, depth: 0, via: 'sitemap' })));
  }
}

/** For a URL that the crawl can do without, such as a file that most sites do not have. */
export async function fetchOptional(
  { source, table }: Turn,
  request: FetchRequest,
): Promise<Capture | Refusal> {
  const key = progressKey(request.url);
  const progress = (await table.get(key)) ?? {};
  table.set(key, progress);
  const result = await source.fetch(request, { kind: 'optional', progress });
  table.set(key, undefined);
  return result;
}

function jarOf(cookies: SerializedCookieJar | undefined): CookieJar {
  return cookies ? CookieJar.deserializeSync(cookies) : new CookieJar(undefined, { looseMode: true });
}
