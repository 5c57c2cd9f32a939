import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import {
  A,
  click,
  from,
  paginate,
  S,
  secret,
  submitForm,
  textInput,
  try_,
  visit,
  wget,
} from '../../../query.ts';
import { attempt, rowsOf, site } from '../runs.ts';

const FORM =
  '<form method="post" action="/login"><input name="user"><input type="password" name="pw"><button>Go</button></form>';
const secrets = { PW: 'right-password' };
const items = (count) => Array.from({ length: count }, (_, id) => ({ title: `Item ${id}` }));

/** A shop for members. A login lasts for `lasts` items, and others get `stranger`. */
async function shop({
  count = 3,
  lasts = Infinity,
  robots,
  stranger = { status: 302, headers: { location: '/login' } },
} = {}) {
  const state = { sessions: new Map(), logins: 0, isDown: false };
  const member = (path, left, cookie) => {
    const frame = '<a href="/logout">Log out</a> <a href="/item/0/delete">Delete</a>';
    if (path === '/logout') state.sessions.delete(cookie);
    if (!/^\/item\/\d+$/.test(path))
      return (
        frame +
        items(count)
          .map((_, id) => `<a class="item" href="/item/${id}">.</a>`)
          .join('')
      );
    state.sessions.set(cookie, left - 1);
    return state.isDown && path === '/item/2' ? { status: 410 } : `${frame}<h1>Item ${path.slice(6)}</h1>`;
  };
  const served = await site(({ path, method, body, headers: { cookie } }) => {
    if (path === '/robots.txt') return robots;
    if (path === '/favicon.ico') return undefined;
    const left = state.sessions.get(cookie);
    if (path !== '/login') return left > 0 ? member(path, left, cookie) : stranger;
    if (method === 'POST') state.logins++;
    if (!body.includes(secrets.PW)) return FORM;
    const fresh = `session=${randomUUID()}`;
    state.sessions.set(fresh, lasts);
    return { status: 303, headers: { 'set-cookie': `${fresh}; HttpOnly`, location: '/home' } };
  });
  const login = [wget(`${served.origin}/login`), submitForm('form', { user: 'ann', pw: secret('PW') })];
  const list = from().fetch([login, wget(`${served.origin}/list`)]);
  const titles = (start = list, get = wget(A.href)) =>
    start.join(S('a.item'), get).select({ title: S('h1').text });
  return { ...served, state, login, list, titles };
}

test('one login serves every page of a later join, and its pages can be read offline', async () => {
  const { state, titles } = await shop({ count: 200 });
  const { rows, metrics, folder: cacheDir } = await attempt(titles(), { secrets });
  expect([rows, metrics.failures]).toEqual([items(200), 0]);
  expect([await rowsOf(titles(), { secrets, cacheDir, offline: true }), state.logins]).toEqual([rows, 1]);
});

test('a login that came from the cache is made again when a page that is not there needs it', async () => {
  const { state, list, titles } = await shop();
  const { folder: cacheDir } = await attempt(list, { secrets });
  expect([await rowsOf(titles(), { secrets, cacheDir, cacheDays: 1 }), state.logins]).toEqual([items(3), 2]);
});

test('explore keeps a login of an earlier clause, and follows no link that logs out or deletes', async () => {
  const { origin, login, asked } = await shop();
  const query = from()
    .fetch(login)
    .wget(`${origin}/list`)
    .wgetExplore(S('a'))
    .select({ title: S('h1').text });
  expect(await rowsOf(query, { secrets })).toEqual([{ title: null }, ...items(3)]);
  expect(asked.filter((path) => /logout|delete/.test(path))).toEqual([]);
});

test('a login may land on a page that robots.txt closes, and fails if it is closed itself', async () => {
  const { titles, asked } = await shop({ robots: 'User-agent: *\nDisallow: /home' });
  expect([await rowsOf(titles(), { secrets }), asked.includes('/home')]).toEqual([items(3), false]);
  const { list } = await shop({ robots: 'User-agent: *\nDisallow: /login' });
  await expect(rowsOf(list, { secrets })).rejects.toThrow('the login was not made: wget: robots.txt');
});

test('a wrong password is tried once, and fails the query in spite of try', async () => {
  const { origin, state, login } = await shop();
  const { error } = await attempt(from().fetch(try_(login)), { secrets: { PW: 'wrong' } });
  expect([error.message, state.logins]).toEqual([
    expect.stringContaining(`the login at ${origin}/login failed`),
    1,
  ]);
});

test('an API that refuses a password with status 200 fails the query', async () => {
  const { origin } = await site({
    '/': { type: 'application/json', body: '{"error":"Invalid username or password"}' },
  });
  const query = from().fetch(wget(origin, { json: { password: secret('PW') } }));
  await expect(rowsOf(query, { secrets })).rejects.toThrow(`the login at ${origin}/ failed`);
});

test.each([
  ['a redirect', undefined],
  ['the form in its place', FORM],
  ['401', { status: 401 }],
  ['404', { status: 404 }],
  ['a teaser', '<h1>Item</h1>'],
])('a login that ends halfway with %s fails, and the next run logs in again', async (_, stranger) => {
  const { origin, state, list, titles } = await shop({ lasts: 2, stranger });
  const query = titles(list, try_(wget(A.href)));
  const { rows, error, folder: cacheDir } = await attempt(query, { secrets, concurrency: 1 });
  expect([rows, error.message]).toEqual([
    items(2),
    expect.stringContaining(`the login at ${origin}/login was lost`),
  ]);
  expect([await rowsOf(query, { secrets, cacheDir }), state.logins]).toEqual([items(3), 2]);
});

test('a run resumes with its cookies, which are nowhere in the clear', async () => {
  const { state, titles } = await shop();
  state.isDown = true;
  const { folder: cacheDir } = await attempt(titles(), { secrets });
  const stored = readdirSync(cacheDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)))
    .map((bytes) => String(bytes[0] === 0x1f ? gunzipSync(bytes) : bytes));
  expect(stored.join()).not.toContain([...state.sessions.keys()][0].slice('session='.length));
  state.isDown = false;
  expect([await rowsOf(titles(), { secrets, cacheDir }), state.logins]).toEqual([items(3), 1]);
});

test('cookies pass between plain HTTP and the browser, where a wrong password fails too', async () => {
  const { origin, state, list, titles } = await shop({ count: 1, robots: 'User-agent: *\nDisallow: /home' });
  const typed = from().fetch([
    visit(`${origin}/login`),
    textInput('[name=pw]', secret('PW')),
    click('button'),
    visit(`${origin}/list`),
  ]);
  expect(await rowsOf(titles(typed), { secrets })).toEqual(items(1));
  expect([await rowsOf(titles(list, visit(A.href)), { secrets }), state.logins]).toEqual([items(1), 2]);
  await expect(rowsOf(typed, { secrets: { PW: 'wrong' } })).rejects.toThrow(
    `the login at ${origin}/login failed`,
  );
});

test.each([
  ['after a redirect', undefined],
  ['in its place', `<h1>Please log in</h1>${FORM}`],
])('a login page %s fails a query that has not logged in, unless it is wanted', async (_, stranger) => {
  const { origin } = await shop({ stranger });
  const url = `${origin}/list`;
  const message = `${url} gives a login page, and the query has not logged in`;
  await expect(rowsOf(from().wget(url))).rejects.toThrow(message);
  expect(
    await rowsOf(
      from()
        .fetch(try_(wget(url)))
        .select({ error: S.error }),
    ),
  ).toEqual([{ error: `wget: ${message}` }]);
  expect(await rowsOf(from().fetch(wget(url, { login: false })))).toHaveLength(1);
  const later = from()
    .wget(url)
    .fetch(wget(`${origin}/login`, { form: { pw: secret('PW') } }));
  expect(await rowsOf(later, { secrets })).toHaveLength(1);
});

test('explore leaves out a link that needs a login, and paginate and visit fail at one', async () => {
  const { origin } = await site({
    '/': '<a href="/account">Next</a>',
    '/account': { status: 302, headers: { location: '/login' } },
    '/login': FORM,
  });
  expect(await attempt(from().wget(origin).wgetExplore(S('a')))).toMatchObject({
    rows: [{}],
    metrics: { refusals: 1 },
    error: undefined,
  });
  for (const chain of [[wget(origin), paginate()], visit(`${origin}/account`)])
    await expect(rowsOf(from().fetch(chain))).rejects.toThrow('gives a login page');
});

test('searches that live in a session stay apart in later clauses, also after a common first page', async () => {
  const terms = new Map();
  const { origin } = await site(({ path, body, url, headers: { cookie = `s=${randomUUID()}` } }) => {
    if (body) terms.set(cookie, body.slice(2));
    const page = Number(url.searchParams.get('page'));
    const results = `<li>${terms.get(cookie)} ${page}</li>${page < 1 ? '<a href="/find?page=1">Next</a>' : ''}`;
    return {
      headers: { 'set-cookie': cookie },
      body: path === '/find' ? results : '<form method="post" action="/find"><input name="q"></form>',
    };
  });
  const search = [wget(origin), submitForm('form', { q: '{_}' })];
  const start = from(['ash', 'elm']);
  for (const query of [
    start.fetch(search).wgetExplore(S('a')),
    start.wget(origin).fetch(search).wgetExplore(S('a')),
    start.fetch(wget(origin, { form: { q: 'first' } })).fetch([search, paginate()]),
  ]) {
    const rows = await rowsOf(query.select({ hit: S('li').text }));
    expect(rows.map(({ hit }) => hit)).toEqual(['ash 0', 'ash 1', 'elm 0', 'elm 1']);
  }
});
