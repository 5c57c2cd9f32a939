import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { downloadCollection } from '../../../../cli/stack/download.ts';
import { STACK_NAME } from '../../../../harness/aws/template.ts';
import { SAVED_QUERIES } from '../../../../infra/saved-queries.ts';
import { crawlStatus } from '../../../../shared/crawl/protocol/status.ts';
import { sitefold } from '../../../support/cli.ts';
import { crawl, page, query, readLists, respond } from '../../../support/crawls.ts';
import { tempFolder } from '../../../support/folders.ts';
import { servePages } from '../../../support/servers.ts';
import { allLogs, aws, bucket, cli, collect, drop, keysUnder, stack } from './running-stack.ts';
import { rowsOf, smallWeb } from './small-web.ts';

const QUICK = { delay: 0, render: 'never' };

async function countingRenders(run) {
  const before = aws.functions.render.invocations;
  return { ...(await run()), renders: aws.functions.render.invocations - before };
}

describe('a crawl', () => {
  test('gives the local collection, renders misses and audits alone, and leaves its templates to the next', async () => {
    const { seeds } = await smallWeb(8);
    const settings = { delay: 0, render: 'miss', auditPercent: 30, lanes: 3 };
    const run = async () => {
      const { id } = await drop('seeds/web.json', { seeds, ...settings });
      return { id, ...(await collect(id)) };
    };

    const first = await countingRenders(run);
    const local = await crawl(seeds, settings);
    const rows = await rowsOf(first.out);
    expect(rows.documents).toHaveLength(16);
    expect(rows.tokenized.flatMap(({ tokens }) => tokens)).toContain('天気');
    expect(rows).toEqual(await rowsOf(local.out));
    expect(readLists(first.out)).toEqual(readLists(local.out));
    const { templates, audits, layouts } = first.manifest.counts;
    expect(layouts.cached).toBeGreaterThan(0);
    expect(first.renders).toBe(templates + audits);

    const second = await countingRenders(run);
    expect(second.id).not.toBe(first.id);
    expect(await query(second.out, 'SELECT DISTINCT inherited FROM templates')).toEqual([
      { inherited: true },
    ]);
    expect(second.renders).toBe(second.manifest.counts.audits);
    expect(second.renders).toBeLessThan(16);

    // Athena: one crawl's tables are the folder's, over several pages of results.
    const sql =
      'SELECT l.*, d.bytes, d.duplicate_of, d.scripted FROM anchorlist_in l JOIN documents d ON doc_id = target_id ORDER BY 1, 2, 3';
    const answer = await Array.fromAsync((await stack.sql(first.id, sql)).rows);
    expect(answer.length).toBeGreaterThan(14);
    expect(answer).toEqual(await query(first.out, sql));
    const own = await stack.sql(first.id, 'SELECT * FROM anchors ORDER BY 1, 2');
    const anchors = await query(first.out, 'FROM anchors ORDER BY 1, 2');
    expect(anchors.length).toBeGreaterThan(14);
    expect(await Array.fromAsync(own.rows)).toEqual(anchors);
    for (const saved of SAVED_QUERIES) {
      const { rows } = await stack.sql(undefined, saved.sql.replace('?', `'${seeds[0]}'`));
      expect(
        (await Array.fromAsync(rows)).map(({ crawl }) => crawl),
        saved.name,
      ).toContain(first.id);
    }
  });

  test('is refused when it asks for an extractor that the stack was not deployed with', async () => {
    const extractors = [{ table: 'prices', columns: { amount: 'double' } }];
    const { error } = await drop('seeds/prices.json', { seeds: ['http://127.0.0.1:1/'], extractors });
    expect(error).toContain('The stack has no extractor for the table prices');
  });

  test('is reopened with a larger budget and a new secret, keeps neither secret, and is then refreshed', async () => {
    let secret = 'swordfish-1';
    const texts = {
      '/': page('home', ['/kept', '/edited']),
      '/kept': page('kept'),
      '/edited': page('edited'),
    };
    const guarded = (request, response) =>
      respond(request.headers['x-token'] === secret ? 200 : 403, {}, texts[request.url])(request, response);
    const server = await servePages({ '/': guarded, '/kept': guarded, '/edited': guarded });
    const job = (more) => ({
      seeds: [server.origin],
      ...QUICK,
      credentials: { [server.origin]: { headers: { 'X-Token': secret } } },
      ...more,
    });
    const { id } = await drop('seeds/private.json', job({ maxPages: 1 }));
    expect((await collect(id)).manifest.counts.documents).toBe(1);

    const { error } = await drop(`seeds/reopen/${id}/wider.json`, job({ scope: 'any' }));
    expect(error).toMatch(/scope was .* leave out --reopen/);
    secret = 'swordfish-2';
    expect(await drop(`seeds/reopen/${id}/larger.json`, job())).toMatchObject({ id });
    expect((await collect(id)).manifest.counts.documents).toBe(3);
    expect(server.requests.filter((path) => path === '/')).toHaveLength(1);
    expect(await Array.fromAsync((await stack.sql(id, 'SELECT count(*) AS n FROM documents')).rows)).toEqual([
      { n: 3 },
    ]);

    const holders = [];
    for (const found of (await keysUnder('')).filter(
      (found) => found.includes(id) || found.includes('private'),
    )) {
      const bytes = Buffer.from(await bucket.get(found));
      const text = bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
      if (text.includes('swordfish')) holders.push(found.split('/').at(-1));
    }
    expect(holders).toEqual(['private.json', 'larger.json', 'wider.json']);
    expect(allLogs()).not.toContain('swordfish');

    texts['/edited'] = page('rewritten');
    const { out } = await collect((await drop('seeds/later.json', job({ since: id }))).id);
    expect(await query(out, 'SELECT change FROM changes ORDER BY url')).toEqual(
      ['unchanged', 'changed', 'unchanged'].map((change) => ({ change })),
    );
  });

  test('discovers and harvests search forms when its job has a topic', async () => {
    const about = '<p>Rare books, old books and first editions: a catalogue of books.</p>';
    const form =
      '<form action="/find" role="search"><input type="search" name="q" placeholder="Search books"><button>Search</button></form>';
    const found = await servePages({
      '/': page('books', ['/search']) + about,
      '/search': page('catalogue') + about + form,
      '/find?q=books': page('results'),
    });
    const other = `http://books.localhost:${found.port}/`;
    const { origin } = await servePages({ '/': `${page('hub')}${about}<a href="${other}">Books</a>` });
    const { out, status } = await collect(
      (
        await drop('seeds/topic.json', {
          seeds: [origin],
          ...QUICK,
          discovery: { topic: 'books', harvest: true },
        })
      ).id,
    );
    expect(status.lanes).toBe(3);
    expect(await query(out, 'SELECT kind, action FROM forms')).toEqual([
      { kind: 'search', action: `${other}find` },
    ]);
    expect(await query(out, `SELECT detail FROM fetches WHERE url = '${other}find?q=books'`)).toEqual([
      { detail: 'harvested for: books' },
    ]);
  });

  test('can be queried after a snapshot while it goes on, and publishes what it has when it is stopped', async () => {
    const { seeds } = await smallWeb(12);
    let hasPublished = false;
    let [isHeld, isAsked] = [false, false];
    aws.messageFault = ({ kind }) => {
      hasPublished ||= kind === 'publish';
      if (kind === 'crawl' && hasPublished) return 'lose';
      // The first round is not followed by another until the command has asked.
      isHeld ||= kind === 'tick';
      return kind === 'tick' && !isAsked ? 'delay' : undefined;
    };
    const { id } = await drop('seeds/stopped.json', { seeds, ...QUICK, lanes: 16 });
    await aws.until(() => isHeld);
    const asked = await sitefold(['snapshot', id, '--stack', STACK_NAME]);
    expect(asked).toMatchObject({ code: 0, stdout: expect.stringContaining(`Asked ${id} to publish`) });
    isAsked = true;
    await aws.until(() => hasPublished);
    expect((await crawlStatus(stack.platform, id)).state).toBe('crawling');
    const early = await Array.fromAsync((await stack.sql(id, 'SELECT url FROM documents')).rows);
    expect(early.length).toBeGreaterThan(0);

    await stack.stop(id);
    aws.messageFault = undefined;
    const { documents } = (await collect(id)).manifest.counts;
    expect(documents).toBeGreaterThanOrEqual(early.length);
    expect(documents).toBeLessThan(24);
  });

  test('is started, reopened to retry a failure, watched, queried and pulled from the command line', async () => {
    const pages = { '/': page('home', ['/a']), '/a': respond(500) };
    const { origin } = await servePages(pages);
    const { id } = await drop('seeds/flaky.json', { seeds: [origin], ...QUICK });
    expect((await collect(id)).manifest.completeness.complete).toBe(false);
    pages['/a'] = page('a');
    const crawled = await cli('crawl', origin, '--delay', '0', '--render', 'never', '--reopen', id);
    expect(crawled.code, crawled.stderr).toBe(0);
    expect(crawled.stdout).toMatch(/^Pages +2 /m);
    const status = JSON.parse((await cli('status', '--format', 'json')).stdout);
    expect(status.state).toBe('published');
    expect(status.cost.total).toBeGreaterThan(0);
    expect(crawled.stdout).toContain(status.crawl);
    const { stdout } = await cli(
      'sql',
      status.crawl,
      'SELECT title FROM documents ORDER BY url',
      '--format',
      'jsonl',
    );
    expect(stdout).toBe('{"title":"Page home"}\n{"title":"Page a"}\n');

    const out = join(tempFolder(), 'pulled');
    expect((await cli('pull', status.crawl, '--out', out)).code).toBe(0);
    const pull = (folder) => downloadCollection(stack.platform, status.crawl, folder, () => {});
    const report = readFileSync(join(out, 'report.html'));
    writeFileSync(join(out, 'report.html'), 'damaged');
    await pull(out);
    expect(readFileSync(join(out, 'report.html'))).toEqual(report);
    await expect(pull(join(out, 'raw'))).rejects.toThrow(/holds other files/);
    await bucket.put(`collections/${status.crawl}/report.html`, Buffer.from('damaged'));
    await expect(pull(tempFolder())).rejects.toThrow(/report.html in the bucket is not/);
  });

  test("that the stack refuses is the user's error", async () => {
    const job = { seeds: ['http://127.0.0.1:9/'], settings: { network: 'any' }, secrets: {} };
    await expect(aws.during(stack.submit(job))).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining('allows only'),
    });
    await expect(stack.sql(undefined, 'SELECT nothing')).rejects.toMatchObject({ name: 'InputError' });
  });
});
