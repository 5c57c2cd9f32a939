import { hash } from 'node:crypto';
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '../../errors.ts';
import { type Item, keyOf, type Result } from './items.ts';
import { lessonOf, passedOver, preferencesOf } from './preferences.ts';
import { DEFAULT_PROFILE, type PastSearch, ProfileStore } from './profile-store.ts';
import { findingWorth, queryWords, rank, snippetOf } from './ranking.ts';
import { TextIndex } from './text-index.ts';

const MAX_QUERY_LENGTH = 1000;
export const MAX_RESULTS = 10_000;

export interface SearchOptions {
  /** A file of profiles that several collections share. By default each collection has its own. */
  profileFile?: string;
  /** Called before an index is built, which the first search of a collection has to do. */
  onIndexing?(): void;
}

export interface SearchRequest {
  /** With no words, all findings are ranked. */
  query: string;
  profile?: string;
  /** Rank documents, and not findings. */
  pages?: boolean;
  /** Include the findings that are probably off the topic. */
  offTopic?: boolean;
  limit?: number;
}

/** Personalised search in a collection's folder. */
export class CollectionSearch {
  readonly profiles: ProfileStore;
  readonly #folder: string;
  readonly #store: string;
  readonly #stamp: string;
  readonly #onIndexing: SearchOptions['onIndexing'];
  readonly #indexes = new Map<boolean, Promise<TextIndex>>();

  constructor(folder: string, { profileFile, onIndexing }: SearchOptions = {}) {
    this.#folder = folder;
    this.#stamp = stampOf(folder);
    this.#store = storeOf(folder);
    this.#onIndexing = onIndexing;
    this.profiles = new ProfileStore(profileFile ?? join(this.#store, 'profiles.sqlite'));
  }

  /** Ranks for the profile, and records the ranking in its history so that a click can refer to it. */
  async search({
    query,
    profile = DEFAULT_PROFILE,
    pages = false,
    offTopic = false,
    limit = 20,
  }: SearchRequest): Promise<PastSearch> {
    if (query.length > MAX_QUERY_LENGTH)
      throw new InputError(`A query may have ${MAX_QUERY_LENGTH} characters.`);
    if (!Number.isInteger(limit) || limit < 1 || limit > MAX_RESULTS)
      throw new InputError(`The limit must be from 1 to ${MAX_RESULTS}.`);
    if (queryWords(query).length === 0 && (pages || query.trim() !== ''))
      throw new InputError('Give at least one word to search for.');
    const request = { query, pages, offTopic };
    const found = this.#rank(await this.#index(pages), { ...request, profile, results: [] }, limit);
    return this.profiles.record(profile, { ...request, ...found });
  }

  /** Lengthens a recorded ranking. What it has keeps its place, so that paging repeats and skips nothing. */
  async extend(searchId: number, limit: number): Promise<PastSearch> {
    const { pages, results, total = 0 } = this.profiles.pastSearch(searchId);
    if (results.length < Math.min(limit, total)) {
      const index = await this.#index(pages);
      const search = this.profiles.pastSearch(searchId);
      this.profiles.update({ ...search, ...this.#rank(index, search, Math.min(limit, MAX_RESULTS)) });
    }
    return this.profiles.pastSearch(searchId);
  }

  /** Teaches the search's profile that this result was opened, and that those around it were passed over. */
  click(searchId: number, rank: number): Promise<Result> {
    return this.#learn(searchId, rank, (clicked) => [...new Set([...clicked, rank])]);
  }

  /** Takes back a click, with what it taught. */
  unclick(searchId: number, rank: number): Promise<Result> {
    return this.#learn(searchId, rank, (clicked) => clicked.filter((other) => other !== rank));
  }

  /** Every finding, by topic and PageRank alone. */
  async findings(): Promise<Item[]> {
    const { entries } = rank(await this.#index(false), { query: '', worthOf: findingWorth });
    return Array.from(entries, ({ item }) => item);
  }

  async close(): Promise<void> {
    this.profiles.close();
    for (const index of await Promise.allSettled(this.#indexes.values()))
      if (index.status === 'fulfilled') index.value.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #rank(
    index: TextIndex,
    {
      query,
      profile,
      pages,
      offTopic,
      results: shown,
    }: Omit<PastSearch, 'id' | 'at' | 'clicked' | 'concepts'>,
    limit: number,
  ): Pick<PastSearch, 'results' | 'total'> {
    const history = this.profiles.history(profile, { clickedOnly: true });
    const { total, entries } = rank(index, {
      query,
      preferences: preferencesOf(this.profiles.get(profile), history, query),
      worthOf: pages ? undefined : (item) => (offTopic || isOnTopic(item) ? findingWorth(item) : 0),
    });
    const [words, known] = [queryWords(query), new Set(shown.map(keyOf))];
    const more = entries
      .filter(({ item }) => !known.has(keyOf(item)))
      .take(Math.max(0, limit - shown.length))
      .map(
        ({ item, score, excerpt }, at): Result => ({
          rank: shown.length + at + 1,
          score: Number(score.toPrecision(4)),
          ...item,
          snippet: snippetOf(excerpt, words),
        }),
      );
    const results = [...shown, ...more];
    return { results, total: Math.max(total, results.length) };
  }

  async #learn(searchId: number, rank: number, change: (clicked: number[]) => number[]): Promise<Result> {
    const index = await this.#index(this.profiles.pastSearch(searchId).pages);
    const search = this.profiles.pastSearch(searchId);
    const result = resultAt(search, rank);
    search.clicked = change(search.clicked);
    const textOf = (item: Item): string => `${item.title}\n${index.excerptOf(keyOf(item))}`;
    const opened = search.clicked.map((clicked) => textOf(resultAt(search, clicked)));
    search.concepts = lessonOf(index, search.query, opened, passedOver(search).map(textOf));
    this.profiles.update(search);
    return result;
  }

  #index(pages: boolean): Promise<TextIndex> {
    const index = this.#indexes.get(pages) ?? this.#openIndex(pages);
    this.#indexes.set(pages, index);
    index.catch(() => this.#indexes.delete(pages));
    return index;
  }

  async #openIndex(pages: boolean): Promise<TextIndex> {
    const file = join(this.#store, pages ? 'pages.index' : 'findings.index');
    const index = TextIndex.open(file, this.#stamp);
    if (index) return index;
    this.#onIndexing?.();
    const { pageEntries, findingEntries } = await import('./entries.ts');
    return TextIndex.build(file, this.#stamp, (pages ? pageEntries : findingEntries)(this.#folder));
  }
}

export function isOnTopic({ form }: Item): boolean {
  return (form?.topic ?? 1) >= 0.5;
}

export function resultAt({ results }: PastSearch, rank: number): Result {
  if (!Number.isSafeInteger(rank)) throw new InputError('A result is named by a whole number.');
  const result = results[rank - 1];
  if (!result) throw new InputError(`There is no result ${rank}: that search has ${results.length}.`);
  return result;
}

function stampOf(folder: string): string {
  if (!existsSync(folder)) throw new InputError(`There is no folder ${folder}.`);
  try {
    return hash('sha256', readFileSync(join(folder, 'manifest.json')));
  } catch {
    throw new InputError(`${folder} is not a published collection: it has no manifest.json.`);
  }
}

/** A collection that cannot be written to gets a folder in the user's home. */
function storeOf(folder: string): string {
  try {
    accessSync(folder, constants.W_OK);
    return join(folder, '.sitefold', 'search');
  } catch {
    return join(homedir(), '.sitefold', 'search', hash('sha256', resolve(folder)).slice(0, 16));
  }
}
