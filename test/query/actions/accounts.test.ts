import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { A, from, S, secret, template, wget } from '../../../query.ts';
import { unpackText } from '../../../shared/storage/stored-json.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, rowsOf, site } from '../runs.ts';

test.each([
  ['href', '<a href="item">a</a>', (q) => q.wgetJoin(S('a'))],
  ['an attribute', '<a href="item">a</a>', (q) => q.join(S('a'), wget(A.attr('href')))],
  ['JSON', { type: 'application/json', body: '{"a":["item"]}' }, (q) => q.wgetJoin(S('a'))],
])(
  'a relative link in %s keeps the secret of its page’s path, which is not stored',
  async (_, list, follow) => {
    const folder = '/open%20sesame/%C3%B6';
    const { origin } = await site({ [`${folder}/list`]: list, [`${folder}/item`]: 'mine' });
    const start = from().wget(template`${origin}/${secret('KEY')}/list`);
    const options = { cacheDir: tempFolder(), secrets: { KEY: 'open sesame/ö' }, cacheDays: 1 };
    await rowsOf(start, options);
    expect(await rowsOf(follow(start).select({ uri: S.uri, text: S.text }), options)).toEqual([
      { uri: `${origin}/[KEY]/item`, text: 'mine' },
    ]);
    const stored = readdirSync(options.cacheDir, { recursive: true })
      .filter((name) => name.endsWith('.gz'))
      .map((name) => String(gunzipSync(readFileSync(join(options.cacheDir, name)))));
    expect([stored.length, stored.join().includes('sesame')]).toEqual([2, false]);
  },
);

test('a page that happens to hold one query’s secret is whole for another query', async () => {
  const { origin } = await site({ '/login': 'in', '/news': 'ask the admin' });
  const news = (q) => q.wget(`${origin}/news`).select({ text: S.text });
  const loggedIn = news(from().fetch(wget(`${origin}/login`, { form: { user: secret('NAME') } })));
  const cacheDir = tempFolder();
  const whole = [{ text: 'ask the admin' }];
  expect(await rowsOf(loggedIn, { cacheDir, secrets: { NAME: 'admin' } })).toEqual(whole);
  expect(await rowsOf(loggedIn, { cacheDir, secrets: { NAME: 'guest' } })).toEqual(whole);
  expect(await rowsOf(news(from()), { cacheDir })).toEqual(whole);
});

test.each([
  ['secret', { headers: { key: secret('KEY') } }, (key) => ({ secrets: { KEY: key } })],
  ['credential', {}, (key, origin) => ({ credentials: { [origin]: { headers: { key } } } })],
])('a failed run is not resumed with another %s', async (_, sent, optionsFor) => {
  const { origin } = await site(({ path, headers }) =>
    path === '/2' && headers.key === 'wrong-key' ? undefined : String(headers.key === 'right-key'),
  );
  const query = from([1, 2])
    .fetch(wget(`${origin}/{_}`, sent))
    .select({ isIn: S.text });
  const { rows, folder } = await attempt(query, optionsFor('wrong-key', origin));
  expect(rows).toEqual([{ _: 1, isIn: 'false' }]);
  expect(await rowsOf(query, { cacheDir: folder, ...optionsFor('right-key', origin) })).toEqual([
    { _: 1, isIn: 'true' },
    { _: 2, isIn: 'true' },
  ]);
});

test.each([
  ['its checkpoint', 0],
  ['the rows that it spills', 600_000],
])('a failed run keeps a secret that a page repeats out of %s, and resumes with it', async (_, padding) => {
  const key = 'open "sesame" now';
  let isUp = false;
  const item = { path: 'item', key, asJson: JSON.stringify(key), padding: 'x'.repeat(padding) };
  const { origin } = await site({
    '/list': { type: 'application/json', body: JSON.stringify({ items: [item, item] }) },
    '/item': () => (isUp ? 'found' : undefined),
  });
  const query = from()
    .fetch(wget(`${origin}/list`, { headers: { key: secret('KEY') } }))
    .join(S('items'), wget(A('path').text))
    .select({ key: A('key').text, text: S.text });
  const options = { cacheDir: tempFolder(), secrets: { KEY: key } };

  expect((await attempt(query, options)).error.message).toContain('404');
  const stored = readdirSync(options.cacheDir, { recursive: true })
    .filter((name) => /checkpoint$|spill\//.test(name))
    .map((name) => unpackText(readFileSync(join(options.cacheDir, name))))
    .join();
  expect([stored.includes('asJson'), stored.includes('sesame')]).toEqual([true, false]);
  isUp = true;
  expect(await rowsOf(query, options)).toEqual(Array(2).fill({ key, text: 'found' }));
});
