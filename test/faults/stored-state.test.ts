import { cpSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { discoverFixtureSites, FIXTURES, queryFixtureSite } from '../../harness/fixture-site.ts';
import { verifyCollection } from '../../shared/collection/checks/verify.ts';
import { ProfileStore } from '../../shared/discovery/search/profile-store.ts';
import { stopLocally } from '../../shared/hosts/local/local-stop.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { query } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';

const TITLES = ['The bowline', 'The clove hitch', 'The reef knot'];

describe.each(readdirSync(FIXTURES).filter((name) => /^state-\d/.test(name)))('%s', (name) => {
  function copyOf(part) {
    const folder = tempFolder();
    cpSync(join(FIXTURES, name), folder, { recursive: true });
    return join(folder, part);
  }

  async function storedQuery(cacheDir, options = {}) {
    const plan = JSON.parse(readFileSync(join(cacheDir, 'plan.json'), 'utf8'));
    const [titles, notices] = [[], []];
    const { requests } = await queryFixtureSite(
      plan,
      { cacheDir, onNotice: (notice) => notices.push(notice), ...options },
      ({ title }) => titles.push(title),
    );
    return {
      titles,
      notices,
      pages: requests.map((url) => new URL(url).pathname).filter((path) => path !== '/robots.txt'),
    };
  }

  test('the half-finished discovery resumes where it was, finds both forms, and can be reopened', async () => {
    const out = copyOf('discovery');
    renameSync(join(out, 'state'), join(out, '.sitefold'));
    const settings = { discovery: { topic: 'knot rope', harvest: true } };
    if (name === 'state-1')
      await expect(discoverFixtureSites({ out, settings })).rejects.toThrow('cannot be harvested');
    const { requests, manifest } = await discoverFixtureSites({ out });

    expect(requests).toContain('/search.html');
    expect(requests).not.toContain('/');
    expect(await query(out, "SELECT action FROM forms WHERE kind = 'search' ORDER BY 1")).toEqual([
      { action: 'http://knots.localhost/results' },
      { action: 'http://ropes.localhost/ropes' },
    ]);

    // The texts of the packs that were just written are swept by now, and those of the stored ones are not.
    const texts =
      'SELECT * FROM normalized JOIN tokenized USING (doc_id) JOIN cooked USING (doc_id) ORDER BY doc_id';
    const before = await query(out, texts);
    const { manifest: reopened } = await discoverFixtureSites({ out, settings: { exclude: ['nothing'] } });
    expect(reopened.endedAt).not.toBe(manifest.endedAt);
    expect(await query(out, texts)).toEqual(before);
  });

  test('the crawl that was left in the middle of a stage of publishing finishes', async () => {
    const out = copyOf('half-published');
    renameSync(join(out, 'state'), join(out, '.sitefold'));
    await stopLocally(out);

    expect(await Array.fromAsync(verifyCollection(out, new FileObjects(out)))).toEqual([]);
    expect(await query(out, 'SELECT count(*) AS pages, sum(out_degree) AS links FROM documents')).toEqual([
      { pages: 6, links: 13 },
    ]);
  });

  test('the stored plan resumes from its checkpoint, and gives every row once', async () => {
    const { titles, notices, pages } = await storedQuery(copyOf('query'), { resume: true });

    expect([titles, notices]).toEqual([TITLES, ['resuming after 1 rows']]);
    expect(pages).toContain('/reef.html');
    expect(pages).not.toContain('/bowline.html');
  });

  test('the page cache serves a new run', async () => {
    const { titles, notices, pages } = await storedQuery(copyOf('query'), {
      restart: true,
      cacheDays: 36_500,
    });

    expect([titles, notices]).toEqual([TITLES, []]);
    expect(pages).not.toContain('/');
    expect(pages).not.toContain('/bowline.html');
  });

  test('the search profile keeps what it was told and what it learned', () => {
    const store = new ProfileStore(copyOf('profiles.sqlite'));
    const reef = { url: 'http://fixture.localhost/reef.html' };

    expect(store.list()).toEqual([{ name: 'sailor', profession: 'rigger', interests: ['rope'] }]);
    expect(store.bookmarks('sailor')).toMatchObject([reef]);
    expect(store.saved('sailor')).toMatchObject([
      { label: 'sails', query: 'reef', clicked: [1], results: [reef, { rank: 2 }] },
    ]);
    store.close();
  });
});
