import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { CookieJar } from 'tough-cookie';
import { expect, test } from 'vitest';
import { header } from '../../../shared/web/http/exchange.ts';
import { serve } from '../../support/servers.ts';
import { fakeNetwork, fetchRaw, listen, serveRaw, testFetcher, textOf } from '../wire.ts';

const HELLO = 'HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello';
const echoHeaders = (request, response) => response.end(JSON.stringify(request.headers));
const echoed = ({ exchange }) => JSON.parse(textOf(exchange.body));

test('the request is kept as it was sent, with an honest user agent', async () => {
  let received;
  const { origin } = await serveRaw((socket, request) => {
    received = request;
    socket.write(HELLO);
  });
  const { exchange } = await testFetcher({ contact: 'https://lab.test/bot' }).fetch({
    url: `${origin}/docs/start/?a=1`,
    headers: { 'user-agent': 'Mozilla/5.0', 'If-None-Match': '"v1"' },
  });
  expect(textOf(exchange.request)).toBe(received);
  expect(received).toMatch(/^GET \/docs\/start\/\?a=1 HTTP\/1.1\r\n.*If-None-Match: "v1"\r\n/s);
  expect(received).toMatch(/User-Agent: Sitefold\/[\d.]+ \(\+https:\/\/lab.test\/bot\)\r\n/);
  expect(textOf(exchange.head) + textOf(exchange.body)).toBe(HELLO);
  expect(exchange.address).toBe('127.0.0.1');
});

test('a body is posted with its length', async () => {
  const { origin } = await serve(async (request, response) =>
    response.end(request.method + (await text(request))),
  );
  const { exchange } = await testFetcher().fetch({ url: origin, method: 'post', body: Buffer.from('q=1') });
  expect(textOf(exchange.body)).toBe('POSTq=1');
});

test('a header with a line break is refused unsent, and its value is not quoted', async () => {
  const { origin, requests } = await serve(echoHeaders);
  const result = await testFetcher().fetch({ url: origin, headers: { Referer: 'secret\r\nX-Evil: 1' } });
  expect(result.kind).toBe('failure');
  expect(result.detail).not.toContain('secret');
  expect(requests).toEqual([]);
});

test('a body that breaks off is kept and marked, under a head that agrees with it', async () => {
  const { exchange } = await fetchRaw(`HTTP/1.1 200 OK\r\nContent-Length: 10000\r\n\r\n${'x'.repeat(4000)}`);
  expect([exchange.truncated, exchange.body.length]).toEqual(['disconnect', 4000]);
  expect([header(exchange, 'Content-Length'), header(exchange, 'x-crawler-content-length')]).toEqual([
    '4000',
    '10000',
  ]);
});

test('the deadline stops an endless body, and other fetches carry on', async () => {
  const { origin } = await serve((request, response) => {
    if (request.url === '/quick') return response.end('done');
    response.write('x');
    const timer = setInterval(() => response.write('x'), 100);
    response.on('close', () => clearInterval(timer));
  });
  const fetcher = testFetcher({ fetchTimeout: 1500 });
  const results = await Promise.all(
    ['/endless', '/quick'].map((path) => fetcher.fetch({ url: origin + path })),
  );
  expect(results.map(({ exchange }) => exchange.truncated)).toEqual(['time', undefined]);
});

test('the deadline covers a silent server and a look-up that never returns', async () => {
  const { port } = await serveRaw(() => {});
  const network = { ...fakeNetwork(port), resolver: () => new Promise(() => {}) };
  const fetcher = testFetcher({ network: 'any', ...network, fetchTimeout: 50 });
  for (const url of ['http://localhost/', 'https://localhost/', 'http://slow.test/']) {
    expect(await fetcher.fetch({ url })).toMatchObject({ reason: 'timeout' });
  }
});

test('an unwanted body is not read', async () => {
  const wanted = (status, type) => status !== 200 || type !== 'video/mp4';
  const { exchange } = await fetchRaw('HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\nframes', { wanted });
  expect([exchange.truncated, exchange.body.length]).toEqual(['unspecified', 0]);
});

test.each([
  ['HEAD', 200],
  ['GET', 304],
])('%s answered by %i waits for no body', async (method, status) => {
  const head = `HTTP/1.1 ${status} OK\r\nContent-Length: 500\r\n\r\n`;
  const { origin } = await serveRaw((socket) => socket.write(head));
  const { exchange } = await testFetcher().fetch({ url: origin, method });
  expect([textOf(exchange.head), exchange.truncated]).toEqual([head, undefined]);
});

test('a signal or closing stops the fetches in flight', async () => {
  const controller = new AbortController();
  const { origin } = await serveRaw((socket) => socket.write(HELLO.slice(0, -1), () => controller.abort()));
  const fetcher = testFetcher();
  const unsignalled = fetcher.fetch({ url: origin });
  expect(await fetcher.fetch({ url: origin, signal: controller.signal })).toMatchObject({
    reason: 'aborted',
  });
  await fetcher.close();
  expect(await unsignalled).toMatchObject({ reason: 'aborted' });
});

test('failures are told apart', async () => {
  const refuse = () => Promise.reject(Object.assign(new Error('refused'), { code: 'ECONNREFUSED' }));
  const fetcher = testFetcher({ network: 'any', resolver: async () => [], connector: refuse });
  expect(await fetcher.fetch({ url: 'http://nowhere.test/' })).toMatchObject({ reason: 'unknown_host' });
  expect(await fetcher.fetch({ url: 'http://localhost/' })).toMatchObject({ reason: 'connection_refused' });
  expect(await fetcher.fetch({ url: 'file:///notes.txt' })).toMatchObject({ reason: 'network' });
  expect(await fetchRaw('')).toMatchObject({ reason: 'network' });
});

test.each([
  ['ENOTFOUND', 'unknown_host'],
  ['EAI_AGAIN', 'network'],
  ['EMFILE', 'network'],
  ['EBUSY', 'network'],
])('a look-up that fails with %s counts as %s', async (code, reason) => {
  const resolver = () => Promise.reject(Object.assign(new Error(code), { code }));
  const fetcher = testFetcher({ network: 'any', resolver });
  expect(await fetcher.fetch({ url: 'http://nowhere.test/' })).toMatchObject({ reason });
});

test('requests to a site share a connection', async () => {
  const { origin, sockets } = await listen(
    createServer((_, response) => response.write('a', () => response.end('b'))),
  );
  const fetcher = testFetcher();
  for (let n = 0; n < 20; n++)
    expect(textOf((await fetcher.fetch({ url: origin })).exchange.body)).toBe('ab');
  expect(sockets).toHaveLength(1);
});

test.each([
  ['closes', (socket) => socket.end()],
  ['resets', (socket) => socket.resetAndDestroy()],
  ['answers 408 on', (socket) => socket.end('HTTP/1.1 408 Timeout\r\n\r\n')],
])('a request is sent again when the server %s a kept connection', async (_, hangUp) => {
  const { origin, sockets } = await serveRaw((socket) =>
    socket.bytesWritten ? hangUp(socket) : socket.write(HELLO),
  );
  const fetcher = testFetcher();
  await fetcher.fetch({ url: origin });
  expect(textOf((await fetcher.fetch({ url: origin })).exchange.body)).toBe('hello');
  expect(sockets).toHaveLength(2);
});

test('a POST is never sent twice', async () => {
  let posts = 0;
  const { origin } = await serveRaw((socket, request) => {
    if (!request.startsWith('POST')) return socket.write(HELLO);
    posts++;
    socket.end();
  });
  const fetcher = testFetcher();
  await fetcher.fetch({ url: origin });
  expect(await fetcher.fetch({ url: origin, method: 'POST' })).toMatchObject({ reason: 'network' });
  expect(posts).toBe(1);
});

test('bytes that arrive on an idle connection are not taken for the next response', async () => {
  const { origin, sockets } = await serveRaw((socket) => socket.write(HELLO));
  const fetcher = testFetcher();
  await fetcher.fetch({ url: origin });
  sockets[0].write(HELLO.replace('hello', 'stray'));
  await once(sockets[0], 'close');
  expect(textOf((await fetcher.fetch({ url: origin })).exchange.body)).toBe('hello');
});

test('many sites never hold more sockets than the limit', async () => {
  const network = fakeNetwork((await serveRaw((socket) => socket.write(HELLO))).port);
  const opened = [];
  let most = 0;
  const connector = async (address) => {
    const socket = await network.connector(address);
    opened.push(socket);
    most = Math.max(most, opened.filter(({ destroyed }) => !destroyed).length);
    return socket;
  };
  const fetcher = testFetcher({ connector, maxSockets: 4 });
  const urls = Array.from({ length: 40 }, (_, n) => `http://site${n}.localhost/`);
  const results = await Promise.all(urls.map((url) => fetcher.fetch({ url })));
  expect(results.map(({ exchange }) => exchange.status)).toEqual(urls.map(() => 200));
  expect(most).toBe(4);
});

test('cookies return to their own site and path, and their number is bounded', async () => {
  const { port } = await serve((request, response) => {
    if (request.url === '/')
      response.setHeader('set-cookie', ['a=1', 'b=2; Path=/shop', 'c=3; Domain=b.localhost']);
    if (request.url.startsWith('/more')) response.setHeader('set-cookie', `${request.url.slice(1)}=1`);
    echoHeaders(request, response);
  });
  const [fetcher, cookies] = [testFetcher(), new CookieJar()];
  const sent = async (host, path) =>
    echoed(await fetcher.fetch({ url: `http://${host}:${port}${path}`, cookies })).cookie;
  await sent('a.localhost', '/');
  expect(await sent('a.localhost', '/shop/x')).toBe('b=2; a=1');
  expect(await sent('b.localhost', '/x')).toBeUndefined();
  for (let n = 0; n < 60; n++) await sent('b.localhost', `/more${n}`);
  expect((await sent('b.localhost', '/x')).split('; ')).toEqual(
    Array.from({ length: 50 }, (_, n) => `more${n + 10}=1`),
  );
});

test('credentials go to their site alone, and into neither the archive nor the jar', async () => {
  const { port } = await serve((request, response) => {
    response.setHeader('set-cookie', ['session=secret-cookie; Path=/', 'theme=dark']);
    echoHeaders(request, response);
  });
  const credential = {
    headers: { 'X-Key': 'secret-key' },
    cookies: { session: 'secret-cookie' },
    basic: { username: 'lab', password: 'secret-word' },
  };
  const fetcher = testFetcher({
    ...fakeNetwork(port),
    secrets: { credentials: { 'a.localhost': credential } },
  });
  const cookies = new CookieJar();
  const own = await fetcher.fetch({ url: 'http://a.localhost/', cookies });
  expect(echoed(own)).toMatchObject({
    'x-key': 'secret-key',
    cookie: 'session=secret-cookie',
    authorization: `Basic ${btoa('lab:secret-word')}`,
  });
  const stored = textOf(own.exchange.request) + textOf(own.exchange.head) + JSON.stringify(cookies);
  expect(stored).not.toMatch(/secret|Basic/);
  for (const url of ['http://b.localhost/', 'http://www.a.localhost/', 'http://a.localhost:81/']) {
    expect(textOf((await fetcher.fetch({ url })).exchange.body)).not.toMatch(/secret|Basic/);
  }
});

test('the credentials of an https site are not sent in the clear', async () => {
  const network = fakeNetwork((await serve(echoHeaders)).port);
  const credentials = { 'https://a.localhost': { headers: { 'X-Key': 'secret' } } };
  const result = await testFetcher({ ...network, secrets: { credentials } }).fetch({
    url: 'http://a.localhost/',
  });
  expect(echoed(result)).not.toHaveProperty('x-key');
});
