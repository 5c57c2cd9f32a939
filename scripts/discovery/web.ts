import { LRUCache } from 'lru-cache';
import type { ObservedPage } from '../../shared/crawl/analysis/policy.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { extractForms } from '../../shared/page/forms/forms.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { extractLinks } from '../../shared/page/metadata/links.ts';
import type { Material } from './material.ts';
import { Random } from './random.ts';
import { SitePages } from './web-pages.ts';
import { makeSites, type Site } from './web-sites.ts';

const SEEDS = 3;

interface WebOptions {
  port?: number;
  scale?: number;
  /** Whether the sites of a topic favour some wordings for the links to their forms. */
  hasHabits?: boolean;
}

/** A seeded web of `*.localhost` sites, which knows where its forms are. */
export class Web {
  readonly sites: Site[];
  readonly #material: Material;
  readonly #seed: number;
  readonly #port: string;
  readonly #hasHabits: boolean;
  readonly #byHost: Map<string, Site>;
  readonly #pages = new Map<Site, SitePages>();
  readonly #observed = new LRUCache<string, ObservedPage>({ max: 8000 });

  constructor(material: Material, seed: number, { port, scale = 1, hasHabits = true }: WebOptions) {
    this.#material = material;
    this.#seed = seed;
    this.#hasHabits = hasHabits;
    this.#port = port ? `:${port}` : '';
    this.sites = makeSites(material, seed, scale);
    this.#byHost = new Map(this.sites.map((site) => [`${site.name}.localhost`, site]));
  }

  seeds(topic: number): string[] {
    const sites = new Random(`seeds ${this.#seed} ${topic}`).shuffled(this.#relevantSites(topic));
    return sites.slice(0, SEEDS).map((site) => `${this.#originOf(site)}/`);
  }

  html(url: string): string | undefined {
    const { hostname, pathname } = new URL(url);
    const site = this.#byHost.get(hostname);
    return site && this.#pagesOf(site).html(pathname, (target) => this.#originOf(target));
  }

  /** The page as the crawl hands it to a policy. */
  observe(url: string): ObservedPage | undefined {
    if (!this.#observed.has(url)) {
      const html = this.html(url);
      this.#observed.set(url, html === undefined ? undefined : observePage(html, url));
    }
    return this.#observed.get(url);
  }

  /** Names for the search forms on a page that count for a topic. */
  relevantForms(url: string, topic: number): string[] {
    const { hostname, pathname } = new URL(url);
    const site = this.#byHost.get(hostname);
    if (site?.kind !== 'site' || site.topic !== topic) return [];
    return this.#pagesOf(site)
      .searchFormsAt(pathname)
      .map((number) => `${site.name} ${number}`);
  }

  allRelevantForms(topic: number): number {
    return this.#relevantSites(topic).reduce((sum, site) => sum + this.#pagesOf(site).searchForms, 0);
  }

  /** What a search service would answer: the first ten pages that link to the host that a query quotes. */
  searchAnswer(query: string): string {
    const target = this.#byHost.get(/"([^":]*)/.exec(query)?.[1] ?? '');
    const sources = this.sites.filter(({ targets }) => target && targets.includes(target));
    const results = new Random(query.replace(/:\d+/g, ''))
      .shuffled(sources)
      .slice(0, 10)
      .map((site) => ({
        url: this.#originOf(site) + this.#pagesOf(site).pathLinkingTo(target as Site),
      }));
    return JSON.stringify({ results });
  }

  #relevantSites(topic: number): Site[] {
    return this.sites.filter((site) => site.kind === 'site' && site.topic === topic);
  }

  #originOf({ name }: Site): string {
    return `http://${name}.localhost${this.#port}`;
  }

  #pagesOf(site: Site): SitePages {
    const pages = this.#pages.get(site) ?? new SitePages(site, this.#material, this.#seed, this.#hasHabits);
    this.#pages.set(site, pages);
    return pages;
  }
}

function observePage(html: string, url: string): ObservedPage {
  const dom = parseHtml(html);
  return {
    title: /<title>(.*?)</.exec(html)?.[1] ?? '',
    language: 'en',
    text: textOf(dom),
    links: extractLinks(dom, url, 'UTF-8', { nearby: true }),
    forms: extractForms(dom, url),
  };
}
