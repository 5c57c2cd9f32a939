import { beforeAll, describe, expect, test, vi } from 'vitest';
import {
  A,
  click,
  from,
  loadMore,
  loop,
  paginate,
  S,
  snapshot,
  submitForm,
  visit,
  wget,
} from '../../../query.ts';
import { systemClock } from '../../../shared/storage/clock.ts';
import { attempt, site } from '../runs.ts';

const json = (value) => ({ type: 'application/json', body: JSON.stringify(value) });
const framed = (content) => `<title>Shop</title><nav><a href="/">Home</a></nav>${content}`;
const GONE = { status: 404 };
const EMPTY = framed('<ul></ul>');
const NOTICE = '<title>Down for maintenance</title><h1>We will be back soon</h1>';
const UNWORDED = '<h1>Huoltokatko</h1><p>Palaamme pian.</p>';
const LOGIN =
  '<h1>Log in</h1><form method="post"><input name="user"><input type="password" name="pw"></form>';

beforeAll(() => {
  const { sleep } = systemClock;
  const hurried = vi.spyOn(systemClock, 'sleep').mockImplementation((ms, signal) => sleep(ms / 100, signal));
  return () => hurried.mockRestore();
});

/** Three rows a page. `instead` answers for a page, and with `past` every page links to a next. */
async function list({ rows = 12, instead = () => undefined, past = undefined }) {
  const tries = [];
  const served = await site({
    '/list': ({ url, body }) => {
      const page = Number(new URLSearchParams(body || url.search).get('page') ?? 1);
      tries[page] = (tries[page] ?? 0) + 1;
      const items = Array.from({ length: rows }, (_, n) => `<li>Row ${n}</li>`).slice(page * 3 - 3, page * 3);
      const next = `<a class="next" href="?page=${page + 1}">Next</a><form method="post"><button name="page" value="${page + 1}">More</button></form>`;
      const usual = framed(`<ul>${items.join('')}</ul>${past || page * 3 < rows ? next : ''}`);
      return instead(page, tries[page]) ?? (items.length > 0 ? usual : (past ?? GONE));
    },
  });
  return `${served.origin}/list`;
}

async function outcome(query) {
  const { rows, error } = await attempt(query.flatSelect(S('li'), { row: A.text }, { joinType: 'inner' }));
  return error?.message ?? rows.length;
}

const third =
  (answer, times = Infinity) =>
  (page, tries) =>
    page === 3 && tries <= times ? answer : undefined;

describe.each([
  ['paginate', (url) => from().fetch([wget(url), paginate('a.next')])],
  ['paginate with items', (url) => from().fetch([wget(url), paginate('a.next', { items: 'li' })])],
])('%s', (_, paged) => {
  const run = async (options) => outcome(paged(await list(options)));

  test.each([
    ['a 404', GONE],
    ['a 503', { status: 503 }],
    ['a maintenance notice', NOTICE],
    ['a notice in another language', UNWORDED],
    ['an empty list', EMPTY],
    ['an empty list that leads on', framed('<ul></ul><a class="next" href="?page=4">Next</a>')],
  ])('asks again after %s in the middle, and fails by name when it stays', async (_, answer) => {
    expect(await run({ instead: third(answer, 2) })).toBe(12);
    expect(await run({ instead: third(answer) })).toMatch(/paging failed after 2 pages: \S+page=3/);
  });

  test.each([
    ['a 404', GONE],
    ['a maintenance notice', NOTICE],
    ['a notice in another language', UNWORDED],
  ])('fails when a full page links to %s and nothing follows', async (_, answer) => {
    expect(await run({ rows: 9, instead: third(answer) })).toMatch(/after 2 pages: \S+page=3/);
  });

  test('does not take a short page for the last where pages differ in size', async () => {
    const sized = (rows, next) =>
      framed(`<ul>${'<li>Row</li>'.repeat(rows)}</ul><a class="next" href="?page=${next}">Next</a>`);
    const instead = (page) => [undefined, undefined, sized(5, 3), sized(2, 4)][page];
    expect(await run({ rows: 9, instead })).toContain('page=4 answers 404');
  });

  test('fails when the pages that had rows have gone empty too', async () => {
    let isDown = false;
    const instead = (page) => {
      isDown ||= page === 3;
      return isDown ? EMPTY : undefined;
    };
    expect(await run({ instead })).toContain('page=2 has lost its results');
  });

  test.each([
    ['a 404 after a page that is not full', 11, GONE],
    ['an empty list', 12, EMPTY],
    ['a word that there are no results', 12, '<p>No results found.</p>'],
  ])('ends at %s', async (_, rows, past) => {
    expect(await run({ rows, past })).toBe(rows);
  });
});

test.each([
  [json({ items: [], next: null }), 2],
  [json({}), 2],
  [json({ error: 'backend' }), /paging stopped after 1 pages/],
  [GONE, /paging stopped after 1 pages/],
  [UNWORDED, /paging stopped after 1 pages/],
])('an API whose cursor leads to %j gives %s', async (answer, expected) => {
  const { origin } = await site({
    '/api': json({ items: [{ li: 1 }, { li: 2 }], next: '/api?cursor=abc' }),
    '/api?cursor=abc': answer,
  });
  const result = await outcome(from().fetch([wget(`${origin}/api`), paginate()]));
  expect(result).toEqual(typeof expected === 'number' ? expected : expect.stringMatching(expected));
});

test('chapters that are unlike each other are each asked for once', async () => {
  const chapters = [
    '<p>One thing.</p><p>Another.</p>',
    '<pre>first = 1;</pre><pre>second = 2;</pre>',
    '<pre>end</pre>',
  ];
  const { origin, asked } = await site(({ path }) => {
    const number = Number(path.slice(1));
    return chapters[number - 1]?.concat(number < 3 ? `<a href="/${number + 1}">Next</a>` : '');
  });
  const { rows, error } = await attempt(from().fetch([wget(`${origin}/1`), paginate()]));
  expect([rows.length, error, asked]).toEqual([3, undefined, ['/1', '/2', '/3']]);
});

test('explore asks again after a maintenance notice, and fails where the list gives way to another page', async () => {
  const run = async (options) =>
    outcome(
      from()
        .wget(await list(options))
        .wgetExplore(S('a.next')),
    );
  expect([await run({ instead: third(NOTICE, 1) }), await run({ past: EMPTY })]).toEqual([12, 12]);
  expect(await run({ instead: third(NOTICE) })).toContain('page=3 says that the site is down');
  expect(await run({ instead: third(UNWORDED) })).toContain('page=3 is no page of the list');
});

describe('a loop', () => {
  const run = async (options) =>
    outcome(
      from().fetch([
        wget(await list(options), { keep: true }),
        loop(submitForm('form', {}, { button: 'button' })),
      ]),
    );

  test('ends with its list, also at a 404 after a page that is not full', async () => {
    expect([await run({}), await run({ rows: 11, past: GONE })]).toEqual([12, 11]);
  });

  test.each([
    ['a login page', LOGIN, 'gives a login page'],
    ['a 401', { status: 401 }, 'answers 401'],
    ['a 403', { status: 403 }, 'answers 403'],
    ['a 404', GONE, 'answers 404'],
    ['a maintenance notice', NOTICE, 'says that the site is down'],
  ])('fails at %s in the middle', async (_, answer, message) => {
    expect(await run({ instead: third(answer) })).toContain(message);
  });

  test.each([[GONE], [{ status: 503 }], [NOTICE]])('starts again after %j that passes', async (answer) => {
    expect(await run({ instead: third(answer, 1) })).toBe(12);
  });
});

test('in a browser, a login page fails a loop, and paginate loads a broken page again', async () => {
  const looped = [visit(await list({ instead: third(LOGIN) })), loop([snapshot(), click('a.next')])];
  expect(await outcome(from().fetch(looped))).toContain('page=3 gives a login page');
  const paged = [visit(await list({ instead: third({ status: 503, body: 'Busy' }, 1) })), paginate('a.next')];
  expect(await outcome(from().fetch(paged))).toBe(12);
});

test('a button whose request fails does not end a scripted list', async () => {
  const { origin } = await site({
    '/': `<ul><li>a</li><li>b</li></ul><button onclick="fetch('/more')">More</button>`,
    '/more': { status: 500 },
  });
  for (const paging of [loadMore('button'), paginate('button')]) {
    const query = from()
      .fetch([visit(origin), paging])
      .configure({ retries: 0 });
    expect(await outcome(query)).toContain('/more answers 500');
  }
});
