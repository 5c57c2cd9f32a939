import { expect, onTestFinished, test } from 'vitest';
import { exchangeOf } from '../../../harness/simulation/small-web.ts';
import { GatewayMemory, ScriptGateway } from '../../../shared/browser/scripts/script-gateway.ts';
import { QueryClient } from '../../../shared/query/actions/query-client.ts';
import { systemClock } from '../../../shared/storage/clock.ts';
import { redirect, respond } from '../../support/crawls.ts';
import { servePages } from '../../support/servers.ts';
import { testFetcher } from '../wire.ts';

const CLOSED = 'User-agent: *\nDisallow: /';
const behind = (hops) =>
  Object.fromEntries([
    ...Array.from({ length: hops }, (_, hop) => [hop ? `/${hop}` : '/robots.txt', redirect(`/${hop + 1}`)]),
    [`/${hops}`, CLOSED],
  ]);
const answering = (answer) => ({ '/robots.txt': answer });
const breakOff = (_request, response) =>
  response.writeHead(200, { 'content-length': 999 }).write('User-agent: *\n', () => response.destroy());

test.each([
  ['is ten redirects away', false, behind(10)],
  ['is eleven redirects away', true, behind(11)],
  ['answers 403', true, answering(respond(403, {}, CLOSED))],
  ['answers 500', false, answering(respond(500))],
  ['breaks off', false, answering(breakOff)],
  [
    'cannot be decompressed',
    false,
    answering(
      respond(200, { 'content-encoding': 'gzip' }, Buffer.from([31, 139, 8, 255, 1, 2, 3, 4, 5, 6, 7])),
    ),
  ],
  ['has 2 MB', false, answering(CLOSED + '\n# more'.repeat(300_000))],
])('a query and a script agree on a site whose robots.txt %s', async (_, isOpen, pages) => {
  const url = `${(await servePages(pages)).origin}/page`;
  const client = new QueryClient(
    { network: 'loopback', fetchTimeout: 30_000, maxBodyBytes: 1000, delay: 0 },
    systemClock,
  );
  onTestFinished(() => client.close());
  const gateway = new ScriptGateway({
    fetcher: testFetcher(),
    url: 'http://page.test/',
    delay: 0,
    memory: new GatewayMemory(),
  });

  const [permitted, { kind }] = await Promise.all([
    client.permit(url).then(Boolean, () => false),
    gateway.fetch({ url }),
  ]);
  expect([permitted, kind === 'response']).toEqual([isOpen, isOpen]);
});

test("a page's scripts keep to the cap for one address, and say when their own site fails", async () => {
  const times = [];
  const fetch = async ({ url }) => {
    if (!url.endsWith('/robots.txt')) times.push(Date.now());
    const exchange = exchangeOf(url, 0, [url.includes('page.test') ? 502 : 404, [], '']);
    return { kind: 'response', exchange: { ...exchange, address: '192.0.2.1' } };
  };
  const gateway = new ScriptGateway({
    fetcher: { fetch },
    url: 'http://page.test/',
    delay: 160,
    memory: new GatewayMemory(),
  });

  await Promise.all(
    Array.from({ length: 11 }, (_, host) => gateway.fetch({ url: `http://cdn${host}.test/a.js` })),
  );
  expect(times.at(-1) - times[0]).toBeGreaterThanOrEqual(190);
  expect(gateway.siteFailed).toBeUndefined();
  await gateway.fetch({ url: 'http://page.test/a.js' });
  expect(gateway.siteFailed).toBe(true);
});
