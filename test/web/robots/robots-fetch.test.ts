import { expect, onTestFinished, test } from 'vitest';
import { GatewayMemory, ScriptGateway } from '../../../shared/browser/scripts/script-gateway.ts';
import { PoliteClient } from '../../../shared/query/actions/polite-client.ts';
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
  const client = new PoliteClient(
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

  expect(await client.permit(url).then(Boolean, () => false)).toBe(isOpen);
  expect((await gateway.fetch({ url })).kind === 'response').toBe(isOpen);
});
