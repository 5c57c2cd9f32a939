/** Which sites and URLs belong to the crawl. A lane can tell for its own domains, whose seeds it was sent. */
import type { Refusal } from '../../schema/refusals.ts';
import type { Settings, SiteRule } from '../../schema/settings.ts';
import { type Key, keysOf } from '../../storage/keyed-memory.ts';
import { domainOf } from '../../web/urls.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';

export interface SiteScope {
  /** A URL's path must start with one of these. None: the site is outside. */
  folders: ReadonlySet<string>;
  maxDepth: number;
  probe?: SiteRule['probe'];
}

/** The paths of a site's seeds as the table holds them, with sets, since one site may have a million. */
interface Seeds {
  stored: string[];
  paths: Set<string>;
  folders: Set<string>;
}

const seedsKey = keysOf<string[]>('seeds');
const EVERYWHERE: ReadonlySet<string> = new Set(['/']);
const NOWHERE: ReadonlySet<string> = new Set();

export class Scope {
  readonly #settings: Settings;
  readonly #table: LaneTable;
  readonly #include: RegExp[];
  readonly #exclude: RegExp[];
  readonly #sites = new Map<string, SiteScope>();
  readonly #seeds = new Map<string, Seeds>();

  constructor(settings: Settings, table: LaneTable) {
    this.#settings = settings;
    this.#table = table;
    this.#include = settings.include.map((source) => new RegExp(source));
    this.#exclude = settings.exclude.map((source) => new RegExp(source));
  }

  /** `replacing` is a seed that turned out to be this folder without its slash. */
  async addSeed(url: string, replacing?: string): Promise<void> {
    const key = this.#keyOf(url);
    const seeds = await this.#seedsOf(key);
    const replaced = replacing && new URL(replacing).pathname;
    if (replaced && seeds.paths.delete(replaced)) Object.assign(seeds, indexSeeds([...seeds.paths]));
    const path = this.#settings.scope === 'prefix' ? new URL(url).pathname : '/';
    if (!seeds.paths.has(path)) seeds.stored.push(path);
    seeds.paths.add(path);
    seeds.folders.add(folderOf(path));
    this.#table.set(key, seeds.stored);
    this.#sites.clear();
  }

  async of(site: string): Promise<SiteScope> {
    const scope = this.#sites.get(site) ?? this.#scopeOf(site, await this.#seedsOf(this.#keyOf(site)));
    this.#sites.set(site, scope);
    return scope;
  }

  /** Why the settings leave a URL out, if they do. */
  filter(url: string): Refusal | undefined {
    const { skipQueries, ports } = this.#settings;
    const excluded = (detail: string): Refusal => ({ outcome: 'excluded', detail });
    const pattern = this.#exclude.find((exclude) => exclude.test(url));
    if (pattern) return excluded(`matches ${pattern.source}`);
    if (this.#include.length > 0 && !this.#include.some((include) => include.test(url))) {
      return excluded('matches no include pattern');
    }
    if (skipQueries && url.includes('?')) return excluded('has a query');
    if (ports.length > 0 && !ports.includes(portOf(new URL(url)))) return excluded('is on another port');
    return undefined;
  }

  async #seedsOf(key: Key<string[]>): Promise<Seeds> {
    const stored = await this.#table.get(key);
    const seeds = this.#seeds.get(key) ?? indexSeeds(stored ?? []);
    this.#seeds.set(key, seeds);
    return seeds;
  }

  #scopeOf(site: string, { folders }: Seeds): SiteScope {
    const { scope, rules, maxDepth, discovery } = this.#settings;
    if (rules.length === 0) return { folders: scope === 'any' || discovery ? EVERYWHERE : folders, maxDepth };
    const host = `.${new URL(site).hostname}`;
    const isSeed = folders.size > 0;
    const rule = rules.find(({ sites }) =>
      sites === 'seeds' ? isSeed : sites === 'others' || host.endsWith(sites),
    );
    return {
      folders: rule || isSeed ? EVERYWHERE : NOWHERE,
      maxDepth: Math.min(maxDepth, rule?.maxDepth ?? maxDepth),
      probe: rule?.probe,
    };
  }

  /** A site and its www and https twins have one key. */
  #keyOf(url: string): Key<string[]> {
    const { host, hostname } = new URL(url);
    return seedsKey(this.#settings.scope === 'domain' ? domainOf(hostname) : host.replace(/^www\./, ''));
  }
}

export function covers({ folders }: SiteScope, path: string): boolean {
  for (let slash = 0; slash >= 0; slash = path.indexOf('/', slash + 1)) {
    if (folders.has(path.slice(0, slash + 1))) return true;
  }
  return false;
}

function indexSeeds(stored: string[]): Seeds {
  return { stored, paths: new Set(stored), folders: new Set(stored.map(folderOf)) };
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}
