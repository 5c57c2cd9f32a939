import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  assert,
  column,
  defineAction,
  delay,
  from,
  if_,
  loop,
  mustHaveTitle,
  oauthSign,
  randomDelay,
  S,
  secret,
  submitForm,
  try_,
  wget,
} from '../../../query.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, rowsOf, site } from '../runs.ts';

const echo = ({ path, method, headers, body }) =>
  path === '/robots.txt'
    ? undefined
    : { type: 'application/json', body: JSON.stringify({ method, headers, body }) };
const textsOf = async (actions, options) =>
  (await rowsOf(from().fetch(actions).select({ text: S.text }), options)).map(({ text }) => text);

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

describe('wget', () => {
  test('posts a form, JSON or text, with headers', async () => {
    const { origin } = await site(echo);
    const sent = async (options) => {
      const query = from([{ q: 'ü "x"', n: 2 }])
        .fetch(wget(origin, options))
        .remove('q', 'n');
      return Object.values(
        (
          await rowsOf(
            query.select({
              a: S('method').text,
              b: S('content-type').text,
              c: S('body').text,
              d: S('x-n').text,
            }),
          )
        )[0],
      );
    };
    expect(await sent({ form: { q: '{q}', tag: [1, 2] } })).toEqual([
      'POST',
      'application/x-www-form-urlencoded',
      'q=%C3%BC+%22x%22&tag=1&tag=2',
      null,
    ]);
    expect(await sent({ json: { q: '{q}', n: column('n') } })).toEqual([
      'POST',
      'application/json',
      '{"q":"ü \\"x\\"","n":2}',
      null,
    ]);
    expect(await sent({ method: 'put', body: '{"a":{"n":{n}}}', headers: { 'X-N': '{n}' } })).toEqual([
      'PUT',
      'text/plain; charset=utf-8',
      '{"a":{"n":2}}',
      '2',
    ]);
  });

  test('follows redirects, and keeps its headers from another site', async () => {
    const other = await site(echo);
    const { origin } = await site({ '/go': { status: 302, headers: { location: `${other.origin}/there` } } });
    const query = from().fetch(wget(`${origin}/go`, { form: { a: 1 }, headers: { 'x-key': 'k' } }));
    expect(
      await rowsOf(query.select({ uri: S.uri, method: S('method').text, key: S('x-key').text })),
    ).toEqual([{ uri: `${other.origin}/there`, method: 'GET', key: null }]);
  });

  test('reads files afresh each time', async () => {
    const folder = tempFolder();
    for (const text of ['one', 'two']) {
      writeFileSync(join(folder, 'a b.html'), `<p>${text}`);
      expect(await textsOf(wget('file:a b.html'), { baseDir: folder, cacheDir: folder })).toEqual([text]);
    }
  });

  test.each([
    ['a.htm', 'Saved: <Item>x</Item>', 'item'],
    ['a.xml', '<Item>x</Item>', 'Item'],
    ['a', '<base href="http://shop.test/"><Item>x</Item>', 'item'],
  ])('knows the format of the file %s', async (name, content, selector) => {
    const baseDir = tempFolder();
    writeFileSync(join(baseDir, name), content);
    const query = from()
      .wget(`file:${name}`)
      .select({ code: S(selector).code });
    expect(await rowsOf(query, { baseDir })).toEqual([{ code: `<${selector}>x</${selector}>` }]);
  });

  test('reads s3 and s3n', async () => {
    const { origin } = await site({ '/bucket/a.html': '<p>stored' });
    const environment = {
      AWS_ENDPOINT_URL: origin,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
    for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await textsOf([wget('s3://bucket/a.html'), wget('s3n://bucket/a.html')])).toEqual([
      'stored',
      'stored',
    ]);
  });

  test('reads ftp, and connects for the data only to the same host', async () => {
    const transfers = [];
    const data = await listen((socket) => transfers.push(socket.on('error', () => {})));
    const port = await listen((socket) => {
      socket.on('error', () => {}).write('220 Ready\r\n');
      socket.on('data', async (line) => {
        const [verb, argument] = String(line).trim().split(' ');
        if (verb === 'RETR' && argument === 'pub/a.txt') {
          socket.write('150 Sending\r\n');
          await vi.waitUntil(() => transfers.length > 0);
          return transfers.pop().end('by ftp', () => socket.write('226 Done\r\n'));
        }
        const replies = {
          USER: '331 Go on',
          PASS: '230 In',
          TYPE: '200 Fine',
          PASV: `227 (127,0,0,2,${data >> 8},${data & 255})`,
        };
        socket.write(`${replies[verb] ?? '550 No'}\r\n`);
      });
    });
    expect(await textsOf(wget(`ftp://127.0.0.1:${port}/pub/a.txt`), { network: 'public' })).toEqual([
      'by ftp',
    ]);
    await expect(textsOf(wget(`ftp://127.0.0.1:${port}/gone`))).rejects.toThrow('550 No');
  });
});

test('oauthSign signs as OAuth 1.0a prescribes', async () => {
  const { origin } = await site(echo);
  const secrets = {
    OAUTH_CONSUMER_KEY: 'consumer-1',
    OAUTH_CONSUMER_SECRET: 'hush-1',
    OAUTH_TOKEN: 'token-1',
    OAUTH_TOKEN_SECRET: 'hush-2',
  };
  const query = from().fetch(oauthSign(wget(`${origin}/api?q=a+b`, { form: { n: 1 } })));
  const [{ header }] = await rowsOf(query.select({ header: S('authorization').text }), { secrets });
  const { oauth_signature, ...fields } = Object.fromEntries(
    [...header.matchAll(/(\w+)="(.*?)"/g)].map((match) => match.slice(1)),
  );
  const parameters = Object.entries({ ...fields, q: 'a%20b', n: 1 })
    .map((pair) => pair.join('='))
    .sort()
    .join('&');
  const base = ['POST', `${origin}/api`, parameters].map(encodeURIComponent).join('&');
  expect(fields).toMatchObject({ oauth_consumer_key: 'consumer-1', oauth_token: 'token-1' });
  expect(decodeURIComponent(oauth_signature)).toBe(
    createHmac('sha1', 'hush-1&hush-2').update(base).digest('base64'),
  );
});

test('delay and randomDelay hold a chain back', async () => {
  const { origin } = await site(() => String(performance.now()));
  const [a, b, c] = await textsOf([
    wget(origin),
    delay(100),
    wget(origin),
    randomDelay(50, 80),
    wget(origin),
  ]);
  expect(b - a).toBeGreaterThan(98);
  expect(c - b).toBeGreaterThan(48);
});

describe('errors', () => {
  test('outside try, the query fails after its retries and leaves the page', async () => {
    const { origin, asked } = await site({ '/': { status: 500, body: 'Sorry' } });
    const { error, folder, metrics } = await attempt(from().wget(origin), { retries: 1 });
    const [file] = readdirSync(join(folder, 'failures'));
    expect(error.message).toBe(
      `clause 1 (fetch): wget: ${origin}/ answers 500 (2 tries); see ${join(folder, 'failures', file)}`,
    );
    expect(readFileSync(join(folder, 'failures', file), 'utf8')).toBe('Sorry');
    expect([asked.length, metrics.failures]).toEqual([2, 2]);
  });

  test('a fault that passes costs only a retry', async () => {
    let count = 0;
    const { origin } = await site({ '/': () => (count++ === 0 ? { status: 502 } : 'fine') });
    expect(await textsOf(wget(origin))).toEqual(['fine']);
  });

  test('try gives an error page after three retries', async () => {
    const { origin, asked } = await site({ '/': { status: 500, body: '<h1>Sorry</h1>' } });
    const query = from()
      .fetch(try_(wget(origin)))
      .select({ h: S('h1').text, status: S.status, error: S.error, uri: S.uri });
    expect(await rowsOf(query)).toEqual([
      { h: null, status: 500, error: `wget: ${origin}/ answers 500`, uri: `${origin}/` },
    ]);
    expect(asked).toHaveLength(4);
  });

  test.each([
    [undefined, 2],
    [true, 1],
  ])('with cacheError %s, two runs ask %i times', async (cacheError, requests) => {
    const { origin, asked } = await site({});
    const cacheDir = tempFolder();
    for (const _ of [1, 2]) await textsOf(try_(wget(origin), { cacheError }), { cacheDir, cacheDays: 1 });
    expect(asked).toHaveLength(requests);
  });

  test('under try, neither a bad URL nor a damaged file ends the query', async () => {
    const { origin } = await site({ '/': { type: 'application/json', body: '{"a":' } });
    const query = from(['n/a', origin])
      .fetch(try_(wget('{_}')))
      .select({ error: S.error });
    const { rows, notices } = await attempt(query);
    expect(rows[0].error).toContain('wget needs a URL');
    expect([rows[1].error]).toEqual(notices);
    expect(notices[0]).toContain('cannot be read as json');
  });

  test('a timeout ends an action', async () => {
    const { origin } = await site({ '/': () => new Promise(() => {}) });
    await expect(textsOf(wget(origin, { timeout: 200 }), { retries: 0 })).rejects.toThrow(
      'wget: it took over 0.2 s',
    );
  });

  test('mustHaveTitle is off unless it is asked for', async () => {
    const { origin } = await site({ '/': '<p>bare', '/titled': '<title>T</title>' });
    expect(await textsOf([wget(origin), wget(`${origin}/titled`, { filter: mustHaveTitle })])).toEqual([
      'bare',
      'T',
    ]);
    await expect(textsOf(wget(origin, { filter: mustHaveTitle }), { retries: 0 })).rejects.toThrow(
      'does not pass the filter',
    );
  });

  test('a browser check is not taken for the page', async () => {
    const { origin } = await site({
      '/': '<title>Just a moment...</title><p>Checking your browser before accessing the site.',
    });
    await expect(textsOf(wget(origin))).rejects.toThrow('answers with a check that blocks robots');
  });
});

test('loop ends quietly at the first error or at a stated limit, and fails at the default one', async () => {
  let count = 0;
  const { origin } = await site({ '/': () => `<p class="${++count === 3 ? 'end' : 'more'}">${count}` });
  expect(await textsOf(loop([wget(origin), assert('p.more')]))).toEqual(['1', '2', '3']);
  expect(await textsOf(loop(wget(origin), { limit: 2 }))).toEqual(['4', '5']);
  await expect(textsOf(loop(wget(origin)))).rejects.toThrow('a loop stopped at 500 rounds');
});

test('if chooses by the current page and the row', async () => {
  const { origin } = await site(({ path }) => path.slice(1));
  const chain = [
    wget(`${origin}/a`, { keep: false }),
    if_(S.text.eq(column('_')), wget(`${origin}/same`), wget(`${origin}/other`)),
  ];
  expect(await rowsOf(from(['a', 'b']).fetch(chain).select({ text: S.text }))).toEqual([
    { _: 'a', text: 'same' },
    { _: 'b', text: 'other' },
  ]);
});

test('an action of the user’s own shares the chain’s cookies and exports pages', async () => {
  const { origin } = await site({
    '/login': { headers: { 'set-cookie': 'id=7' }, body: 'in' },
    '/who': ({ headers, url }) => `${headers.cookie} ${url.search}`,
  });
  const shout = defineAction('shout', async ({ fetch }, url) => {
    const { body, uri } = await fetch(url);
    return { uri, contentType: 'text/plain', body: String(body).toUpperCase() };
  });
  const query = from(['x']).fetch([wget(`${origin}/login`, { keep: false }), shout(`${origin}/who?{_}`)]);
  const { rows, metrics } = await attempt(query.select({ text: S.text }));
  expect([rows, metrics.browsersStarted]).toEqual([[{ _: 'x', text: 'ID=7 ?X' }], 0]);
});

test('a secret reaches the site, and neither the plan, the cache, a message nor another account', async () => {
  const { origin, asked } = await site({
    '/': '<form><input name="key"></form>',
    '/?key=open+sesame%21': '<a href="/next?key=open%20sesame!">open sesame!</a>',
    '/next': { status: 403, body: 'bad key open sesame!' },
  });
  const cacheDir = tempFolder();
  const query = from()
    .fetch([wget(origin), submitForm('form', { key: secret('KEY') })])
    .select({ uri: S.uri });
  const options = { cacheDir, secrets: { KEY: 'open sesame!' } };
  expect(await rowsOf(query, options)).toEqual([{ uri: `${origin}/?key=[KEY]` }]);
  const { error } = await attempt(query.wgetJoin(S('a')), options);
  expect(asked.at(-1)).toBe('/next?key=open%20sesame!');
  expect(error.message).toContain('/next?key=[KEY] answers 403');

  const stored = readdirSync(cacheDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)))
    .map((bytes) => String(bytes[0] === 0x1f ? gunzipSync(bytes) : bytes));
  expect(stored.join()).toContain('bad key');
  expect(stored.join() + JSON.stringify(query)).not.toContain('sesame');
  await rowsOf(query, { cacheDir, secrets: { KEY: 'another' } });
  expect(asked.at(-1)).toBe('/?key=another');
});
