import { expect, test } from 'vitest';
import { patternsOf } from '../../../shared/crawl/patterns/url-patterns.ts';
import { crawl, page, pageRequests, redirect, respond } from '../../support/crawls.ts';
import { serve } from '../../support/servers.ts';

const NOINDEX = '<meta name="robots" content="noindex">';
const range = (length, make) => Array.from({ length }, (_, at) => make(at + 1));
const word = (number) => String(number).replace(/\d/g, (digit) => 'klmnopqrst'[digit]);
const anchors = (links) => links.map((link) => `<a href="${link}">${link}</a>`).join(' ');
const html = (main, side = '', head = '') =>
  `<!doctype html><title>Site</title>${head}<main>${main}</main><aside>${side}</aside>`;

const ARTICLES = range(20, (number) => `Topic_${word(number)}`);
const FILTERS = range(24, (number) => `with${word(number)}`);

function forum(topicUrl, postUrl, postHead) {
  return ({ pathname, search }) => {
    const topics = (first, count) => range(count, (at) => topicUrl(first + at));
    if (pathname + search === '/') return page('board', [...topics(10, 10), '/more']);
    if (pathname === '/more') return page('more', topics(20, 3));
    const [topic] = /\d\d/.exec(search);
    const head = pathname + search === topicUrl(topic) ? '' : postHead(topicUrl(topic));
    return page(
      topic,
      range(5, (post) => postUrl(topic, post)),
      head,
    );
  };
}

/** Each is a site: a function from a URL to its page. */
const SITES = {
  wiki({ pathname, searchParams }) {
    const name = pathname.split('/').at(-1);
    if (pathname === '/')
      return page(
        'home',
        ARTICLES.map((article) => `/wiki/${article}`),
      );
    if (pathname === '/index.php') return page(searchParams.get('action'), ['/'], NOINDEX);
    if (pathname.startsWith('/wiki/Links/')) return page('links', ['/'], NOINDEX);
    return page(name, [`/index.php?title=${name}&action=history`, `/wiki/Links/${name}`]);
  },

  /** The first twelve articles' notes are hidden, and the rest are real. */
  notes({ pathname, search }) {
    if (pathname === '/')
      return page(
        'home',
        ARTICLES.map((article) => `/${article}`),
      );
    if (!search) return page(pathname, ['?tab=notes']);
    return page(`notes on ${pathname}`, [], ARTICLES.indexOf(pathname.slice(1)) < 12 ? NOINDEX : '');
  },

  /** Only the last pages of a `noindex` archive lead anywhere new. */
  archive({ pathname, searchParams }) {
    const number = Number(searchParams.get('page') ?? 1);
    if (pathname !== '/') return page(pathname);
    return page(
      `list ${number}`,
      number < 30 ? [`/?page=${number + 1}`] : ['/oldest'],
      number > 1 ? NOINDEX : '',
    );
  },

  wrongCanonical({ searchParams }) {
    const id = searchParams.get('id');
    const links = id ? [] : range(30, (number) => `/?id=${number}`);
    return page(`story ${id}`, links, '<link rel="canonical" href="/">');
  },

  shop({ pathname, searchParams }) {
    if (pathname !== '/') return html(`<h1>Boat ${pathname.slice(6)}</h1><p>A boat for sale.</p>`);
    const on = FILTERS.filter((filter) => searchParams.has(filter));
    const number = Number(searchParams.get('page') ?? 1);
    const filters = FILTERS.filter((filter) => !on.includes(filter)).map(
      (filter) =>
        `/?${[...on, filter]
          .sort()
          .map((each) => `${each}=1`)
          .join('&')}`,
    );
    const next = on.length === 0 && number < 5 ? [`/?page=${number + 1}`] : [];
    const items = range(2, (at) => `<li>${anchors([`/item/${2 * number - at + 1}`])}`).join('');
    return html(`<h1>Boats ${on.join(', ')}</h1><ul>${items}</ul><p>${anchors(next)}`, anchors(filters));
  },

  calendar({ searchParams }) {
    const [year, month] = (searchParams.get('month') ?? '2026-01').split('-').map(Number);
    const date = new Date(Date.UTC(year, month - 1));
    const link = (step) => `?month=${new Date(Date.UTC(year, month - 1 + step)).toISOString().slice(0, 7)}`;
    const heading = date.toLocaleString('de', { month: 'long', year: 'numeric', timeZone: 'UTC' });
    return html(
      `<h1>${heading}</h1><p>Keine Termine.</p><a href="${link(-1)}">zurück</a> <a href="${link(1)}">weiter</a>`,
      `<blockquote>As the sage ${word(year * 12 + month)} said, every tide that goes out comes in again.</blockquote>`,
    );
  },

  figures({ pathname }) {
    const day = (step) => new Date(Date.parse(pathname.slice(1) || '2025-01-01') + step * 86_400_000);
    const rows = ['Oslo', 'Bergen'].map(
      (town, at) => `<tr><td>${town}<td>${((day(0) / 86_400_000) * (7 + at)) % 97}`,
    );
    const next = day(1).toISOString().slice(0, 10);
    return html(
      `<h1>Rain on ${pathname.slice(1)}</h1><table>${rows.join('')}</table>${next < '2025-03-02' ? `<a href="/${next}">Next</a>` : ''}`,
    );
  },

  sessions({ pathname }) {
    const id = crypto.randomUUID().replaceAll('-', '');
    const number = Number(/\d/.exec(pathname.split(';')[0])?.[0] ?? 0);
    const links = range(3, (at) => `/${word(at)}${at};jsessionid=${id}?utm_source=menu&sid=${id}`);
    return html(
      `<p>This is the page about ${word(number)}.</p>`,
      links.map((link) => `<a href="${link}">on</a>`).join(''),
    );
  },

  /** Its filters are one parameter's list, can be taken off again, change a count, and are words of its many items. */
  listedFilters({ pathname, searchParams }) {
    if (pathname !== '/') return page(pathname);
    const on = searchParams.get('f')?.split(',') ?? [];
    const toggled = (filter) =>
      on.includes(filter) ? on.filter((each) => each !== filter) : [...on, filter].sort();
    const boats = range(60, (at) => [
      FILTERS[at % 10],
      FILTERS[at % 7],
      `model ${word(at)}, of ${100 + at} kg`,
    ]);
    const items = boats.flatMap((boat) =>
      on.every((filter) => boat.includes(filter)) || on.includes(boat[0])
        ? `<p>A boat ${boat.join(' ')}.`
        : [],
    );
    const links = FILTERS.slice(0, 10).map((filter) => `/?f=${toggled(filter)}`.replace(/\?f=$/, ''));
    return html(
      `<h1>Boats ${on.join(', ')}</h1><p>${99 - on.length} results${items.join('')}<p>${anchors(['/boat'])}`,
      anchors(links),
    );
  },

  /** Each month links to its days, and one day has an event. */
  days({ searchParams }) {
    const [year, month, day] = (searchParams.get('date') ?? '2026-01').split('-').map(Number);
    const at = (months, days = 1) => new Date(Date.UTC(year, month - 1 + months, days));
    const name = at(0, day).toLocaleDateString('en', { dateStyle: 'full', timeZone: 'UTC' });
    if (day && name.endsWith('February 2, 2026')) return page('regatta');
    if (day) return html(`<p>No events are scheduled for ${name}. Please try another day.</p>`);
    const link = (view, date, length) =>
      `<a href="?view=${view}&date=${date.toISOString().slice(0, length)}">${view}</a> `;
    const links = [...range(4, (days) => link('day', at(0, days), 10)), link('month', at(1), 7)];
    return html(`<h1>${name}</h1>${links.join('')}`);
  },

  namedMonths({ pathname }) {
    const [, year = 2026, month = 'january'] = pathname.split('/').filter((part, at) => part || !at);
    const next = new Date(Date.parse(`15 ${month} ${year}`) + 30 * 86_400_000);
    const name = next.toLocaleString('en', { month: 'long' }).toLowerCase();
    return html(
      `<h1>${month} ${year}</h1><p>No events.</p><a href="/${next.getFullYear()}/${name}">Next</a>`,
    );
  },

  /** Three forums, whose second list of topics comes after the first one's many links to single posts. */
  postsAsTopics: forum(
    (topic) => `/?topic=${topic}.0`,
    (topic, post) => `/?topic=${topic}.msg${post}`,
    () => NOINDEX,
  ),
  postsByNumber: forum(
    (topic) => `/view?t=${topic}`,
    (topic, post) => `/view?p=${topic}${post}`,
    (url) => `<link rel=canonical href="${url}">`,
  ),
  postsByToken: forum(
    (topic) => `/story?id=${topic}5f3a9c0e`,
    (topic, post) => `/${word(post)}?id=${topic}5f3a9c0e`,
    () => NOINDEX,
  ),

  /** A chain of pages, with a session under a name of the site's own. */
  oddSessions({ pathname }) {
    const id = crypto.randomUUID().replaceAll('-', '');
    const at = Math.max(0, ARTICLES.indexOf(pathname.slice(1)));
    const links = ARTICLES.slice(0, at + 2).map((name) => `<a href="/${name}?visit=${id}">on</a>`);
    return html(`<p>This is the page about ${pathname}.</p>`, links.join(''));
  },
};

function serveSite(site) {
  return serve((request, response) => {
    const isPage = !/robots|well-known|sitemap|no-such-page/.test(request.url);
    const url = new URL(request.url, 'http://site.test');
    respond(isPage ? 200 : 404, {}, isPage ? site(url) : '')(request, response);
  });
}

test('patterns are learned for each site by itself', async () => {
  const servers = {};
  for (const [name, site] of Object.entries(SITES)) servers[name] = await serveSite(site);
  const seeds = Object.values(servers).map(({ origin }) => `${origin}/`);
  const { paths, fetches, manifest } = await crawl(seeds, { maxPagesPerSite: 400 });
  const kept = (name, pattern = /^/) => paths(servers[name].origin).filter((path) => pattern.test(path));
  const asked = (name) => pageRequests(servers[name]).length;
  const rules = (name, outcome) =>
    new Set(
      Object.entries(fetches).flatMap(([url, row]) =>
        url.startsWith(`${servers[name].origin}/`) && row.outcome === outcome
          ? row.detail.replace(servers[name].origin, '').trim()
          : [],
      ),
    );

  expect.soft(manifest.limitsReached, 'every site ends').toEqual([]);
  expect.soft(kept('wiki')).toHaveLength(21);
  expect.soft(asked('wiki'), 'four of each view, and two checks').toBeLessThanOrEqual(21 + 2 * 6 + 1);
  expect
    .soft(rules('wiki', 'skipped'))
    .toEqual(new Set(['/index.php?action=history&title={page}', '/wiki/Links/{page}']));
  expect.soft(kept('notes', /tab=/), 'a check takes the rule back').toHaveLength(8);
  expect.soft(rules('notes', 'skipped')).toEqual(new Set());
  expect.soft(kept('archive')).toEqual(['/', '/oldest']);
  expect.soft(kept('wrongCanonical')).toHaveLength(31);
  expect.soft(kept('shop', /item/)).toHaveLength(10);
  expect.soft(asked('shop')).toBeLessThan(100);
  expect.soft(asked('calendar')).toBeLessThan(100);
  expect.soft(rules('calendar', 'trap')).toEqual(new Set(['/?month=*']));
  expect.soft(asked('listedFilters')).toBeLessThan(100);
  expect.soft(kept('days')).toContain('/?view=day&date=2026-02-02');
  expect.soft(rules('namedMonths', 'trap')).toEqual(new Set(['/*/*']));
  expect.soft(kept('postsAsTopics', /\.0$/)).toHaveLength(13);
  expect.soft(kept('postsByNumber', /t=/)).toHaveLength(13);
  expect.soft(rules('postsByNumber', 'skipped')).toEqual(new Set(['{page}?p={n}']));
  expect.soft(kept('postsByToken', /story/)).toHaveLength(13);
  expect.soft(kept('figures')).toHaveLength(60);
  expect.soft(kept('sessions')).toEqual(['/', '/l1', '/m2', '/n3']);
  expect.soft(new Set(kept('oddSessions').map((path) => path.split('?')[0])).size).toBe(21);
});

test('a filter that is a word of the path is known by that word', () => {
  const [narrowest] = patternsOf('https://shop.test/boats/blue-red', 'https://shop.test/boats/red');
  expect(narrowest.text).toBe('{page}+blue');
});

test("a number in a dated post's query is no step of a calendar", () => {
  const post = 'https://blog.test/2026/03/tides/';
  expect(patternsOf(`${post}?replytocom=5`, post)[0].kind).toBe('parameter');
  expect(patternsOf(`${post}?day=5`, post)[0].kind).toBe('calendar');
});

test('pages are kept that redirect from a name like a file, or share their URL with a link that deletes', async () => {
  const names = ['node', 'vue', 'next', 'three'].map((name) => `/tags/${name}.js`);
  const deletes = '<a href="/posts/7" data-method="delete">Destroy</a>';
  const site = await serve((request, response) => {
    const { url } = request;
    const body = url === '/' ? page('home', [...names, '/posts/7']) + deletes : page(url);
    (names.includes(url) ? redirect(`${url}/`) : respond(200, {}, body))(request, response);
  });
  const { paths } = await crawl([`${site.origin}/`]);

  expect(paths(site.origin).sort()).toEqual(['/', '/posts/7', ...names.map((name) => `${name}/`)].sort());
});

test('fetchAll skips nothing', async () => {
  const wiki = await serveSite(SITES.wiki);
  const { fetches } = await crawl([`${wiki.origin}/`], { fetchAll: true });

  expect(Object.values(fetches).filter(({ outcome }) => outcome === 'noindex')).toHaveLength(40);
});
