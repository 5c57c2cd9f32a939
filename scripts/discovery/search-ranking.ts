/**
 * How well search finds a page by its title, before and after a profile has learned other things, and how far
 * an ambiguous query follows the profile. It exits with 1 if titles are found less well than the docs promise.
 *
 *   node scripts/discovery/search-ranking.ts COLLECTION...
 */
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { openCollection } from '../../shared/collection/reader.ts';
import { CollectionSearch } from '../../shared/discovery/search/search.ts';
import { countsOf, termsOf, wordsOf } from '../../shared/discovery/words/terms.ts';
import { Random } from './random.ts';

interface Page {
  url: string;
  /** The title as people type it. */
  name: string;
}

const TITLES = 200;
const AMBIGUOUS_WORDS = 30;
const CLICKS = 10;
const DEPTH = 100;
const PROFESSION = 'database administrator';
const LEAST_MRR = 0.95;
const MOST_LOSS = 0.03;

/** In lower case, without a section's number or an ending that most titles of the site share. */
async function readPages(folder: string): Promise<Page[]> {
  await using collection = await openCollection(folder);
  const rows = await collection.rows<{ url: string; title: string }>('SELECT url, title FROM documents');
  const endingOf = (title: string): string => /\s[—–|-]\s[^—–|]+$/.exec(title)?.[0] ?? '';
  const endings = countsOf(rows.map(({ title }) => endingOf(title)));
  const nameOf = (title: string): string =>
    ((endings.get(endingOf(title)) ?? 0) > rows.length / 2 ? title.replace(endingOf(title), '') : title)
      .replace(/^((Chapter|Appendix|Part)\s)?([A-Z]+|\d+)(\.\d+)*\.\s/, '')
      .replace(/\s+/g, ' ')
      .toLowerCase();
  return rows
    .map(({ url, title }) => ({ url, name: nameOf(title) }))
    .filter(({ name }) => /[\p{L}\p{N}]/u.test(name));
}

async function measure(folder: string): Promise<number[]> {
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'sitefold-ranking-'));
  await using search = new CollectionSearch(folder, { profileFile: join(scratch.path, 'profiles') });
  const pages = await readPages(folder);
  const names = new Map(pages.map(({ url, name }) => [url, name]));
  const random = new Random('ranking');
  const ask = (query: string, profile: string): ReturnType<typeof search.search> =>
    search.search({ query, profile, pages: true, limit: DEPTH });
  /** Pages with the same title are equally right. */
  const reciprocalRank = async (query: string, { name }: Page, profile: string): Promise<number> =>
    1 / ((await ask(query, profile)).results.find(({ url }) => names.get(url) === name)?.rank ?? Infinity);
  const mean = async <T>(cases: T[], score: (one: T) => Promise<number>): Promise<number> => {
    let sum = 0;
    for (const one of cases) sum += await score(one);
    return sum / cases.length;
  };

  const shuffled = random.shuffled(pages);
  const sought = shuffled.slice(CLICKS, CLICKS + TITLES);
  search.profiles.set('used', { profession: PROFESSION });
  for (const { name } of shuffled.slice(0, CLICKS)) await search.click((await ask(name, 'used')).id, 1);
  const halfKnown = sought.flatMap((page) => {
    const words = random.shuffled(wordsOf(page.name));
    return words.length >= 3 ? { page, query: words.slice(1).join(' ') } : [];
  });

  // A word of many titles is ambiguous. The user means the page that stands fifth among those.
  const ambiguous: { page: Page; query: string; interests: string[] }[] = [];
  const shared = [...countsOf(pages.flatMap(({ name }) => [...new Set(wordsOf(name))]))].filter(
    ([word, titles]) => titles >= 5 && /^\D{3,}$/.test(word),
  );
  for (const [query] of random.shuffled(shared).slice(0, AMBIGUOUS_WORDS)) {
    const url = (await ask(query, 'empty')).results[4]?.url ?? '';
    const page = { url, name: names.get(url) ?? '' };
    const interests = wordsOf(page.name).filter((word) => termsOf(word)[0] !== termsOf(query)[0]);
    if (interests.length > 0) ambiguous.push({ page, query, interests });
  }

  return [
    await mean(sought, (page) => reciprocalRank(page.name, page, 'empty')),
    await mean(sought, (page) => reciprocalRank(page.name, page, 'used')),
    await mean(halfKnown, ({ query, page }) => reciprocalRank(query, page, 'empty')),
    await mean(halfKnown, ({ query, page }) => reciprocalRank(query, page, 'used')),
    await mean(ambiguous, ({ query, page }) => reciprocalRank(query, page, 'empty')),
    await mean(ambiguous, ({ query, page, interests }) => {
      search.profiles.set('interested', { interests });
      return reciprocalRank(query, page, 'interested');
    }),
    await mean(ambiguous, async ({ query, page }) => {
      await search.click((await ask(query, `clicked ${query}`)).id, 5);
      return reciprocalRank(query, page, `clicked ${query}`);
    }),
  ];
}

const folders = process.argv.slice(2);
if (folders.length === 0) throw new Error('Usage: search-ranking.ts COLLECTION...');
console.log(
  '| Manual | Title | Title, used profile | Part of it | Part, used profile | Ambiguous | With interests | After a click |',
);
console.log(`|${' --- |'.repeat(8)}`);
for (const folder of folders) {
  const figures = await measure(folder);
  console.log(`| ${basename(folder)} | ${figures.map((figure) => figure.toFixed(3)).join(' | ')} |`);
  const [empty = 0, used = 0] = figures;
  if (empty < LEAST_MRR || used < empty - MOST_LOSS) process.exitCode = 1;
}
