import { expect, test } from 'vitest';
import { describeUrl } from '../../cli/url-status.ts';
import { openCollection } from '../../shared/collection/reader.ts';
import { isUrl, meaningOf, reportUrl } from '../../shared/collection/url-fates.ts';
import { OUTCOMES } from '../../shared/schema/outcomes.ts';
import { sitefold } from '../support/cli.ts';
import { crawl, page } from '../support/crawls.ts';
import { servePages } from '../support/servers.ts';

const redirect = (location) => (_, response) => response.writeHead(301, { location }).end();

test('any URL gets its document or its outcome in words, with the pages that link to it', async () => {
  const japanese = encodeURI('/天気');
  const home = page('home', [
    '/index.html',
    '/old',
    '/loop',
    japanese,
    '/private',
    '/gone',
    'http://other.localhost/',
  ]);
  const { origin } = await servePages({
    '/': home,
    '/index.html': home,
    '/robots.txt': (_, response) => response.end('User-agent: *\nDisallow: /private'),
    '/old': redirect('/older'),
    '/older': redirect(japanese),
    '/loop': redirect('/loop2'),
    '/loop2': redirect('/loop'),
    [japanese]: page('weather'),
  });
  const { out } = await crawl([`${origin}/`]);
  await using collection = await openCollection(out);
  for (const [typed, answer] of [
    [` <${origin}/天気#今日> `, /ok: Fetched.*Page weather.*from 1 page/s],
    [`${origin.replace('http://', '')}${japanese.toLowerCase()}`, /Page weather/],
    [`${origin}/old`, /Redirected.*older.*Redirected.*ok: .*Page weather.*from 1 page/s],
    [`${origin}/loop`, /Redirected.*loop2/s],
    [`${origin}/index.html`, /folded: .*Page home/s],
    [`${origin}/private`, /robots.txt forbids it.*from 1 page/s],
    [`${origin}/gone`, /error status \(HTTP 404/],
    ['http://other.localhost', /outside the crawl's scope.*from 1 page/s],
    [`${origin}/OLD/`, /Never seen.*Similar +\S+\/old\n/s],
  ]) {
    expect(await isUrl(collection, typed), typed).toBe(true);
    expect(describeUrl(await reportUrl(collection, typed)), typed).toMatch(answer);
  }
  for (const words of ['node.js', `"${origin}/"`]) expect(await isUrl(collection, words)).toBe(false);
  for (const other of ['ftp://other.localhost/', '/old', 'mailto:me@other.localhost'])
    await expect(reportUrl(collection, other)).rejects.toThrow('not an http or https URL');

  const { stdout } = await sitefold(['status', out, `${origin}/old`, '--format', 'json']);
  expect(JSON.parse(stdout)).toMatchObject({ document: { title: 'Page weather' }, linkingPages: 1 });
});

test('a URL that a limit left waiting says so', async () => {
  const { origin } = await servePages({ '/': page('home', ['/next']), '/next': page('next') });
  await using collection = await openCollection((await crawl([`${origin}/`], { maxPages: 1 })).out);
  expect(describeUrl(await reportUrl(collection, `${origin}/next`))).toMatch(/waiting.*from 1 page/s);
});

test('every outcome is explained without the names of columns', () => {
  for (const outcome of Object.keys(OUTCOMES))
    expect(meaningOf(outcome)).not.toMatch(/`|target_url|\bdetail\b/);
});
