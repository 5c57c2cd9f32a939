import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { beforeAll, describe, expect, test } from 'vitest';
import { uploadCollection } from '../../../../cli/stack/upload.ts';
import {
  A,
  click,
  column,
  from,
  fromCollection,
  fromCsv,
  fromSql,
  runQuery,
  S,
  secret,
  template,
  visit,
  wget,
} from '../../../../query.ts';
import { runQuerySlice } from '../../../../shared/hosts/aws/query-slice.ts';
import { readRows } from '../../../../shared/query/io/row-parts.ts';
import { extensionsOf } from '../../../../shared/query/plan/extensions.ts';
import { S3Objects } from '../../../../shared/storage/aws/s3-objects.ts';
import { page, respond } from '../../../support/crawls.ts';
import { tempFolder } from '../../../support/folders.ts';
import { servePages } from '../../../support/servers.ts';
import { shout } from './extensions.ts';
import { allLogs, aws, bucket, collect, drop, keysUnder, RELEASED, stack, textAt } from './running-stack.ts';

const network = { delay: 0 };

function serveShop() {
  const pages = {
    '/list':
      '<a class="item" href="/1">1</a><a class="item" href="/2">2</a><a class="next" href="/list2">more</a>',
    '/list2': '<a class="item" href="/3">3</a>',
  };
  for (const n of [1, 2, 3]) {
    pages[`/${n}`] =
      `<h1>Item ${n}</h1><button onclick="price.textContent = ${n * 10}">Show</button><p id="price"></p>`;
  }
  return servePages(pages);
}

async function rowsOnStack(query, more = {}) {
  const submitted = await aws.during(stack.submitQuery({ plan: query.plan, network, ...more }));
  return { ...submitted, rows: await Array.fromAsync(submitted.rows) };
}

/** Drops a plan and gives the error object, whether it came at once or from the run. */
async function errorOf(name, query) {
  await drop(`queries/${name}.json`, { plan: query.plan, network });
  return aws.until(() => textAt(`errors/queries/${name}.json.error.txt`));
}

describe('a query', () => {
  test("gives the local rows, with the browser and the user's own function, and they are a table in Athena", async () => {
    const { origin } = await serveShop();
    const query = from([{ shop: origin }])
      .fetch(wget('{shop}/list'))
      .wgetExplore(S('a.next').href, { depthKey: 'page' })
      .join(S('a.item'), [visit(A.href), click('button')], { ordinalKey: 'rank' })
      .select({ 'Item Name': shout(S('h1').text), price: S('#price').text });

    const { id, table, rows } = await rowsOnStack(query);
    expect(rows.map((row) => [row['Item Name'], row.price])).toEqual(
      [1, 2, 3].map((n) => [`ITEM ${n}!`, `${n}0`]),
    );
    expect(rows).toEqual(
      await Array.fromAsync(runQuery(query, { ...network, network: 'loopback', cacheDir: tempFolder() })),
    );
    const inAthena = await stack.sql(undefined, `SELECT item_name, page FROM ${table} ORDER BY 1`);
    expect(await Array.fromAsync(inAthena.rows)).toEqual(
      rows.map((row) => ({ item_name: row['Item Name'], page: row.page })),
    );
    await aws.until(() => true);
    expect([...(await keysUnder(`query-work/${id}`)), ...(await keysUnder('secrets/queries/'))]).toEqual([]);
  });

  test('that is dropped twice over, and killed, still ends with each row once', async () => {
    const { origin } = await serveShop();
    const query = from([1, 2, 3])
      .fetch(wget(`${origin}/{_}`))
      .select({ title: S('h1').text });
    let [copies, kills] = [0, 0];
    aws.messageFault = (body) => (body.Records && copies++ === 0 ? 'double' : undefined);
    aws.services.callFault = ({ operation, url }) =>
      operation === 'PutObject' && url.pathname.includes('/rows/') && kills++ === 0 ? 'killAfter' : undefined;

    const { id } = await drop('queries/killed.json', { plan: query.plan, network });
    const { table } = JSON.parse(await aws.until(() => textAt(`results/${id}/result.json`)));
    const { rows } = await stack.sql(undefined, `SELECT title FROM ${table} ORDER BY 1`);
    expect(await Array.fromAsync(rows)).toEqual([1, 2, 3].map((n) => ({ title: `Item ${n}` })));
    expect([copies, kills]).toEqual([2, 2]);
  });

  test('reads a crawl through Athena, and uses a secret without keeping it', async () => {
    const token = 'sesame-token';
    const { origin } = await servePages({
      '/': page('home'),
      [`/?key=${token}`]: respond(200, {}, '<h1>Open</h1>'),
    });
    const crawl = await drop('seeds/source.json', { seeds: [origin], delay: 0, render: 'never' });
    await collect(crawl.id);
    const query = fromSql(crawl.id, 'SELECT url, depth FROM documents')
      .fetch(wget(template`${column('url')}?key=${secret('KEY')}`))
      .select({ title: S('h1').text });

    const { rows } = await rowsOnStack(query, { namedSecrets: { KEY: token } });
    expect(rows).toEqual([{ url: `${origin}/`, depth: 0, title: 'Open' }]);
    expect(allLogs()).not.toContain(token);
    const stored = await rowsOnStack(
      fromCollection(crawl.id).select({ title: S('title').text, at: S.fetchedAt }),
    );
    expect(stored.rows).toMatchObject([
      { url: `${origin}/`, title: 'Page home', at: expect.stringMatching(/^20/) },
    ]);
  });

  test('carries a login into the browser, and is held to its last good run', async () => {
    let heading = 'h1';
    const { origin } = await servePages({
      '/login': respond(200, { 'set-cookie': 'session=sesame' }, '<a href="/mine">mine</a>'),
      '/mine': (request, response) =>
        respond(200, {}, `<${heading}>${request.headers.cookie}`)(request, response),
    });
    const query = from()
      .fetch(wget(`${origin}/login`, { form: { password: 'open' } }))
      .visitJoin(S('a'))
      .select({ sent: S('h1').text });

    expect(await rowsOnStack(query)).toMatchObject({
      rows: [{ sent: 'session=sesame' }],
      report: { filled: { sent: 1 } },
    });
    heading = 'h2';
    await expect(rowsOnStack(query)).rejects.toThrow('the column sent is empty');
  });

  describe('on Athena', () => {
    const { athena } = aws.services;
    // Five pages of the stand-in's results.
    const NUMBERS = 'SELECT * FROM range(30) AS t (n)';
    const numbers = Array.from({ length: 30 }, (_, n) => ({ n }));
    let crawl;

    beforeAll(async () => {
      ({ crawl } = await uploadCollection(stack.platform, RELEASED, () => {}));
    });

    test.each([
      ['while the SQL runs', 'whileRunning', 1],
      ['between two pages of its result', 'onPage', 0],
    ])('ends when it is stopped %s', async (_when, hook, cancellations) => {
      aws.messageFault = ({ query }) => {
        if (query) athena[hook] = () => stack.stop(query);
        return undefined;
      };
      expect(await errorOf(hook, fromSql(crawl, NUMBERS))).toBe('The query was stopped.\n');
      expect(athena.cancellations).toBe(cancellations);
    });

    test('is not run again after it has reached the scan limit', async () => {
      athena.isOverScanLimit = true;
      expect(await errorOf('limit', fromSql(crawl, NUMBERS))).toMatch(
        /^Athena cancelled the query: Bytes scanned/,
      );
      expect(athena.starts).toBe(1);
    });

    test('pauses between two pages when its slice ends, and the next slice reads on with no second scan', async () => {
      aws.messageFault = ({ epoch }) => (epoch === 0 ? 'lose' : undefined);
      const { id } = await drop('queries/paged.json', fromSql(crawl, NUMBERS).plan);
      const slice = new AbortController();
      let pages = 0;
      athena.onPage = async () => ++pages === 2 && slice.abort();
      const services = { extensions: extensionsOf({}), signal: slice.signal };
      await runQuerySlice(stack.platform, services, { kind: 'query', query: id, epoch: 0 });
      expect(pages).toBe(2);

      await aws.until(() => textAt(`results/${id}/result.json`));
      expect(await Array.fromAsync(readRows(stack.platform.objects(`results/${id}/`)))).toEqual(numbers);
      expect([athena.starts, pages]).toEqual([1, 5]);
    });
  });

  test('reads the buckets that it was granted, and no others, nor a local file', async () => {
    const { s3 } = stack.platform.clients;
    await s3.send(new CreateBucketCommand({ Bucket: 'inputs' }));
    for (const key of ['open/a.csv', 'opened.csv'])
      await new S3Objects(s3, 'inputs', '').put(key, Buffer.from('name\nAda\n'));
    await bucket.put('results/a.csv', Buffer.from('name\nAda\n'));

    expect((await rowsOnStack(fromCsv('s3://inputs/open/a.csv'))).rows).toEqual([{ name: 'Ada' }]);
    expect(await errorOf('beside', fromCsv('s3://inputs/opened.csv'))).toMatch(/may not read/);
    expect(await errorOf('own', fromCsv(`s3://${stack.platform.resources.bucket}/results/a.csv`))).toMatch(
      /may not read/,
    );
    expect(await errorOf('local', from().fetch(wget(import.meta.url)))).toMatch(/reads no local files/);
  });

  test.each([
    ['text', '{"namedSecrets": {"KEY": hunter2}}', /^text.json: not JSON/],
    ['wide', { plan: from().plan, network: { network: 'any' } }, /allows only "loopback"/],
    ['other', { seeds: [] }, /plan/],
  ])('whose file (%s) is unusable gets an error object', async (name, body, message) => {
    const { error } = await drop(`queries/${name}.json`, body);
    expect(error).toMatch(message);
    expect(error).not.toContain('hunter2');
  });

  test('can be stopped', async () => {
    aws.messageFault = ({ kind }) => (kind === 'query' ? 'delay' : undefined);
    const { id } = await drop('queries/stopped.json', from().plan);
    await stack.stop(id);
    aws.messageFault = undefined;
    expect(await aws.until(() => textAt('errors/queries/stopped.json.error.txt'))).toBe(
      'The query was stopped.\n',
    );
  });
});
