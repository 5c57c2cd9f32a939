import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { summarize } from '../../../../cli/summary.ts';
import { crawl, page, pageRequests } from '../../../support/crawls.ts';
import { tempFolder } from '../../../support/folders.ts';
import { servePages } from '../../../support/servers.ts';
import { aws, collect, drop, keysUnder, stack } from './running-stack.ts';
import { rowsOf, smallWeb } from './small-web.ts';

const isCommit = ({ operation, input }) =>
  operation === 'PutItem' && input.Item.value.S.includes('"done":true');

describe('under faults', () => {
  test('a crawl ends with the undisturbed collection, and no abandoned file', async () => {
    const { seeds } = await smallWeb(12);
    const settings = { delay: 0, render: 'miss', auditPercent: 0, lanes: 16 };
    const stale = Promise.withResolvers();
    const commitFaults = {
      crawl: ['killBefore', 'killAfter', stale.promise, 'loseReply'],
      publish: ['killBefore', 'killAfter'],
    };
    const seen = new Set();
    let [messages, calls, lastFault] = [0, 0, undefined];
    aws.messageFault = ({ kind }) => {
      // The stale worker comes back when its round is long over.
      if (kind === 'publish') stale.resolve();
      const fault =
        kind && [undefined, 'double', undefined, 'lose', undefined, 'delay', undefined][messages++ % 7];
      seen.add(fault);
      return fault;
    };
    aws.services.callFault = (call, caller) => {
      if (isCommit(call)) return commitFaults[caller]?.shift();
      const throttled = call.service === 'lambda' ? lastFault !== 'lambda' : calls++ % 29 === 0;
      if (call.service === 'lambda') lastFault = throttled ? 'lambda' : undefined;
      if (throttled) seen.add(`throttled ${call.service}`);
      return throttled ? 'throttle' : undefined;
    };

    const { id } = await drop('seeds/faults.json', { seeds, ...settings });
    const { out, manifest } = await collect(id);

    expect(commitFaults).toEqual({ crawl: [], publish: [] });
    expect([...seen]).toEqual(
      expect.arrayContaining([
        'double',
        'lose',
        'delay',
        'throttled lambda',
        'throttled s3',
        'throttled dynamodb',
      ]),
    );
    expect(manifest.counts.documents).toBe(24);
    expect(await rowsOf(out)).toEqual(await rowsOf((await crawl(seeds, settings)).out));
    const published = ['manifest.json', ...manifest.files.map(({ path }) => path)];
    expect(await keysUnder(`collections/${id}/`)).toEqual(
      published.map((path) => `collections/${id}/${path}`).sort(),
    );
  });

  test('a crawl that gets nowhere is reported as stalled, and Athena sees none of it until it is published', async () => {
    const { origin } = await servePages({ '/': page('home') });
    const crawlsInAthena = async () =>
      Array.fromAsync((await stack.sql(undefined, 'SELECT DISTINCT crawl FROM documents')).rows);
    let manifestIsNext = false;
    // The tables' files are written by then.
    aws.services.callFault = ({ operation, url }, caller) => {
      manifestIsNext ||=
        caller === 'publish' && operation === 'PutObject' && url.pathname.endsWith('/manifest.json');
      return manifestIsNext && caller === 'publish' ? 'killBefore' : undefined;
    };
    aws.messageFault = ({ kind }) => (manifestIsNext && kind === 'publish' ? 'lose' : undefined);
    const { id } = await drop('seeds/stalled.json', { seeds: [origin], delay: 0, render: 'never' });

    await aws.until(() => aws.functions.tick.log.includes('"StalledCrawls":1'));
    expect(aws.functions.tick.log).toMatch(new RegExp(`A crawl is stalled.*${id}`));
    expect(await keysUnder(`collections/${id}/tables/documents/`)).not.toEqual([]);
    expect(await crawlsInAthena()).not.toContainEqual({ crawl: id });

    aws.services.callFault = undefined;
    aws.messageFault = undefined;
    await collect(id);
    expect(await crawlsInAthena()).toContainEqual({ crawl: id });
  });

  test('a page waits while `render` is throttled, and a browser that cannot start is reported', async () => {
    const { render, crawl: crawler } = aws.functions;
    const { Variables } = render.spec.properties.Environment;
    await render.close();
    Variables.SITEFOLD_CHROME = join(tempFolder(), 'no-chrome');
    onTestFinished(() => {
      delete Variables.SITEFOLD_CHROME;
      return render.close();
    });
    const server = await servePages({ '/': page('home') });
    const [began, logged] = [aws.minutes, crawler.log.length];
    aws.services.callFault = ({ service }) =>
      service === 'lambda' && aws.minutes === began ? 'throttle' : undefined;

    const { manifest } = await collect(
      (await drop('seeds/blind.json', { seeds: [server.origin], delay: 0, sitemaps: 'never' })).id,
    );
    expect(aws.minutes).toBeGreaterThan(began);
    expect(pageRequests(server)).toEqual(['/']);
    expect(crawler.log.slice(logged)).not.toContain('TaskErrors');
    expect(manifest.crawlCounts.renders).toBe(1);
    expect(render.log).toContain('"BrowserFailures":1');
    expect(summarize(manifest)).toMatch(/^Browser +Chromium did not start for 1 render/m);
  });

  test('the harness fails a run in which a function does what its role does not allow', async () => {
    const { spec } = aws.functions.tick;
    const { allows } = spec;
    spec.allows = (right) => right[0] !== 'dynamodb:Query' && allows(right);
    await aws.passMinute();
    spec.allows = allows;
    await expect(aws.until(() => true)).rejects.toThrow(/tick may not dynamodb:Query/);
  });
});
