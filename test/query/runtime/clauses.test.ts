import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { A, allPages, column, cross, from, page, parallel, S, try_, wget } from '../../../query.ts';
import { attempt, rowsOf, shopPages, site } from '../runs.ts';

const shopQuery = (shop) =>
  from([{ shop }])
    .fetch(wget('{shop}/list'))
    .wgetExplore(S('a.next').href, { depthKey: 'page' })
    .join(S('a.item'), wget(A.href), { ordinalKey: 'rank' })
    .select({ title: S('h1').text, price: S('.price').text });

const headings = ({ path }) => (path === '/robots.txt' ? undefined : `<h1>${path.slice(1)}</h1>`);

test('a paged list joins to its items, in the same order at any parallelism', async () => {
  const { origin } = await site(shopPages({ before: () => sleep(Math.random() * 10) }));
  const expected = [0, 1, 2, 3, 4, 5].map((id) => ({
    shop: origin,
    page: id >> 1,
    rank: id % 2,
    title: `Item ${id}`,
    price: `$${id}.50`,
  }));
  for (const concurrency of [1, 32])
    expect(await rowsOf(shopQuery(origin), { concurrency })).toEqual(expected);
});

test('the rows of a slow site still come before those of a later, fast one', async () => {
  const slow = await site(shopPages({ before: () => sleep(30) }));
  const fast = await site(shopPages());
  const rows = await rowsOf(
    from([slow.origin, fast.origin])
      .wget('{_}/list', { numPartitions: 2 })
      .wgetExplore(S('a.next'), { depthKey: 'page' }),
  );
  expect(rows).toEqual([slow, fast].flatMap(({ origin }) => [0, 1, 2].map((page) => ({ _: origin, page }))));
});

describe('select and remove', () => {
  test('nothing is one empty row, and select keeps what is there', async () => {
    expect(
      await rowsOf(
        from()
          .select({ a: 1 })
          .select({ b: '{a}!', c: column('b').length })
          .remove('a'),
      ),
    ).toEqual([{ b: '1!', c: 2 }]);
  });

  test('an existing name is replaced or appended to only on request', async () => {
    const start = from([{ a: 1 }]);
    await expect(rowsOf(start.select({ a: 2 }))).rejects.toThrow('clause 1 (select): the column a exists');
    expect(await rowsOf(start.select({ a: 2 }, { existing: 'replace' }))).toEqual([{ a: 2 }]);
    const appended = start
      .select({ a: 2 }, { existing: 'append' })
      .select({ a: [3, 4] }, { existing: 'append' });
    expect(await rowsOf(appended)).toEqual([{ a: [1, 2, 3, 4] }]);
  });
});

describe('flatten', () => {
  const tagged = from([{ tags: ['a', 'b', 'c'] }, { tags: [] }]);

  test('keeps a row with no items, unless the join is inner', async () => {
    expect(await rowsOf(tagged.flatten('tags', { ordinalKey: 'n', maxOrdinal: 1 }))).toEqual([
      { tags: 'a', n: 0 },
      { tags: 'b', n: 1 },
      { tags: null, n: null },
    ]);
    const exploded = await rowsOf(
      tagged.explode(column('tags'), { as: 'tag', joinType: 'inner' }).remove('tags'),
    );
    expect(exploded).toEqual([{ tag: 'a' }, { tag: 'b' }, { tag: 'c' }]);
  });

  test('flatSelect reads each element as A, and nests', async () => {
    const { origin } = await site({ '/': '<ul><li><b>x</b><i>1</i><i>2</i><li><b>y</b><i>3</i></ul>' });
    const query = from()
      .wget(origin)
      .flatSelect(S('li'), { name: A('b').text })
      .flatSelect(A('i'), { n: A.text.toNumber() });
    expect(await rowsOf(query)).toEqual([
      { name: 'x', n: 1 },
      { name: 'x', n: 2 },
      { name: 'y', n: 3 },
    ]);
  });
});

describe('join types', () => {
  test.each([
    ['inner', [['b'], ['a']]],
    [undefined, [['b'], ['a'], []]],
    ['leftOuter', [['b'], ['a'], []]],
    ['replace', [['b'], ['a'], ['a']]],
    ['append', [['a', 'b'], ['a', 'a'], ['a']]],
    ['merge', [['a', 'b'], ['a'], ['a']]],
  ])('%s', async (joinType, expected) => {
    const { origin } = await site(headings);
    const query = from([{ to: 'b' }, { to: 'a' }, { to: null }])
      .wget(`${origin}/a`)
      .wget(`${origin}/{to}`, { joinType });
    expect((await rowsOf(query.select({ seen: allPages('h1').texts }))).map(({ seen }) => seen)).toEqual(
      expected,
    );
  });

  test('a page with no links keeps its row, unless the join is inner', async () => {
    const { origin } = await site(headings);
    const start = from().wget(`${origin}/a`).configure({ acceptChange: true });
    expect(await rowsOf(start.wgetJoin(S('a'), { ordinalKey: 'n' }).select({ h: S('h1').text }))).toEqual([
      { n: null, h: null },
    ]);
    expect(await rowsOf(start.wgetJoin(S('a'), { joinType: 'inner' }))).toEqual([]);
  });
});

describe('several pages', () => {
  test('parallel and crossed chains give a row for each page', async () => {
    const { origin } = await site(headings);
    const get = (name) => wget(`${origin}/${name}`);
    const chains = cross(parallel(get('a'), get('b')), parallel(get('x'), [get('y'), get('z')]));
    const rows = await rowsOf(from().fetch(chains, { flattenPagesOrdinalKey: 'n' }).select({ h: S.text }));
    expect(rows.map(({ h }) => h).join('')).toBe('axayzbxbyz');
    expect(rows.at(-1).n).toBe(9);
  });

  test('pages that stay together are told apart by alias, and S is then an error', async () => {
    const { origin } = await site(headings);
    const get = (name, alias) => wget(`${origin}/${name}`, { alias });
    const together = from().fetch([get('a', 'one'), get('b', 'two')], { flattenPages: false });
    expect(await rowsOf(together.select({ a: page('one')('h1').text, b: page('two').text }))).toEqual([
      { a: 'a', b: 'b' },
    ]);
    await expect(rowsOf(together.select({ h: S.text }))).rejects.toThrow(
      'clause 2 (select): S needs one page, and the row has 2',
    );
    const mixed = from().fetch([get('a', 'home'), get('b', 'item'), get('c', 'item')], {
      flattenPagesPattern: 'item',
    });
    expect(await rowsOf(mixed.select({ all: allPages.texts }))).toEqual([
      { all: ['a', 'b'] },
      { all: ['a', 'c'] },
    ]);
  });
});

describe('explore', () => {
  const links = { a: 'bc', b: 'da', c: 'de', d: 'fb', e: 'f', f: '' };
  const graph = ({ path }) => {
    const name = path.slice(1);
    if (name === 'moved') return { status: 302, headers: { location: '/a' } };
    const targets = [...(links[name] ?? '')].map((to) => `<a href="/${to}#top">.</a>`);
    return name in links
      ? `<h1>${name}</h1>${targets.join('')}<a href="mailto:x@example.org">.</a><a href="moved">.</a>`
      : undefined;
  };

  test('emits the start at depth 0, then each page once, by its smallest ordinal path', async () => {
    const { origin, asked } = await site(graph);
    const query = from()
      .wget(`${origin}/a`)
      .explore(S('a'), wget(A.href), { depthKey: 'depth', ordinalKey: 'path' });
    expect((await rowsOf(query.select({ name: S('h1').text }))).map(Object.values)).toEqual([
      [0, [], 'a'],
      [1, [0], 'b'],
      [1, [1], 'c'],
      [2, [0, 0], 'd'],
      [2, [1, 1], 'e'],
      [3, [0, 0, 0], 'f'],
    ]);
    expect(asked.filter((path) => path === '/d')).toHaveLength(1);
  });

  test('visits a page once for each starting row, within maxDepth and maxOrdinal', async () => {
    const { origin } = await site(graph);
    const names = async (options) => {
      const query = from(['a', 'c', null]).wget(`${origin}/{_}`).wgetExplore(S('a').hrefs, options);
      return (await rowsOf(query.select({ name: S('h1').text.orElse('-') })))
        .map(({ name }) => name)
        .join('');
    };
    expect(await names({ maxDepth: 1, maxOrdinal: 1 })).toBe('abccde-');
    expect(await names({ maxOrdinal: 0, joinType: 'inner' })).toBe('abdfcdf');
    expect(await names({ maxDepth: 0 })).toBe('ac-');
  });
});

test('filter, distinctBy and limit keep the first rows that qualify', async () => {
  const numbers = from([5, 12, 7, 22, 13, 31, 44]).filter(column('_').gt(5));
  expect(await rowsOf(numbers.distinctBy(column('_').mod(10)).limit(3))).toEqual([
    { _: 12 },
    { _: 7 },
    { _: 13 },
  ]);
  expect(await rowsOf(from(['a', 'b', 'a']).distinctBy('_'))).toHaveLength(2);
  expect(await rowsOf(numbers.limit(0))).toEqual([]);
});

test('a limit stops the paging of an endless list', async () => {
  const { origin, asked } = await site(shopPages({ pages: Infinity }));
  expect(await rowsOf(shopQuery(origin).limit(3))).toHaveLength(3);
  expect(asked.length).toBeLessThan(16);
});

test('an error ends the query after the rows before it, and not at all past a limit', async () => {
  const { origin } = await site((seen) => (seen.path === '/bad' ? undefined : headings(seen)));
  const query = from(['a', 'b', 'bad', 'c']).wget(`${origin}/{_}`);
  const { rows, error } = await attempt(query);
  expect(rows).toEqual([{ _: 'a' }, { _: 'b' }]);
  expect(error.message).toContain(`clause 1 (fetch): wget: ${origin}/bad answers 404`);
  expect(await rowsOf(query.flatten([1, 2]).limit(4))).toHaveLength(4);
});

test('savePages writes each page once, inside its folder whatever the page says', async () => {
  const { origin } = await site({ '/a': '<h1>../../up</h1>', '/b': '<h1>../../up</h1> again' });
  const query = from(['a', 'b', 'a', 'gone'])
    .fetch(try_(wget(`${origin}/{_}`)))
    .savePages({ name: S('h1').text, pathKey: 'files' });
  const { rows, folder } = await attempt(query);
  expect(rows.map(({ files }) => files)).toEqual([['up.html'], ['up-1.html'], ['up.html'], []]);
  expect(readdirSync(join(folder, 'pages'))).toEqual(['up-1.html', 'up.html']);
  expect(readFileSync(join(folder, 'pages/up.html'), 'utf8')).toBe('<h1>../../up</h1>');
});
