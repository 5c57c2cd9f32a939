import { crc32 } from 'node:zlib';
import { type Format, formatOf } from '../../page/dom/formats.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import { isGzip } from '../../web/bytes.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import type { FetchRequest } from '../../web/http/fetcher.ts';
import { normalizeUrl } from '../../web/urls.ts';
import type { Capture } from '../analysis/capture.ts';
import type { Site } from '../frontier/site.ts';
import type { Entry, FetchProgress } from '../lane-state/messages.ts';
import type { Session } from '../logins/sessions.ts';
import { SiteLogin } from '../logins/site-login.ts';
import type { Attempt } from '../sources/source.ts';
import type { Turn } from './turn-context.ts';

/** The sitemap protocol's own limit. */
export const SITEMAP_BYTES = 50 << 20;

const progressKey = keysOf<FetchProgress>('fetching');

/** Fetches one site's pages and sitemaps, logged in where the job says how. */
export class PageFetcher {
  readonly #turn: Turn;
  readonly #site: Site;
  readonly #login: SiteLogin | undefined;
  #lastChecksum = crc32('');

  constructor(turn: Turn, site: Site, session: Session) {
    this.#turn = turn;
    this.#site = site;
    this.#login = session.credential && new SiteLogin(turn, site, session);
  }

  async fetch(entry: Entry): Promise<Capture | Refusal> {
    const { url, via } = entry;
    const site = this.#site;
    if (site.closed) return site.closed;
    if (!site.sitemapsListed && via !== 'sitemap') await this.#listSitemaps();

    const wanted: FetchRequest['wanted'] = (status, contentType, start) =>
      status >= 300 || this.#wants(entry, formatOf(contentType, url, start), start);
    const maxBodyBytes = via === 'sitemap' ? SITEMAP_BYTES : undefined;
    const kind = this.#kindOf(entry);
    const send = (): Promise<Capture | Refusal> =>
      this.#turn.source.fetch({ url, wanted, maxBodyBytes }, { kind, progress: entry });
    return this.#login && via !== 'sitemap' ? this.#login.fetch(entry, send) : send();
  }

  #kindOf({ isGuess, retries }: Entry): Attempt['kind'] {
    if (isGuess) return 'optional';
    // A policy hears of each URL once, so its pages get no later try.
    if (this.#turn.policy) return 'resource';
    return retries ? 'last' : 'page';
  }

  #wants({ url, via, depth }: Entry, format: Format, start?: Uint8Array): boolean {
    // A seed may be a sitemap or a feed, and what is served as XML may be XHTML.
    if (via === 'sitemap' || format === 'html' || format === 'text' || format === 'xml') return true;
    if (depth === 0 && url.endsWith('.gz')) return !start || isGzip(start);
    return this.#turn.settings.office && (format === 'pdf' || format === 'office');
  }

  /** An error, or the same page again. Cheap enough to ask before the page is analysed. */
  looksLikeRefusal({ status, body }: Exchange): boolean {
    const checksum = crc32(body);
    const repeated = checksum === this.#lastChecksum;
    this.#lastChecksum = checksum;
    return repeated || status >= 400;
  }

  async #listSitemaps(): Promise<void> {
    const { settings, frontier, source, policy } = this.#turn;
    // A policy chooses its own URLs, and rules count hops from a top page.
    const wanted = settings.sitemaps !== 'never' && !policy && settings.rules.length === 0;
    const robots = wanted ? await source.robotsOf(this.#site.name) : undefined;
    this.#site.sitemapsListed = true;
    if (!robots || 'outcome' in robots) return;
    const isGuess = robots.sitemaps.length === 0 && settings.sitemaps === 'guess';
    const urls = isGuess
      ? [`${this.#site.name}/sitemap.xml`]
      : robots.sitemaps.flatMap((url) => normalizeUrl(url) ?? []);
    await frontier.admit(urls.map((url) => ({ url, depth: 0, via: 'sitemap', ...(isGuess && { isGuess }) })));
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
