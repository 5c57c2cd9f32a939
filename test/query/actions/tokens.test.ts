import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { A, column, from, S, secret, template, wget } from '../../../query.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, site } from '../runs.ts';

/** As PHP writes it, with its slashes escaped. */
const json = (value, rest = {}) => ({
  type: 'application/json',
  body: JSON.stringify(value).replaceAll('/', '\\/'),
  ...rest,
});

function storedIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)))
    .map((bytes) => String(bytes[0] === 0x1f ? gunzipSync(bytes) : bytes))
    .join();
}

/** An API that repeats its token in links and in errors. */
async function api({
  sent = { json: { password: secret('PW') } },
  answer = (token) => json({ token }),
  read = S('token').text,
} = {}) {
  const state = { issued: [], valid: undefined, isDown: false };
  const { origin } = await site(({ path, url }) => {
    if (path === '/robots.txt') return undefined;
    if (path === '/enter') {
      state.issued.push(randomBytes(12).toString('hex'));
      state.valid = `t/${state.issued.at(-1)}`;
      return answer(state.valid);
    }
    const token = url.searchParams.get('t');
    if (token !== state.valid) return { status: 401 };
    if (path === '/list')
      return json({ items: [1, 2].map((n) => `/item/${n}?t=${encodeURIComponent(token)}`) });
    return state.isDown && path === '/item/2' ? json({ token }, { status: 410 }) : json({ path, token });
  });
  const query = from()
    .fetch(wget(`${origin}/enter`, sent))
    .savePages()
    .select({ token: read })
    .wget(template`${origin}/list?t=${column('token')}`)
    .join(S('items'), wget(A.text))
    .savePages()
    .select({ path: S('path').text, uri: S.uri })
    .remove('token');
  const cacheDir = tempFolder();
  const run = async (options = {}) => {
    const { rows, error, notices } = await attempt(query, {
      cacheDir,
      secrets: { PW: 'right-password' },
      ...options,
    });
    const written = storedIn(cacheDir) + JSON.stringify([rows, error?.message, notices]);
    expect(state.issued.filter((token) => written.includes(token))).toEqual([]);
    return error?.message ?? rows.map(({ path }) => path);
  };
  return { state, run };
}

const ITEMS = ['/item/1', '/item/2'];

test.each([
  ['its JSON', {}],
  ['a field of any name', { answer: (data) => json({ data }), read: S('data').text }],
  [
    'a header',
    { answer: (token) => json({}, { headers: { 'x-auth-token': token } }), read: S.header('x-auth-token') },
  ],
  ['plain text', { answer: (body) => ({ type: 'text/plain', body }), read: S.text }],
  [
    'the answer to a client secret',
    { sent: { form: { grant_type: 'client_credentials', client_secret: secret('PW') } } },
  ],
  ['the answer to a password that the query spells out', { sent: { json: { user: { password: 'plain' } } } }],
])(
  'a login’s token in %s is nowhere in the clear, and runs resume and repeat with it',
  async (_, options) => {
    const { state, run } = await api(options);
    state.isDown = true;
    expect(await run()).toMatch(/item\/2\?t=\[token-\w+\] answers 410/);
    state.isDown = false;
    expect([await run(), await run({ offline: true }), await run({ cacheDays: 1 })]).toEqual([
      ITEMS,
      ITEMS,
      ITEMS,
    ]);
    expect(state.issued).toHaveLength(1);
    expect([await run(), state.issued.length]).toEqual([ITEMS, 2]);
  },
);

test('a run whose token has expired starts again with a new one', async () => {
  const { state, run } = await api();
  state.isDown = true;
  await run();
  Object.assign(state, { isDown: false, valid: undefined });
  expect([await run(), await run()]).toEqual([expect.stringContaining('was lost'), ITEMS]);
});

test('the IDs in a login’s answer are not taken for tokens', async () => {
  const id = '3f2b8c1e-9d4a-4c57-8e21-6a7b0c9d1e2f';
  const { origin } = await site({ '/enter': json({ user: { accountId: id } }), [`/${id}`]: 'mine' });
  const query = from()
    .fetch(wget(`${origin}/enter`, { json: { password: 'plain' } }))
    .wget(template`${origin}/${S('accountId').text}`)
    .select({ uri: S.uri });
  expect((await attempt(query)).rows).toEqual([{ uri: `${origin}/${id}` }]);
});
