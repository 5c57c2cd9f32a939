/**
 * The CPU time of indexing and searching 10,000 pages, each pieced together from a folder of UTF-8 pages.
 *
 *   node scripts/discovery/search-speed.ts PAGES INTERESTS QUERY...
 */
import { globSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lessonOf, type Preferences, preferencesOf } from '../../shared/discovery/search/preferences.ts';
import { rank } from '../../shared/discovery/search/ranking.ts';
import { type Entry, TextIndex } from '../../shared/discovery/search/text-index.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { Random } from './random.ts';

const PAGES = 10_000;
const SOURCE_PAGES = 300;
const PIECE_LENGTH = 1000;

const [source, interests = '', ...queries] = process.argv.slice(2);
if (!source || queries.length === 0) throw new Error('Usage: search-speed.ts PAGES INTERESTS QUERY...');
const random = new Random('search');
const files = random.shuffled(globSync(join(source, '**/*.html')).sort()).slice(0, SOURCE_PAGES);
const texts = files.map((file) => textOf(parseHtml(readFileSync(file, 'utf8'))));

async function* entries(): AsyncGenerator<Entry> {
  for (let number = 0; number < PAGES; number++) {
    const text = random
      .several(texts, 4)
      .map((whole) => whole.slice(0, PIECE_LENGTH))
      .join('\n');
    const title = text.slice(0, 40);
    yield {
      item: { id: `${number}`, url: `http://pages.test/${number}`, title },
      title,
      text,
      anchors: '',
      excerpt: text,
    };
  }
}

async function timed<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  console.log(`${name}: ${((user + system) / 1000).toFixed(0)} ms`);
  return result;
}

const folder = mkdtempSync(join(tmpdir(), 'sitefold-search-'));
const index = await timed('Indexing', () => TextIndex.build(join(folder, 'index'), '', entries()));
const { stated, opened } = preferencesOf({ name: '', profession: '', interests: [interests] }, [], '');
for (const query of queries) {
  const best = (preferences?: Preferences): string[] =>
    Array.from(rank(index, { query, preferences }).entries.take(20), ({ excerpt }) => excerpt);
  const excerpts = await timed(query, () => best());
  const learned = new Map(lessonOf(index, query, excerpts.slice(2, 3), excerpts.slice(0, 2)));
  await timed(`${query}, with ${stated.size + learned.size} words in the profile`, () =>
    best({ stated, learned, opened }),
  );
}
index.close();
rmSync(folder, { recursive: true });
