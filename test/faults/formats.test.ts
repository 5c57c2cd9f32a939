import { cpSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { soundRows } from '../../harness/commands.ts';
import { crawlFixtureSite, FIXTURES } from '../../harness/fixture-site.ts';
import { TEMPLATE_VERSION } from '../../shared/templates/template.ts';
import { query, readLists } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';

const DOCUMENTS = 'SELECT title, text FROM documents JOIN cooked USING (doc_id) ORDER BY doc_id';

describe.each(readdirSync(FIXTURES).filter((name) => /^format-\d/.test(name)))('%s', (name) => {
  const collection = join(FIXTURES, name, 'collection');

  test('the stored collection is sound, and answers queries', async () => {
    const [documents, fetches, ...lists] = await soundRows(collection);

    expect(documents).toHaveLength(6);
    expect(documents[1]).toMatchObject({ title: 'The bowline', text: expect.stringContaining('soft rope') });
    expect(fetches).toContainEqual({
      url: 'http://fixture.localhost/gone.html',
      outcome: 'http_error',
      status: 404,
    });
    expect(lists.map((list) => list.length)).toEqual([1, 6, 13, 13, 19, 19]);
  });

  test("a later crawl takes the stored collection's template, unless its version has passed", async () => {
    const archives = readdirSync(join(collection, 'raw')).map((file) =>
      readFileSync(join(collection, 'raw', file)),
    );
    const isCurrent = gunzipSync(Buffer.concat(archives)).includes(
      `{"template":{"version":${TEMPLATE_VERSION},`,
    );
    const out = tempFolder();
    await crawlFixtureSite({ out, since: collection, settings: { templateDays: 36_500 } });

    expect(await query(out, 'SELECT inherited FROM templates')).toEqual([{ inherited: isCurrent }]);
    expect(await query(out, DOCUMENTS)).toEqual(await query(collection, DOCUMENTS));
  });

  test('the half-finished crawl resumes where it was, and ends as the stored collection', async () => {
    const out = tempFolder();
    cpSync(join(FIXTURES, name, 'crawl'), out, { recursive: true });
    renameSync(join(out, 'state'), join(out, '.sitefold'));
    const { requests } = await crawlFixtureSite({ out });

    expect(requests).toContain('/eight.html');
    expect(requests).not.toContain('/');
    expect(requests).not.toContain('/bowline.html');
    expect(readLists(out)).toEqual(readLists(collection));
    expect(await query(out, DOCUMENTS)).toEqual(await query(collection, DOCUMENTS));
  });
});
