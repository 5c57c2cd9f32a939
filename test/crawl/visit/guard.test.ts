import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { crawl, page, redirect } from '../../support/crawls.ts';
import { servePages } from '../../support/servers.ts';

test('links, redirects and stylesheets that lead to private addresses are refused before any connection', async () => {
  const inside = ['http://10.0.0.7/', 'http://[::ffff:a00:7]/', 'http://intranet.example/'];
  const site = await servePages({
    '/': page('home', [...inside, '/go'], '<link rel="stylesheet" href="http://192.168.0.9/site.css">'),
    '/go': redirect('http://172.16.0.3/'),
  });
  const dialled = new Set();
  // Whatever address is asked for, the only real connection is to the test's own server.
  const connector = async (address) => {
    dialled.add(address);
    const socket = connect(site.port, '127.0.0.1');
    await once(socket, 'connect');
    return socket;
  };
  const resolver = async (host) => [host === 'intranet.example' ? '10.0.0.8' : '127.0.0.1'];
  const { fetches } = await crawl(
    ['http://site.example/'],
    { network: 'public', scope: 'any', render: 'miss' },
    { resolver, connector },
  );

  expect([...dialled]).toEqual(['127.0.0.1']);
  for (const url of [...inside, 'http://172.16.0.3/', 'http://192.168.0.9/site.css']) {
    expect(fetches[url]?.outcome, url).toBe('address_refused');
  }
});
