import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { CollectionSearch } from '../../../shared/discovery/search/search.ts';
import { crawl } from '../../support/crawls.ts';
import { tempFolder } from '../../support/folders.ts';
import { servePages } from '../../support/servers.ts';
import { html, searchForm } from '../webs.ts';

const TEXTS = {
  '/car': 'Jaguar saloon: engine, gearbox and leather. A dealer sells each car.',
  '/parts': 'Jaguar spares: engine and gearbox parts from a dealer, for an old car.',
  '/cat': 'Jaguar, the cat of the rainforest: its prey, its habitat and other wildlife.',
  '/tracks': 'Jaguar tracks: counting wildlife and prey in a shrinking rainforest habitat.',
  '/tosho': '東京都の図書館で古書を探す方法を説明します。',
  '/kyoto': '京都の寺と庭を歩きます。ｶﾒﾗと本を持っていきましょう。',
  '/plain': 'Nothing here names its own subject.',
};
const folder = mkdtempSync(join(tmpdir(), 'sitefold-test-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

let crawled;
async function open(options = { profileFile: join(tempFolder(), 'profiles') }) {
  crawled ??= servePages({
    '/': html(
      'Contents',
      Object.keys(TEXTS).map((path) => [path, path === '/plain' ? 'Zeppelins' : 'More']),
    ),
    ...Object.fromEntries(
      Object.entries(TEXTS).map(([path, text]) => [path, html(text, [], searchForm(`${path}/find`))]),
    ),
  }).then(({ origin }) => crawl([`${origin}/`], {}, { out: folder }));
  await crawled;
  const search = new CollectionSearch(folder, options);
  onTestFinished(() => search.close());
  return search;
}

const pathsOf = ({ results }) => results.map(({ url }) => new URL(url).pathname);
const firstTwo = (search) => pathsOf(search).slice(0, 2).sort();

test.each([true, false])('two profiles get different orders for one word, with pages %s', async (pages) => {
  const search = await open();
  search.profiles.set('work', { profession: 'car dealer' });
  search.profiles.set('home', { interests: ['wildlife'] });
  expect(firstTwo(await search.search({ query: 'jaguars', profile: 'work', pages }))).toEqual([
    '/car',
    '/parts',
  ]);
  expect(firstTwo(await search.search({ query: 'jaguars', profile: 'home', pages }))).toEqual([
    '/cat',
    '/tracks',
  ]);
});

test('a click lifts pages like the one opened and sinks those like the one passed over, for that profile alone', async () => {
  const search = await open();
  const request = { query: 'jaguar', pages: true };
  search.profiles.set('me', { interests: ['dealer'] });
  const before = await search.search({ ...request, profile: 'me' });
  const others = await search.search(request);
  await search.click(before.id, 4);
  await search.click(before.id, 3);
  search.profiles.set('me', { interests: [] });
  expect(firstTwo(await search.search({ ...request, profile: 'me' }))).toEqual(['/cat', '/tracks']);
  const { clicked, concepts } = search.profiles.pastSearch(before.id);
  expect(clicked).toEqual([4, 3]);
  expect(new Map(concepts).get('rainforest')).toBeGreaterThan(0);
  expect(new Map(concepts).get('gearbox')).toBeLessThan(0);
  expect((await search.search(request)).results).toEqual(others.results);
});

test.each([
  ['図書館', ['/tosho']],
  ['古書を探す', ['/tosho']],
  ['カメラ', ['/kyoto']],
  ['本', ['/kyoto']],
  ['zeppelin', ['/', '/plain']],
  ['"gearbox* (NEAR leather', ['/car', '/parts']],
  ['unheard', []],
])('pages are found for %s', async (query, paths) => {
  expect(pathsOf(await (await open()).search({ query, pages: true })).sort()).toEqual(paths);
});

test('bookmarks and saved results outlast the process, and go with their profile', async () => {
  const options = { profileFile: join(tempFolder(), 'profiles') };
  const first = await open(options);
  const { id, results } = await first.search({ query: 'jaguar', profile: 'me' });
  first.profiles.bookmark('me', results[1]);
  first.profiles.bookmark('me', results[1]);
  first.profiles.save(id, 'big cats');
  const { profiles } = await open(options);
  expect(profiles.bookmarks('me')).toMatchObject([{ url: results[1].url }]);
  expect(profiles.saved('me')).toMatchObject([{ label: 'big cats', query: 'jaguar', results }]);
  const later = await first.search({ query: 'gearbox', profile: 'me' });
  expect(profiles.save(later.id, 'big cats')).toBe('big cats (2)');
  expect(profiles.saved('me').map(({ query }) => query)).toEqual(['gearbox', 'jaguar']);
  profiles.remove('me');
  expect([profiles.bookmarks('me'), profiles.saved('me'), profiles.history('me')]).toEqual([[], [], []]);
});

test('an index is kept, and built again when it is damaged', async () => {
  await (await open()).search({ query: 'jaguar', pages: true });
  const copy = tempFolder();
  cpSync(folder, copy, { recursive: true });
  let builds = 0;
  const count = async () => {
    await using search = new CollectionSearch(copy, { onIndexing: () => builds++ });
    return [(await search.search({ query: 'jaguar', pages: true })).results.length, builds];
  };
  expect(await count()).toEqual([4, 0]);
  writeFileSync(join(copy, '.sitefold/search/pages.index'), 'broken');
  expect(await count()).toEqual([4, 1]);
});

test('bad requests and profiles of a newer version are refused', async () => {
  const search = await open();
  await expect(search.search({ query: '?!', pages: true })).rejects.toThrow(/at least one word/);
  await expect(search.click((await search.search({ query: 'jaguar' })).id, 9)).rejects.toThrow(/no result 9/);
  await expect(search.click(Number('x'), 1)).rejects.toThrow('A search is named by a whole number.');
  const profileFile = join(tempFolder(), 'profiles');
  using database = new DatabaseSync(profileFile);
  database.exec('PRAGMA user_version = 99');
  expect(() => new CollectionSearch(folder, { profileFile })).toThrow(/newer version/);
});
