import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { failOnLostLogins } from '../../../cli/lost-logins.ts';
import { Sessions } from '../../../shared/crawl/logins/sessions.ts';
import { crawl, page, query, redirect, respond } from '../../support/crawls.ts';
import { serve } from '../../support/servers.ts';

const POSTS = Array.from({ length: 6 }, (_, n) => `/post-${n}`);
const FORM = `<title>Log in</title><form method=post action=/session><input type=hidden name=token value=t>
  <input name=who><input type=password name=word><button>Go</button></form>`;

/** How sites answer a stranger who asks for a private page. */
const DENIALS = {
  'a redirect': (url) => redirect(`/login?next=${url}`),
  'a form in its place': () => respond(200, {}, FORM),
  'status 403': () => respond(403, {}, '<p>Nein.</p>'),
  'status 404, with a public home page': () => respond(404, {}, '<p>Nothing.</p>'),
};

/** A session lasts for `lasts` pages. With `renews`, each answer replaces it. */
async function privateSite({
  denial = 'a redirect',
  lasts = 99,
  renews = false,
  links = ['/bye'],
  ...rest
} = {}) {
  const sessions = new Map([['given', lasts]]);
  const site = { sessions, logins: 0 };
  const open = (left) => {
    const id = `live-secret-${sessions.size}`;
    sessions.set(id, left);
    return { 'set-cookie': `s=${id}; Path=/` };
  };
  const answer = async (request) => {
    const { url, headers } = request;
    const id = /s=([\w-]+)/.exec(headers.cookie ?? '')?.[1];
    const left = sessions.get(id) ?? 0;
    if (url === '/robots.txt') return respond(200, {}, rest.robots ?? '');
    if (url.startsWith('/login')) return respond(200, {}, FORM);
    if (url === '/session') {
      site.logins++;
      return (await text(request)) === 'token=t&who=ann&word=right'
        ? redirect('/', open(lasts + 1))
        : respond(200, {}, FORM);
    }
    if (url === '/admin') return DENIALS['a redirect'](url);
    if (url !== '/' && !POSTS.includes(url)) return respond(404);
    if (left <= 0)
      return url === '/' && denial.includes('public')
        ? respond(200, {}, page('public'))
        : DENIALS[denial](url);
    sessions.set(id, renews ? 0 : left - 1);
    const body = page(url, [...links, ...POSTS]).replace('to /bye', 'Abmelden');
    return respond(200, renews ? open(left - 1) : {}, body);
  };
  return Object.assign(
    site,
    await serve(async (request, response) => (await answer(request))(request, response)),
  );
}

/** One crawl of several sites, each with its credentials. */
function crawlWith(logins, options = {}) {
  const credentials = Object.fromEntries(logins.map(([{ origin }, credential]) => [origin, credential]));
  const seeds = Object.keys(credentials).map((origin) => `${origin}/`);
  return crawl(seeds, {}, { ...options, secrets: { credentials } });
}

const cookie = (s) => ({ cookies: { s } });
const form = (password) => ({ form: { url: '/login', username: 'ann', password } });

test('a login is kept: no link that ends it is followed, it is renewed when needed, and it is never shown', async () => {
  const renewing = await privateSite({ renews: true, links: ['/bye', '/notes/7/delete'] });
  const withoutLogout = await privateSite({ links: ['/admin'] });
  const expiring = await privateSite({ lasts: 4, robots: 'User-agent: *\nDisallow: /login' });
  const { out, urls, fetches } = await crawlWith([
    [renewing, cookie('given')],
    [withoutLogout, cookie('given')],
    [expiring, form('right')],
  ]);
  expect(urls).toHaveLength(21);
  expect(renewing.requests.filter((path) => /bye|delete/.test(path))).toEqual([]);
  expect(fetches[`${renewing.origin}/bye`]).toMatchObject({
    outcome: 'action_link',
    detail: 'by its look it logs out',
  });
  expect(fetches[`${withoutLogout.origin}/admin`].outcome).toBe('login_required');
  expect(expiring.logins).toBe(2);
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(
    files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes('live-secret')),
  ).toEqual([]);
});

test('a cookie that has expired before the first crawl is noticed on a site with a public part', async () => {
  const site = (home, rest = redirect('/login')) =>
    serve((request, response) => {
      const isKnown = request.headers.cookie?.includes('=valid');
      const answers = {
        '/': respond(200, {}, home(isKnown)),
        '/login': respond(200, {}, FORM),
        '/members': rest,
      };
      (answers[request.url] ?? respond(404))(request, response);
    });
  const blog = () => site((isKnown) => page('blog', [], isKnown ? '<body class=logged-in>' : ''));
  const logins = [
    [await blog(), { cookies: { wordpress_logged_in_1f: 'expired' } }],
    [await site(() => page('club', ['/members', '/login'])), cookie('expired')],
    [await blog(), { cookies: { wordpress_logged_in_1f: 'valid' } }],
    [await blog(), { cookies: { consent: 'yes' } }],
  ];
  const { fetches } = await crawlWith(logins);

  const isLost = ([{ origin }]) =>
    ['/', '/members'].some((path) => fetches[origin + path]?.outcome === 'login_lost');
  expect(logins.map(isLost)).toEqual([true, true, false, false]);
});

test("a stored session opens only under the job's values that made it, and never replaces new ones", () => {
  const name = 'https://site.test';
  const under = (value) => new Sessions(undefined, value && { credentials: { [name]: cookie(value) } });
  const storedBy = (sessions) => {
    const site = { name };
    const session = sessions.resume(site);
    for (const line of ['s=renewed', 'theme=dark']) session.jar.setCookieSync(line, name);
    sessions.suspend(site, session);
    return site;
  };
  const sent = (sessions, site) => sessions.resume(site).jar.getCookieStringSync(name);
  const sealed = storedBy(under('first'));
  expect(JSON.stringify(sealed)).not.toMatch(/renewed|dark/);
  expect([sent(under('first'), sealed), sent(under('second'), sealed)]).toEqual([
    's=renewed; theme=dark',
    '',
  ]);
  expect(sent(under('first'), storedBy(under(undefined)))).toBe('theme=dark');
});

test('a lost login stops its site, however the site denies pages, and new credentials get the rest', async () => {
  const sites = await Promise.all(Object.keys(DENIALS).map((denial) => privateSite({ denial, lasts: 3 })));
  const refusing = await privateSite();
  const lost = await crawlWith([...sites.map((site) => [site, cookie('given')]), [refusing, form('wrong')]]);
  for (const { origin, requests, sessions } of sites) {
    expect(lost.paths(origin)).toEqual(['/', '/post-0', '/post-1']);
    expect(POSTS.slice(2).map((path) => lost.fetches[origin + path].outcome)).toEqual(
      Array(4).fill('login_lost'),
    );
    expect(requests).not.toContain('/post-3');
    sessions.set('new', 99);
  }
  expect([lost.fetches[`${refusing.origin}/`].detail, refusing.logins]).toEqual([
    expect.stringMatching(/did not accept/),
    1,
  ]);

  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  await failOnLostLogins(lost.manifest, lost.out);
  const { exitCode } = process;
  process.exitCode = undefined;
  expect([exitCode, printed.mock.calls.length]).toEqual([1, 5]);
  expect(printed).toHaveBeenCalledWith(
    expect.stringContaining(`${refusing.origin} was stopped, since the login failed`),
  );
  printed.mockRestore();

  const logins = [...sites.map((site) => [site, cookie('new')]), [refusing, form('right')]];
  expect((await crawlWith(logins, { out: lost.out })).urls).toHaveLength(35);

  for (const { sessions } of sites) sessions.set('new', 0);
  const refreshed = await crawlWith(logins.slice(0, -1), { since: lost.out });
  expect(await query(refreshed.out, 'SELECT DISTINCT change FROM changes')).toEqual([
    { change: 'unreachable' },
  ]);
});
