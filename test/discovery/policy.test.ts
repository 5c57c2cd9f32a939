import { describe, expect, test } from 'vitest';
import { discoveryPolicy } from '../../shared/discovery/policy.ts';
import { neighbourOdds } from '../../shared/discovery/sites/neighbours.ts';
import { SiteFrontier } from '../../shared/discovery/sites/site-frontier.ts';
import { readSnapshot } from '../../shared/discovery/sites/snapshot.ts';
import { COOKING, discover, html, LOGIN, STARS, searchForm, word } from './webs.ts';

const A = 'http://a.test';
const range = (length, make) => Array.from({ length }, (_, number) => make(number));
const leaves = (urls) => Object.fromEntries(urls.map((url) => [url, html(STARS)]));

describe('locating sites', () => {
  test('a site off the topic costs its home page, and its links are not followed', async () => {
    const { fetched } = await discover(
      {
        [`${A}/`]: html(STARS, ['http://cook.test/', 'http://sky.test/deep/page']),
        'http://cook.test/': html(COOKING, [['/find', 'Search'], 'http://bake.test/']),
        'http://sky.test/': html(STARS, ['/inside']),
      },
      [`${A}/`],
    );
    expect(fetched.sort()).toEqual([
      `${A}/`,
      'http://cook.test/',
      'http://sky.test/',
      'http://sky.test/deep/page',
      'http://sky.test/inside',
    ]);
  });

  test('a Japanese home page is judged by words that no space sets apart', async () => {
    const { paths } = await discover(
      {
        [`${A}/`]: html('古書店のリンク集です。', ['http://hon.test/', 'http://ryori.test/']),
        'http://hon.test/': html('神田の古書店です。江戸時代の古書や古地図を販売しています。', ['/zaiko']),
        'http://ryori.test/': html('毎日の献立と料理のレシピを紹介します。野菜や魚の煮物が人気です。', [
          '/recipe',
        ]),
      },
      [`${A}/`],
      { topic: '古書を探す' },
    );
    expect([paths('http://hon.test'), paths('http://ryori.test')]).toEqual([['/', '/zaiko'], ['/']]);
  });

  test('a site that uses none of the topic words is taken back once the classifier has learned from the seeds', async () => {
    const others = range(4, (number) => `http://cook${number}.test/`);
    const seeds = range(3, (number) => `http://seed${number}.test/`);
    const { paths } = await discover(
      {
        ...Object.fromEntries(seeds.map((url) => [url, html(STARS, ['http://quiet.test/', ...others])])),
        ...Object.fromEntries(others.map((url) => [url, html(COOKING, ['/inside'])])),
        'http://quiet.test/': html('Each planet, comet, nebula and galaxy in the night sky.', ['/inside']),
      },
      seeds,
    );
    expect([paths('http://quiet.test'), paths('http://cook0.test')]).toEqual([['/', '/inside'], ['/']]);
  });

  test('a site that was turned away narrowly shows more pages', async () => {
    const others = range(20, (number) => `http://cook${number}.test/`);
    const { fetched, paths } = await discover(
      {
        [`${A}/`]: html(STARS, ['http://vague.test/', ...others]),
        ...Object.fromEntries(others.map((url) => [url, html(COOKING, ['/inside'])])),
        'http://vague.test/': html('Welcome, members: our society meets monthly in town.', ['/inside']),
        'http://vague.test/inside': html(STARS, ['http://beyond.test/']),
      },
      [`${A}/`],
    );
    expect(fetched).toContain('http://beyond.test/');
    expect(paths('http://cook0.test')).toEqual(['/']);
  });

  test('a site whose later pages belie its home page is dropped', async () => {
    const inside = range(60, (number) => `http://mixed.test/${word(number)}/`);
    const others = range(4, (number) => `http://cook${number}.test/`);
    const { paths } = await discover(
      {
        [`${A}/`]: html(STARS, ['http://mixed.test/', ...others]),
        'http://mixed.test/': html('Win a telescope, or astronomy books, in our kitchen raffle.', inside),
        ...Object.fromEntries([...inside, ...others].map((url) => [url, html(COOKING)])),
      },
      [`${A}/`],
    );
    expect(paths('http://mixed.test').length).toBeGreaterThan(1);
    expect(paths('http://mixed.test').length).toBeLessThan(15);
  });

  test('a strong home page outweighs inner pages with no topic word', async () => {
    const inside = range(12, (number) => `http://sky.test/${word(number)}/`);
    const about = html('About us: opening hours, staff, postal address and privacy policy.');
    const { paths } = await discover(
      {
        [`${A}/`]: html(STARS, ['http://sky.test/']),
        'http://sky.test/': html(STARS.repeat(8), inside),
        ...Object.fromEntries(inside.map((url) => [url, about])),
      },
      [`${A}/`],
    );
    expect(paths('http://sky.test')).toHaveLength(13);
  });

  test('at a site depth of 0 only the home page is fetched, wherever the link led', async () => {
    const { paths } = await discover(
      { [`${A}/`]: html(STARS, ['http://sky.test/deep/page']), 'http://sky.test/': html(STARS) },
      [`${A}/`],
      { siteDepth: 0 },
    );
    expect(paths('http://sky.test')).toEqual(['/']);
  });

  test('labelled examples part two senses of the topic word', async () => {
    const island = 'Java island volcano beach temple travel Indonesia';
    const language = 'Java compiler class library programming runtime code';
    const pages = {
      [`${A}/`]: html('Links about Java', ['http://island.test/', 'http://code.test/']),
      'http://island.test/': html(`${island} ferry`, ['/inside']),
      'http://code.test/': html(`${language} thread`, ['/inside']),
      'http://example.test/': html(`${island} hotel`),
    };
    const examples = [
      { onTopic: true, text: language },
      { onTopic: false, text: island },
      { onTopic: false, url: 'http://example.test/' },
    ];
    const plain = await discover(pages, [`${A}/`], { topic: 'java' });
    const taught = await discover(pages, [`${A}/`], { topic: 'java', examples });
    expect(plain.paths('http://island.test')).toEqual(['/', '/inside']);
    expect([taught.paths('http://island.test'), taught.paths('http://code.test')]).toEqual([
      ['/'],
      ['/', '/inside'],
    ]);
  });

  test('a frameset is judged by its frames', async () => {
    const { paths } = await discover(
      {
        [`${A}/`]: html(STARS, ['http://old.test/']),
        'http://old.test/': '<frameset><frame src="main.html"></frameset>',
        'http://old.test/main.html': html(STARS, ['inside']),
      },
      [`${A}/`],
    );
    expect(paths('http://old.test')).toEqual(['/', '/main.html', '/inside']);
  });

  test('the links of a productive site go before those of a site with no form', async () => {
    const [rich, poor] = ['rich', 'poor'].map((name) =>
      range(12, (number) => `http://${name}${word(number)}.test/`),
    );
    const { fetched } = await discover(
      { [`${A}/`]: html(STARS, poor), 'http://b.test/': html(STARS, rich, searchForm()) },
      [`${A}/`, 'http://b.test/'],
    );
    expect(fetched.slice(2, 12).every((url) => rich.includes(url))).toBe(true);
    expect(fetched).toHaveLength(26);
  });

  test('a page off the topic that links to productive sites vouches for its other links', async () => {
    const pages = {
      [`${A}/`]: html(STARS, ['http://list.test/', 'http://b.test/'], searchForm()),
      'http://b.test/': html(STARS, [], searchForm()),
      'http://list.test/': html(COOKING, [`${A}/`, 'http://b.test/', 'http://unlisted.test/']),
    };
    expect((await discover(pages, [`${A}/`])).fetched).toContain('http://unlisted.test/');
    expect((await discover(pages, [`${A}/`], { minCandidates: 0 })).fetched).not.toContain(
      'http://unlisted.test/',
    );
  });

  test('a search service that fails does not stop the crawl', async () => {
    const fetcher = { fetch: async () => ({ kind: 'failure', reason: 'timeout', detail: 'no answer' }) };
    const { fetched } = await discover(
      { [`${A}/`]: html(STARS, ['http://b.test/']) },
      [`${A}/`],
      { searxng: 'http://search.test' },
      { fetcher },
    );
    expect(fetched).toEqual([`${A}/`, 'http://b.test/']);
  });

  test('the snapshot does not depend on the order in which sites finish', async () => {
    const sites = range(25, (number) => `http://${word(number)}.test/`);
    const pages = Object.fromEntries(
      sites.map((url, at) => [
        url,
        html(
          at % 3 ? STARS : COOKING,
          [sites[(at * 2) % 25], sites[(at + 1) % 25], '/x'],
          at % 2 ? searchForm() : '',
        ),
      ]),
    );
    const forwards = await discover(pages, sites.slice(1, 4));
    expect(forwards.fetched.length).toBeGreaterThan(20);
    expect((await discover(pages, sites.slice(1, 4), {}, { backwards: true })).snapshot).toEqual(
      forwards.snapshot,
    );
  });
});

describe('the company that a site keeps', () => {
  const [on, off] = ['on', 'off'].map((name) => range(10, (number) => `${name}${number}`));
  const oddsOf = (sources, known = [...on, ...off]) => {
    const sites = [
      ...known.map((site) => ({ site, isOnTopic: on.includes(site) })),
      { site: 'new', sources },
    ];
    return neighbourOdds(new Map(sites.map((site) => [site.site, site])))('new');
  };

  test('links from sites on the topic speak for it, up to a bound', () => {
    expect([oddsOf(on.slice(0, 2)), oddsOf(on)]).toEqual([1.4, 2]);
  });

  test('a site that everybody links to gains nothing', () => {
    expect(oddsOf([...on.slice(0, 4), ...off.slice(0, 4)])).toBeCloseTo(0);
  });

  test('it counts for nothing while few sites are known', () => {
    expect(oddsOf(on, on)).toBe(0);
  });

  test('three links put a vague site on the topic, and one does not', async () => {
    const seeds = range(3, (number) => `http://seed${number}.test/`);
    const others = range(20, (number) => `http://cook${number}.test/`);
    const sitesOnTopic = async (linking) => {
      const linksOf = (number) => (number < linking ? ['http://vague.test/', ...others] : others);
      const pages = {
        ...Object.fromEntries(seeds.map((url, number) => [url, html(STARS, linksOf(number))])),
        ...Object.fromEntries(others.map((url) => [url, html(COOKING)])),
        'http://vague.test/': html('Welcome, members: our society meets monthly for soup.'),
      };
      const { snapshot } = await discover(pages, seeds);
      return snapshot.sites.filter(({ isOnTopic, isSeed }) => isOnTopic && !isSeed).map(({ site }) => site);
    };
    expect([await sitesOnTopic(3), await sitesOnTopic(1)]).toEqual([['vague.test'], []]);
  });

  test('it is remembered after thousands of later sites', () => {
    const sites = [
      { site: 'early', sources: ['friend'] },
      { site: 'friend', isOnTopic: true },
      ...range(2500, (number) => ({ site: `later${number}` })),
    ];
    const empty = readSnapshot(undefined);
    const saved = new SiteFrontier({ ...empty, sites }).save(empty.topic);
    expect(neighbourOdds(new Map(saved.sites.map((site) => [site.site, site])))('early')).toBe(0.7);
  });
});

describe('state of another version', () => {
  const started = () => discover({ [`${A}/`]: html(STARS) }, [`${A}/`]);

  test.each([
    [1, /an older version.*has version 1.*reads version 2/],
    [3, /a newer version.*has version 3.*Upgrade/],
  ])('a snapshot of version %i is refused', async (version, message) => {
    const { settings, snapshot } = await started();
    expect(() => discoveryPolicy.beginTurn(settings, { ...snapshot, version })).toThrow(message);
  });

  test('a first round, which has no snapshot, is refused by its reports and site states', async () => {
    const { settings, states } = await started();
    const turn = discoveryPolicy.beginTurn(settings, undefined);
    const state = { ...states.get(A), version: undefined };
    const reports = [{ ...turn.report(), version: undefined }];
    expect(() => turn.next(A, state)).toThrow('an older version');
    expect(() => turn.visited({ url: `${A}/x`, depth: 1, site: A, outcome: 'ok' }, state)).toThrow(
      'an older version',
    );
    await expect(discoveryPolicy.merge({ settings, reports })).rejects.toThrow('an older version');
  });
});

describe('exploring a site', () => {
  test('a link that says search goes first, and a login last', async () => {
    const { paths } = await discover(
      {
        [`${A}/`]: html(STARS, [
          ['/a', 'Log in'],
          ['/b', 'News'],
          ['/c', '蔵書検索'],
        ]),
      },
      [`${A}/`],
    );
    expect(paths(A)).toEqual(['/', '/c', '/b', '/a']);
  });

  test('wording that led to forms on some sites is tried first on the next', async () => {
    const site = (origin, more = []) => ({
      [`${origin}/`]: html(STARS, [
        ...range(8, (number) => [`/${word(number)}/`, word(number + 10)]),
        ['/vault/', 'Vault'],
        ...more,
      ]),
      [`${origin}/vault/`]: html(STARS, more, searchForm()),
    });
    const seeds = range(3, (number) => `http://seed${number}.test`);
    const pages = Object.assign(site(A), ...seeds.map((origin) => site(origin, [`${A}/`])));
    const { paths } = await discover(
      pages,
      seeds.map((origin) => `${origin}/`),
    );
    expect(paths(seeds[0]).at(-1)).toBe('/vault/');
    expect(paths(A)[1]).toBe('/vault/');
  });

  test('a short menu is tried before a long one', async () => {
    const menu = (size) =>
      html(
        STARS,
        range(size, (number) => `/${word(number)}/`),
      );
    const { fetched } = await discover({ [`${A}/`]: menu(100), 'http://b.test/': menu(4) }, [
      `${A}/`,
      'http://b.test/',
    ]);
    expect(fetched.slice(0, 6).filter((url) => url.startsWith(A))).toEqual([`${A}/`]);
    expect(fetched.length).toBeGreaterThan(20);
  });

  test('one large directory cannot use up the budget, and the stored links stay few', async () => {
    const archive = range(1000, (number) => [`${A}/archive/${word(number)}`, 'Telescope']);
    const { paths, states } = await discover(
      {
        [`${A}/`]: html(STARS, [...archive, '/other/a']),
        [`${A}/other/a`]: html(STARS, ['b']),
        [`${A}/other/b`]: html(STARS, ['c']),
        [`${A}/other/c`]: html(STARS, [], searchForm()),
      },
      [`${A}/`],
    );
    expect(paths(A)).toContain('/other/c');
    expect(states.get(A).waiting.length).toBeLessThanOrEqual(150);
  });

  const chain = Object.fromEntries(
    range(10, (at) => [`${A}/${word(at || '')}`, html(STARS, [`/${word(at + 1)}`])]),
  );
  const spokes = range(10, (number) => `${A}/${word(number)}`);
  const withForms = (form) => ({
    [`${A}/`]: html(STARS, spokes),
    ...Object.fromEntries(spokes.map((url) => [url, html(STARS, [], form(url))])),
  });
  test.each([
    ['depth', chain, { siteDepth: 2 }, 3],
    ['pages at one depth', { [`${A}/`]: html(STARS, spokes), ...leaves(spokes) }, { pagesPerDepth: 4 }, 5],
    ['enough forms', withForms((url) => searchForm(`${url}/results`)), { enoughForms: 3 }, 4],
    ['pages with only a repeated form', withForms(() => searchForm()), { patience: 4 }, 6],
    ['pages whose form goes to the page itself', withForms(() => searchForm('')), { patience: 4 }, 6],
    [
      'pages with only a login or a web search box',
      withForms(() => LOGIN + searchForm('https://www.google.com/search')),
      { patience: 4 },
      4,
    ],
  ])('a site is left early for %s', async (_, pages, settings, count) => {
    expect((await discover(pages, [`${A}/`], settings)).fetched).toHaveLength(count);
  });
});
