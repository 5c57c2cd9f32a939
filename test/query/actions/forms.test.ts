import { describe, expect, test } from 'vitest';
import { A, from, paginate, S, submitForm, wget } from '../../../query.ts';
import { attempt, rowsOf, site } from '../runs.ts';

/** What the server gets when the form is sent. */
async function sent(form, ...args) {
  let got;
  const { origin } = await site({
    '/': form,
    '/to': ({ method, url, body, headers }) => {
      got = { method, query: url.search, body, type: headers['content-type'] };
      return 'ok';
    },
  });
  await rowsOf(from().fetch([wget(origin), submitForm('form', ...args)]), { retries: 0 });
  return got;
}

describe('submitForm', () => {
  test('replaces the query, leaves out disabled fields and uses the page’s encoding', async () => {
    const form =
      '<form action=""><input type="hidden" name="page" value="2"><input name="off" value="1" disabled><input name="q"></form>';
    const { origin, asked } = await site({ '/find': { type: 'text/html; charset=iso-8859-1', body: form } });
    const rows = await rowsOf(
      from(['ü', '日']).fetch([wget(`${origin}/find?page=1`), submitForm('form', { q: '{_}' })]),
    );
    expect(asked.filter((path) => path !== '/find?page=1').sort()).toEqual([
      '/find?page=2&q=%26%2326085%3B',
      '/find?page=2&q=%FC',
    ]);
    expect(rows).toHaveLength(2);
  });

  const controls = `<form id="f" action="/to" method="post"><input type="checkbox" name="a" checked><input type="checkbox" name="b" value="1">
    <input type="radio" name="r" value="x" checked><label><input type="radio" name="r" value="y"> Why</label>
    <select name="s"><option disabled>-<option>First<option value="2">Second</select>
    <select name="m" multiple><option selected>p<option>q<option selected>r</select><textarea name="t">\na\n b</textarea>
    <fieldset disabled><input name="no"></fieldset><input type="reset" name="reset"><button name="go" value="1">Go</button>
    <button id="peek" name="go" value="2" formmethod="get">Peek</button></form><input form="f" name="far" value="z">`;

  test('sends what a browser would send', async () => {
    expect(await sent(controls)).toMatchObject({
      method: 'POST',
      body: 'a=on&r=x&s=First&m=p&m=r&t=a%0D%0A+b&go=1&far=z',
    });
  });

  test('chooses by value or label, and presses the given button', async () => {
    const fields = { a: false, b: true, r: 'Why', s: 'Second', m: ['q'], t: '' };
    expect(await sent(controls, fields, { button: '#peek' })).toMatchObject({
      method: 'GET',
      query: '?b=1&r=y&s=2&m=q&t=&go=2&far=z',
    });
  });

  test('sends multipart bodies', async () => {
    const { body, type } = await sent(
      '<form action="/to" method="POST" enctype="multipart/form-data"><input name="q"></form>',
      { q: 'é 100%' },
    );
    expect([...(await new Response(body, { headers: { 'content-type': type } }).formData())]).toEqual([
      ['q', 'é 100%'],
    ]);
  });

  test('names the fields and choices that there are', async () => {
    await expect(sent(controls, { query: 'x' })).rejects.toThrow(
      'no enabled field query; it has: a, b, r, s, m, t',
    );
    await expect(sent(controls, { r: 'z' })).rejects.toThrow('r offers no "z", only "x", "y"');
  });
});

test('two searches at once keep their own sessions, and their POSTs are not taken for one', async () => {
  const terms = [];
  const { origin } = await site({
    '/': '<form method="post" action="/search"><input name="q"></form>',
    '/search': ({ body, headers }) => {
      const fields = new URLSearchParams(body);
      const session = fields.has('q') ? terms.push(fields.get('q')) - 1 : Number(headers.cookie.slice(2));
      const page = Number(fields.get('page') ?? 1);
      const next =
        page < 3 ? `<form method="post"><button name="page" value="${page + 1}">Next</button></form>` : '';
      return { headers: { 'set-cookie': `s=${session}` }, body: `<li>${terms[session]} ${page}</li>${next}` };
    },
  });
  const query = from(['ash', 'elm']).fetch([
    wget(origin),
    submitForm('form', { q: '{_}' }),
    paginate('button[name=page]'),
  ]);
  const { rows, metrics } = await attempt(query.select({ hit: S('li').text }));
  expect(rows.map(({ hit }) => hit)).toEqual(['ash 1', 'ash 2', 'ash 3', 'elm 1', 'elm 2', 'elm 3']);
  expect(metrics.browsersStarted).toBe(0);
});

describe('a list that repeats its last page for ever', () => {
  async function results({ stated = 50, emptyTimes = 1 }) {
    let empties = 0;
    return site({
      '/find': ({ url }) => {
        const page = Number(url.searchParams.get('page'));
        const count = page === 3 && empties++ < emptyTimes ? 0 : 10;
        const items = Array.from(
          { length: count },
          (_, rank) => `<li>${Math.min(page, 5) * 10 - 10 + rank}</li>`,
        );
        return `<p id="total">${stated} results</p><ol>${items.join('')}</ol><a class="next" href="?page=${page + 1}">Next</a>`;
      },
    });
  }
  const paged = (origin, options) =>
    from()
      .fetch([
        wget(`${origin}/find?page=1`),
        paginate('a.next', { items: 'li', total: S('#total').text, ...options }),
      ])
      .flatSelect(S('li'), { n: A.text.toNumber() });
  const fifty = Array.from({ length: 50 }, (_, n) => ({ n }));

  test('paginate retries the empty page and stops on the repeat', async () => {
    const { origin, asked } = await results({});
    expect(await attempt(paged(origin))).toMatchObject({ rows: fifty, notices: [] });
    expect(asked.map((path) => path.at(-1)).join('')).toBe('1233456');
  });

  test('a shortfall against the stated total fails the query, offline too, until it is accepted', async () => {
    const { origin } = await results({ stated: 57, emptyTimes: 0 });
    const message = `${origin}/find?page=1 states 57 results, and its pages gave 50`;
    const { error, folder: cacheDir } = await attempt(paged(origin));
    expect(error.message).toContain(message);
    await expect(rowsOf(paged(origin), { cacheDir, offline: true })).rejects.toThrow(message);
    expect(await attempt(paged(origin), { cacheDir, offline: true, acceptChange: true })).toMatchObject({
      rows: fifty,
      notices: [message],
      error: undefined,
    });
  });

  test('a limit that the user set is no shortfall', async () => {
    const { origin } = await results({});
    expect(await attempt(paged(origin, { limit: 2 }))).toMatchObject({
      rows: fifty.slice(0, 20),
      notices: [],
    });
  });

  test('explore does the same with a filter', async () => {
    const { origin } = await results({});
    const query = from()
      .wget(`${origin}/find?page=1`)
      .explore(S('a.next'), wget(A.href, { filter: S('li').exists }));
    expect(await rowsOf(query.flatSelect(S('li'), { n: A.text.toNumber() }))).toEqual(fifty);
  });
});

test('paginate follows the Link header or a path, with the request’s own headers', async () => {
  const { origin } = await site({
    '/api': ({ url, headers }) => {
      const page = Number(url.searchParams.get('page'));
      const next = page < 2 && headers['x-key'] ? `?page=${page + 1}` : null;
      const body = JSON.stringify({ items: [{ page }], meta: { more: next } });
      return { type: 'application/json', headers: next && { link: `<${next}>; rel="next"` }, body };
    },
  });
  for (const paging of [paginate(), paginate('meta.more')]) {
    const query = from().fetch([wget(`${origin}/api`, { headers: { 'x-key': 'k' } }), paging]);
    expect(await rowsOf(query.select({ n: S('page').value }))).toEqual([{ n: 0 }, { n: 1 }, { n: 2 }]);
  }
  const { notices } = await attempt(from().fetch(wget(`${origin}/api`, { headers: { 'x-key': 'k' } })));
  expect(notices).toEqual([expect.stringContaining('which paginate() would follow')]);
});

test('a next page that is denied or missing fails the query, and a missing one can be accepted as the end', async () => {
  const { origin } = await site({
    '/a': '<a href="/403">Next</a>',
    '/b': '<a href="/404">Next</a>',
    '/403': { status: 403 },
  });
  const paged = (path) => from().fetch([wget(origin + path), paginate()]);
  await expect(rowsOf(paged('/a'))).rejects.toThrow('paging failed after 1 pages');
  const { error, folder: cacheDir } = await attempt(paged('/b'));
  expect(error.message).toContain('/404 answers 404, though the page before names it as its next');
  expect(await rowsOf(paged('/b'), { cacheDir, offline: true, acceptChange: true })).toHaveLength(1);
});

test('paginate follows a link object in JSON, and a cursor that is no URL fails the query', async () => {
  const json = (value) => ({ type: 'application/json', body: JSON.stringify(value) });
  const { origin } = await site({
    '/linked': json({ _links: { next: { href: '/last' } } }),
    '/last': json({ next: false }),
    '/cursor': json({ next: 'dXNlcjo0Mg==' }),
  });
  const paged = (path) => from().fetch([wget(origin + path), paginate()]);
  expect(await rowsOf(paged('/linked'))).toHaveLength(2);
  await expect(rowsOf(paged('/cursor'))).rejects.toThrow('"dXNlcjo0Mg==", which is no URL');
});
