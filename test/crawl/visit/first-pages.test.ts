import { expect, test } from 'vitest';
import { stackBoxes } from '../../../harness/simulation/page-work.ts';
import { numbered, simulatedCrawl } from '../simulated-crawl.ts';

test('pages of many sites that wait for a slow renderer are fetched once, and not analysed in every turn', async () => {
  const seeds = numbered(60, (site) => `http://first-${site}.test/`);
  const { world, run } = simulatedCrawl((url) => (seeds.includes(url) ? `<p>The page at ${url}` : 404));
  world.render = async (html) => {
    await world.time.sleep(1000);
    return stackBoxes(html);
  };
  const { documents, requests } = await run(seeds, { render: 'miss', js: 'never', lanes: 1 });

  expect(documents).toHaveLength(seeds.length);
  expect(requests.filter(({ url }) => seeds.includes(url))).toHaveLength(seeds.length);
  // A miss takes two: one before its render and one after.
  expect(world.analyses / seeds.length).toBeLessThan(3.2);
});

const ARTICLE = '<p>Tides follow the moon more than they follow the sun.</p>'.repeat(60);

/** Crawls one page, and gives what the browser was sent. */
async function workFor(host, html) {
  const seed = `http://${host}.test/`;
  const { world, run } = simulatedCrawl((url) => (url === seed ? html : 404));
  const rendered = [];
  world.render = async (markup) => {
    rendered.push(markup);
    return stackBoxes(markup);
  };
  const { outcomes } = await run([seed], { render: 'miss', js: 'never', lanes: 1 });
  return { outcome: outcomes[seed], rendered };
}

test('a first page that says noindex, or that it is missing, costs no render', async () => {
  expect(await workFor('unlisted', `<meta name=robots content=noindex>${ARTICLE}`)).toEqual({
    outcome: 'noindex',
    rendered: [],
  });
  const menu = '<li><a href="/">A part of the site</a>'.repeat(130);
  const notice = `<title>Page not found</title><p>The page you requested was not found.<ul>${menu}`;
  expect(await workFor('lost', notice)).toEqual({ outcome: 'soft_404', rendered: [] });
});

test('a first page is rendered once, without its scripts', async () => {
  expect(await workFor('plain', `<script>state = {}</script>${ARTICLE}`)).toEqual({
    outcome: 'ok',
    rendered: [`<script></script>${ARTICLE}`],
  });
});

test.each([
  ['stylesheets', '<svg><title></svg><link rel=stylesheet href=/a.css>'],
  ['tree', "<div><template SHADOWROOTMODE='open'>Shown</template></div>"],
])('a first page is rendered again when skimming got its %s wrong', async (host, markup) => {
  const { outcome, rendered } = await workFor(host, `${ARTICLE}${markup}`);
  expect([outcome, rendered.length]).toEqual(['ok', 2]);
});

test('large pages that must wait for room are fetched once and all kept', async () => {
  const seeds = numbered(12, (site) => `http://large-${site}.test/`);
  const html = `<script>${'x'.repeat(4 << 20)}</script>${ARTICLE}`;
  const { world, run } = simulatedCrawl((url) => (seeds.includes(url) ? html : 404));
  world.render = async (markup) => {
    await world.time.sleep(3000);
    return stackBoxes(markup);
  };
  const { documents, requests } = await run(seeds, { render: 'miss', js: 'never', lanes: 1 });

  expect(documents).toHaveLength(seeds.length);
  expect(requests.filter(({ url }) => seeds.includes(url))).toHaveLength(seeds.length);
});
