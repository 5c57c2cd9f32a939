import type { Item, Result } from '../shared/discovery/search/items.ts';
import type { PastSearch, ProfileStore } from '../shared/discovery/search/profile-store.ts';
import { CollectionSearch, resultAt } from '../shared/discovery/search/search.ts';
import { InputError } from '../shared/errors.ts';
import { normalizeUrl } from '../shared/web/urls.ts';
import { type RowFormat, writeRows } from './row-output.ts';

export interface SearchFlags {
  pages?: boolean;
  offTopic?: boolean;
  limit: number;
  format: RowFormat;
  profile: string;
  profession?: string;
  interests?: string;
  click?: number[];
  bookmark?: number[];
  save?: string;
  saved?: string;
  list?: 'profiles' | 'bookmarks' | 'saved' | 'history';
  unclick?: string;
  unbookmark?: string;
  unsave?: string;
  removeProfile?: boolean;
  profileFile?: string;
}

const NEED_A_PROFILE = [
  'click',
  'bookmark',
  'save',
  'saved',
  'unclick',
  'unbookmark',
  'unsave',
  'profession',
  'interests',
] as const;

const COLUMNS = {
  table: {
    pages: ['rank', 'score', 'url', 'title'],
    findings: ['rank', 'id', 'topic', 'url', 'title', 'fields'],
  },
  full: {
    pages: ['rank', 'score', 'id', 'url', 'title', 'snippet'],
    findings: [
      'rank',
      'score',
      'id',
      'url',
      'title',
      'action',
      'method',
      'fields',
      'pages',
      'topic',
      'pagerank',
      'snippet',
    ],
  },
};

export async function runSearch(
  folder: string,
  query: string | undefined,
  flags: SearchFlags,
): Promise<void> {
  checkRemoval(query, flags);
  const onIndexing = (): void => console.error('Indexing the collection; later searches start at once.');
  await using collection = new CollectionSearch(folder, { profileFile: flags.profileFile, onIndexing });
  const { profiles } = collection;
  const { profile, click = [], bookmark = [], save } = flags;
  const removals = plannedRemovals(collection, flags);
  const wasEdited = setProfile(profiles, flags) || removals.length > 0;
  const actsOnResults = click.length + bookmark.length > 0 || save !== undefined;
  const onlyLooks = flags.list !== undefined || flags.saved !== undefined;

  const isSearch = query !== undefined || !(wasEdited || actsOnResults || onlyLooks);
  const search = isSearch ? await collection.search({ ...flags, query: query ?? '' }) : undefined;
  if (search) await printSearch(search, flags.format);
  const last = actsOnResults ? (search ?? profiles.history(profile, { limit: 1 })[0]) : undefined;
  if (actsOnResults && !last) throw new InputError(`The profile ${profile} has made no search yet.`);
  if (last) for (const rank of [...click, ...bookmark]) resultAt(last, rank);
  for (const remove of removals) await remove();
  if (last) await actOnResults(collection, last, flags);
  await printStored(profiles, flags);
}

async function printSearch({ results, pages, total = 0 }: PastSearch, format: RowFormat): Promise<void> {
  await printResults(results, pages, format);
  if (results.length === 0)
    console.error(pages ? 'No page matches.' : 'No search form matches. --pages searches the documents.');
  if (total > results.length)
    console.error(
      `The first ${results.length} of ${total.toLocaleString('en')} results; --limit gives more.`,
    );
}

async function actOnResults(
  collection: CollectionSearch,
  search: PastSearch,
  { profile, click = [], bookmark = [], save }: SearchFlags,
): Promise<void> {
  for (const rank of click) console.error(`Opened ${(await collection.click(search.id, rank)).url}`);
  for (const result of bookmark.map((rank) => resultAt(search, rank))) {
    collection.profiles.bookmark(profile, result);
    console.error(`Bookmarked ${result.url}`);
  }
  const earlier = save !== undefined && collection.profiles.save(search.id, save);
  if (earlier) console.error(`The results that had this label are now kept as "${earlier}".`);
}

export async function printResults(
  results: (Item & Partial<Result>)[],
  pages: boolean,
  format: RowFormat,
): Promise<void> {
  const rounded = (value = 0): number => Number(value.toFixed(2));
  const rows = results.map(({ form, ...result }) => ({
    ...result,
    ...form,
    fields: format === 'jsonl' ? form?.fields : form?.fields.join(' '),
    topic: rounded(form?.topic),
    pagerank: rounded(form?.pagerank),
  }));
  const columns = COLUMNS[format === 'table' ? 'table' : 'full'][pages ? 'pages' : 'findings'];
  if (rows.length > 0 || format !== 'table') await writeRows(rows, columns, format, process.stdout);
}

function checkRemoval(query: string | undefined, flags: SearchFlags): void {
  const other = NEED_A_PROFILE.find((flag) => flags[flag] !== undefined);
  if (flags.removeProfile && (other || query !== undefined))
    throw new InputError(
      `--remove-profile cannot go with ${other ? `--${other}` : 'a search'}. Nothing was removed.`,
    );
}

/** Says whether the flags asked for any change. */
function setProfile(profiles: ProfileStore, { profile, profession, interests }: SearchFlags): boolean {
  if ((profession ?? interests) === undefined) return false;
  profiles.set(profile, { profession, interests: interests?.split(/[,;、，]/) });
  return true;
}

/** Removals cannot be undone, so they wait until the other flags have been checked. */
function plannedRemovals(collection: CollectionSearch, flags: SearchFlags): (() => unknown)[] {
  const { profiles } = collection;
  const { profile, unclick, unbookmark, unsave, removeProfile } = flags;
  const removals: (() => unknown)[] = [];
  if (removeProfile) {
    removals.push(() => {
      if (!profiles.remove(profile)) throw new InputError(`There is no profile ${profile}.`);
    });
  }
  if (unclick !== undefined) {
    const clicks = profiles
      .history(profile, { clickedOnly: true, limit: Number.MAX_SAFE_INTEGER })
      .flatMap((search) =>
        search.clicked
          .filter((rank) => isAt(resultAt(search, rank), unclick))
          .map((rank) => () => collection.unclick(search.id, rank)),
      );
    if (clicks.length === 0) throw new InputError(`The profile ${profile} has no click on ${unclick}.`);
    removals.push(...clicks);
  }
  if (unbookmark !== undefined) {
    const items = profiles.bookmarks(profile).filter((item) => isAt(item, unbookmark));
    if (items.length === 0) throw new InputError(`The profile ${profile} has no bookmark for ${unbookmark}.`);
    removals.push(...items.map((item) => () => profiles.unbookmark(profile, item)));
  }
  if (unsave !== undefined) {
    if (!profiles.saved(profile).some(({ label }) => label === unsave.trim()))
      throw new InputError(`Nothing is saved as ${unsave}.`);
    removals.push(() => profiles.unsave(profile, unsave));
  }
  return removals;
}

function isAt({ url }: Item, typed: string): boolean {
  return url === typed || url === normalizeUrl(typed);
}

async function printStored(
  profiles: ProfileStore,
  { profile, list, saved, format }: SearchFlags,
): Promise<void> {
  if (saved !== undefined) {
    const search = profiles.saved(profile).find(({ label }) => label === saved.trim());
    if (!search) throw new InputError(`Nothing is saved as ${saved}.`);
    await printResults(search.results, search.pages, format);
  }
  if (list === undefined) return;
  const counted = (search: PastSearch): object => ({
    ...search,
    results: search.results.length,
    clicked: search.clicked.map((rank) => resultAt(search, rank).url),
  });
  const lists: Record<typeof list, () => [object[], string[]]> = {
    profiles: () => [profiles.list(), ['name', 'profession', 'interests']],
    bookmarks: () => [profiles.bookmarks(profile), ['id', 'url', 'title']],
    saved: () => [profiles.saved(profile).map(counted), ['label', 'at', 'query', 'results']],
    history: () => [profiles.history(profile).map(counted), ['at', 'query', 'results', 'clicked']],
  };
  const [rows, columns] = lists[list]();
  await writeRows(rows as Record<string, unknown>[], columns, format, process.stdout);
}
