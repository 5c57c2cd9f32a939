import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { CookieJar } from 'tough-cookie';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { Chromium } from '../../../shared/browser/launch/chromium.ts';
import { ChromiumRenderer } from '../../../shared/browser/render/chromium-renderer.ts';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';
import { parseRobots } from '../../../shared/web/robots/robots.ts';
import { servePages } from '../../support/servers.ts';

const chromium = new Chromium();
afterAll(() => chromium.close());

const FETCHER = { network: 'loopback', fetchTimeout: 20_000, maxBodyBytes: 1 << 20 };
const PRELUDE = `<!DOCTYPE html><body><p>This sentence stands here before any script has run.</p>
  <script>const say = (text) => document.body.append(' ' + text), get = (...args) => fetch(...args).then((r) => r.text())</script>`;

function run(origin, script, { renderer = new ChromiumRenderer({ chromium }), ...more } = {}) {
  const html = `${PRELUDE}<script type="module">${script}</script>`;
  return renderer.script({ url: `${origin}/page`, html, fetcher: FETCHER, delay: 0, ...more });
}

const said = (result) => textOf(parseHtml(result.html ?? result.reason)).replace(/^.*has run\. ?/, '');

test("the DOM has what scripts fetched, by the crawler's name, and the page is not fetched again", async () => {
  const { origin, requests } = await servePages({
    '/app.js': 'export const name = "módulo"',
    '/moved': (_, response) => response.writeHead(302, { location: '/data' }).end(),
    '/data': (request, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(request.headers['user-agent'])),
    '/echo': (request, response) => request.pipe(response),
  });
  const result = await run(
    origin,
    `import { name } from '/app.js'; new Image().src = '/a.png'; alert('Hello');
     say(name); say(await get('/echo', { method: 'POST', body: '日本' })); say(await get('/moved'))`,
  );
  expect(said(result)).toMatch(/^módulo 日本 Sitefold\//);
  expect(requests).toEqual(['/app.js', '/echo', '/moved', '/data']);
});

test('shadow trees and inserted rules are written out, and a page that tries to leave stays', async () => {
  const { origin, requests } = await servePages({});
  const result = await run(
    origin,
    `const host = document.body.appendChild(document.createElement('div'));
     host.textContent = 'light';
     host.attachShadow({ mode: 'open' }).innerHTML = '<b>shadow</b> <slot></slot>';
     document.head.appendChild(document.createElement('style')).sheet.insertRule('.x { display: none }');
     location.href = '/elsewhere'; open('/popup')`,
  );
  expect(said(result)).toBe('shadow light');
  expect(result.html).toContain('<style>.x { display: none; }</style>');
  expect([requests, result.movedTo]).toEqual([[], `${origin}/elsewhere`]);
});

test('a pane is scrolled until it stops growing, and links that it drops on the way are kept', async () => {
  const { origin } = await servePages({});
  const result = await run(
    origin,
    `const pane = document.body.appendChild(document.createElement('div'));
     pane.style = 'height: 300px; overflow: auto';
     pane.innerHTML = '<a href=/row-0></a><div style="height: 900px"></div><hr>';
     let rows = 0;
     new IntersectionObserver(([{ isIntersecting }]) => {
       if (!isIntersecting || rows === 2) return;
       pane.firstChild.href = '/row-' + ++rows;
       pane.children[1].style.height = 900 * (rows + 1) + 'px';
     }).observe(pane.lastChild)`,
  );
  expect(result).toMatchObject({
    passedLinks: [`${origin}/row-0`, `${origin}/row-1`],
    isStillGrowing: false,
  });
  expect(result.html).toContain('href="/row-2"');
});

test('cookies are lent and given back, and one page never sees those of another', async () => {
  const { origin } = await servePages({
    '/who': (request, response) =>
      response.setHeader('set-cookie', 'server=2').end(request.headers.cookie ?? 'none'),
  });
  const jar = new CookieJar();
  await jar.setCookie('lent=1; HttpOnly', origin);
  const result = await run(origin, `say(await get('/who')); document.cookie = 'script=3'`, {
    cookies: await jar.serialize(),
  });
  expect(said(result)).toBe('lent=1');
  const returned = await (await CookieJar.deserialize(result.cookies)).getCookieString(origin);
  expect(returned.split('; ').sort()).toEqual(['lent=1', 'script=3', 'server=2']);
  expect(said(await run(origin, `say(await get('/who'))`))).toBe('none');
});

test("requests keep the host's pace, and a bundle is fetched once for many pages", async () => {
  const times = [];
  const note = (_, response) =>
    response.setHeader('content-type', 'text/javascript').end(`${times.push(Date.now())}`);
  const { origin, requests } = await servePages({ '/a.js': note, '/b.js': note, '/c.js': note });
  const options = { renderer: new ChromiumRenderer({ chromium }), delay: 200 };
  await run(origin, `await Promise.all([import('/a.js'), import('/b.js'), import('/c.js')])`, options);
  expect(Math.min(times[1] - times[0], times[2] - times[1])).toBeGreaterThanOrEqual(195);
  expect(said(await run(origin, `import '/a.js'; say('ran')`, options))).toBe('ran');
  expect(requests).toHaveLength(3);
});

test("robots.txt binds scripts, on the page's site and on others", async () => {
  const rules = 'User-agent: *\nDisallow: /private';
  const [own, other] = [await servePages({}), await servePages({ '/robots.txt': rules })];
  const urls = [own, other].flatMap(({ origin }) => [`${origin}/private`, `${origin}/open`]);
  await run(own.origin, `await Promise.allSettled(${JSON.stringify(urls)}.map((url) => get(url)))`, {
    robots: parseRobots(Buffer.from(rules), own.origin),
  });
  expect([own.requests, other.requests]).toEqual([['/open'], ['/robots.txt', '/open']]);
});

test('no kind of request reaches a port that the address guard refuses', async () => {
  const contacts = [];
  const tcp = createServer((socket) => contacts.push('tcp') && socket.destroy());
  const udp = createSocket('udp4', () => contacts.push('udp'));
  await Promise.all([
    once(tcp.listen(0, '127.0.0.1'), 'listening'),
    once(udp.bind(0, '127.0.0.1'), 'listening'),
  ]);
  onTestFinished(() => void [tcp.close(), udp.close()]);
  const [stream, datagram] = [tcp, udp].map((server) => `127.0.0.1:${server.address().port}`);
  const reach = `fetch('http://${stream}/').catch(() => {}); new WebSocket('ws://${stream}/');`;
  const { origin, requests } = await servePages({
    '/worker.js': `${reach} fetch('/from-worker').then(() => postMessage('worker'))`,
    '/other.js': reach,
    '/moved': (_, response) => response.writeHead(302, { location: `http://${stream}/` }).end(),
  });
  const result = await run(
    origin,
    `${reach} get('/moved').catch(() => {}); navigator.sendBeacon('http://${stream}/'); new EventSource('http://${stream}/');
     document.head.insertAdjacentHTML('beforeend', '<link rel=preconnect href=//${stream}><link rel=prefetch href=//${stream}>');
     document.body.appendChild(document.createElement('iframe')).src = 'http://${stream}/';
     new Worker('/worker.js').onmessage = ({ data }) => say(data);
     new SharedWorker('/other.js'); navigator.serviceWorker.register('/other.js').catch(() => {});
     new WebTransport('https://${datagram}/').ready.catch(() => {});
     const peer = new RTCPeerConnection({ iceServers: [
       { urls: 'stun:${datagram}' }, { urls: 'turn:${stream}?transport=tcp', username: 'a', credential: 'b' }] });
     peer.createDataChannel('x'); await peer.setLocalDescription();
     for (let tick = 0; tick < 15; tick++) { say(''); await new Promise((resolve) => setTimeout(resolve, 100)); }
     say('tried')`,
    { fetcher: { ...FETCHER, network: 'public', trustedSites: [origin] } },
  );
  expect(said(result).split(' ').sort()).toEqual(['tried', 'worker']);
  expect(requests).toContain('/from-worker');
  expect(contacts).toEqual([]);
});

test('a script that never returns fails its page alone', async () => {
  const { origin } = await servePages({});
  const renderer = new ChromiumRenderer({ chromium, scriptMs: 750 });
  expect(await run(origin, 'for (;;);', { renderer })).toEqual({
    kind: 'failed',
    reason: 'the page took over 1 s',
  });
  expect(said(await run(origin, `say('next')`))).toBe('next');
});

test('a page that polls for ever gives the DOM that it has', async () => {
  const { origin } = await servePages({ '/poll': () => {} });

  expect(said(await run(origin, `say('early'); get('/poll')`))).toBe('early');
});
