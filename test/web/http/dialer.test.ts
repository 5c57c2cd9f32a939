import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { connect, createServer } from 'node:net';
import tls from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../support/servers.ts';
import { fakeNetwork, listen, testFetcher, textOf } from '../wire.ts';

const pem = (name) => readFileSync(new URL(`../../fixtures/tls/${name}.pem`, import.meta.url), 'utf8');
const identity = { key: pem('key'), cert: pem('certificate') };
const PUBLIC = '93.184.216.34';
const NAMES = { 'secure.test': [PUBLIC], 'inner.test': ['10.0.0.1'] };
const LOGIN = 'lab:p%40ssword';

function trustTestCertificate() {
  const trusted = tls.getCACertificates();
  tls.setDefaultCACertificates([identity.cert]);
  onTestFinished(() => tls.setDefaultCACertificates(trusted));
}

const answer = (request, response) =>
  response.end(`${request.headers.host} ${request.headers['proxy-authorization']}`);
const serveSecurely = () => listen(https.createServer(identity, answer));

/** The proxies log what they are asked for, and relay it all to the test's own server. */
function relay(socket, port) {
  socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
}

async function httpProxy(port, { tunnels = true, server = http.createServer() } = {}) {
  const asked = [];
  const isKnown = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa('lab:p@ssword')}`;
  server.on('request', (request, response) => {
    asked.push(request.url);
    response.writeHead(isKnown(request) ? 200 : 407).end('forwarded');
  });
  server.on('connect', (request, socket) => {
    if (!tunnels || !isKnown(request)) return socket.end(`HTTP/1.1 ${tunnels ? 407 : 403} No\r\n\r\n`);
    asked.push(request.url);
    socket.write('HTTP/1.1 200 Connected\r\n\r\n');
    relay(socket, port);
  });
  return { ...(await listen(server)), asked };
}

async function socksProxy(port) {
  const asked = [];
  const server = createServer(async (socket) => {
    const next = async () => (await once(socket, 'data'))[0];
    await next();
    socket.write(Buffer.of(5, 2));
    if (!textOf(await next()).endsWith('p@ssword')) return socket.end(Buffer.of(1, 1));
    socket.write(Buffer.of(1, 0));
    const request = await next();
    const host = request[3] === 1 ? request.subarray(4, 8).join('.') : textOf(request.subarray(5, -2));
    asked.push(`${host}:${request.readUInt16BE(request.length - 2)}`);
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    relay(socket, port);
  });
  return { ...(await listen(server)), asked };
}

function through(scheme, { port }, options = {}) {
  const secrets = { proxy: `${scheme}://${options.login ?? LOGIN}@secure.localhost:${port}` };
  return testFetcher({
    network: 'public',
    trustedSites: [],
    ...fakeNetwork(port, NAMES),
    secrets,
    ...options,
  });
}

test('HTTPS needs a trusted certificate for the right name, and keeps its connection', async () => {
  const { port, sockets } = await serveSecurely();
  const url = `https://secure.localhost:${port}/`;
  expect(await testFetcher().fetch({ url })).toMatchObject({
    reason: 'tls',
    detail: expect.stringMatching(/self.signed/),
  });
  trustTestCertificate();
  const fetcher = testFetcher();
  expect(await fetcher.fetch({ url: url.replace('secure', 'other') })).toMatchObject({ reason: 'tls' });
  for (let n = 0; n < 3; n++) expect((await fetcher.fetch({ url })).exchange.status).toBe(200);
  expect(sockets).toHaveLength(3);
});

const PROXIES = [
  ['http', httpProxy],
  ['https', (port) => httpProxy(port, { server: https.createServer(identity) })],
  ['socks5', socksProxy],
];

test.each(PROXIES)(
  'a proxy by %s is given the checked address, and no refused one',
  async (scheme, start) => {
    trustTestCertificate();
    for (const [url, site, port] of [
      ['https://secure.test/', await serveSecurely(), 443],
      ['http://secure.test/', await serve(answer), 80],
    ]) {
      const proxy = await start(site.port);
      const fetcher = through(scheme, proxy);
      expect(textOf((await fetcher.fetch({ url })).exchange.body)).toBe('secure.test undefined');
      expect(await fetcher.fetch({ url: url.replace('secure', 'inner') })).toMatchObject({
        reason: 'address_refused',
      });
      expect(proxy.asked).toEqual([`${PUBLIC}:${port}`]);
    }
  },
);

test.each(PROXIES)('a proxy by %s resolves the names when any address will do', async (scheme, start) => {
  trustTestCertificate();
  const proxy = await start((await serveSecurely()).port);
  await through(scheme, proxy, { network: 'any' }).fetch({ url: 'https://secure.test/' });
  expect(proxy.asked).toEqual(['secure.test:443']);
});

test.each(PROXIES)(
  'a wrong password for a proxy by %s is blamed on the proxy, and not quoted',
  async (scheme, start) => {
    trustTestCertificate();
    const fetcher = through(scheme, await start((await serve(answer)).port), { login: 'lab:wrong-word' });
    for (const url of ['http://secure.test/', 'https://secure.test/']) {
      const { reason, detail } = await fetcher.fetch({ url });
      expect([reason, detail]).toEqual(['network', expect.stringMatching(/^proxy: (?!.*wrong-word)/)]);
    }
  },
);

test('a proxy that will not tunnel gets whole URLs, and its password stays out of the archive', async () => {
  const proxy = await httpProxy(undefined, { tunnels: false });
  const fetcher = through('http', proxy);
  const { exchange } = await fetcher.fetch({ url: 'http://secure.test/a?b' });
  expect(textOf(exchange.request)).toMatch(/^GET \/a\?b HTTP(?!.*Basic)/s);
  expect(await fetcher.fetch({ url: 'http://inner.test/' })).toMatchObject({ reason: 'address_refused' });
  expect(proxy.asked).toEqual(['http://secure.test/a?b']);
});

test("a private proxy is refused except on the user's own machine", async () => {
  const proxy = await httpProxy();
  const result = await through('http', proxy, { trustedSites: undefined }).fetch({
    url: 'http://secure.test/',
  });
  expect([result.reason, proxy.sockets]).toEqual(['address_refused', []]);
});

test('a missing intermediate certificate is fetched through the guard, and must lead to a trusted root', async () => {
  const site = await listen(https.createServer({ key: identity.key, cert: pem('leaf') }, answer));
  let offered = 'self-signed-issuer';
  const issuer = await serve((_, response) => response.end(new X509Certificate(pem(offered)).raw));
  const fetchWith = (address, url = 'https://secure.test/') => {
    const names = { ...NAMES, 'issuer.test': [address], 'other.test': [PUBLIC] };
    const { resolver, connector } = fakeNetwork(site.port, names);
    return testFetcher({
      network: 'public',
      resolver,
      connector: (to, port) => (port === 80 ? fakeNetwork(issuer.port).connector(to) : connector(to)),
    }).fetch({ url });
  };
  const refused = { reason: 'tls', detail: expect.stringMatching(/unable to verify/) };

  trustTestCertificate();
  expect(await fetchWith(PUBLIC)).toMatchObject(refused);
  offered = 'intermediate';
  expect(await fetchWith('10.0.0.1')).toMatchObject(refused);
  expect(issuer.requests).toEqual(['/ca.der']);
  expect((await fetchWith(PUBLIC)).exchange.status).toBe(200);
  expect((await fetchWith(PUBLIC, 'https://other.test/')).detail).toMatch(/altname invalid/);
  tls.setDefaultCACertificates([tls.rootCertificates[0]]);
  expect(await fetchWith(PUBLIC)).toMatchObject(refused);
});

test.each([
  ['https', () => http2.createSecureServer(identity)],
  ['http', () => http2.createServer()],
])('a server that speaks only HTTP/2 is fetched by %s, over one kept connection', async (scheme, create) => {
  trustTestCertificate();
  const server = create().on('request', (request, response) => {
    if (request.url === '/echo') return request.pipe(response);
    response.setHeader('set-cookie', ['a=1', 'b=2']);
    response.write('part of ');
    if (request.url === '/broken') setTimeout(() => response.stream.destroy(new Error('broken')), 20);
    else response.end(request.authority);
  });
  const { port, sockets } = await listen(server);
  const [fetcher, origin] = [testFetcher(), `${scheme}://secure.localhost:${port}`];
  for (let n = 0; n < 3; n++) {
    const { exchange } = await fetcher.fetch({ url: `${origin}/` });
    expect(textOf(exchange.head)).toMatch(/^HTTP\/1.1 200 OK\r\nset-cookie: a=1\r\nset-cookie: b=2\r\n/);
    expect([textOf(exchange.body), exchange.truncated]).toEqual([
      `part of secure.localhost:${port}`,
      undefined,
    ]);
  }
  expect(sockets).toHaveLength(2);
  const posted = await fetcher.fetch({ url: `${origin}/echo`, method: 'POST', body: Buffer.from('sent') });
  expect(textOf(posted.exchange.body)).toBe('sent');
  expect((await fetcher.fetch({ url: `${origin}/broken` })).exchange.truncated).toBe('disconnect');
});
