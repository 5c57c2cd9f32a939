import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { limitsFor } from '../../shared/publish/limits.ts';
import { TABLE_NAMES, TABLES } from '../../shared/schema/tables.ts';
import { tempFolder } from '../support/folders.ts';
import { contentsOf, listLines, page, prose, publish, query, redirect, web } from '../support/publishing.ts';

async function published(found, options) {
  const folder = tempFolder();
  await publish(folder, found, options);
  return folder;
}

const readJson = (folder, name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));

describe('IDs and lists', () => {
  test('IDs follow the byte order of site names, then of URLs', async () => {
    const urls = [
      'http://a.jp:81/',
      'http://a.jp/b',
      'https://a.jp/',
      'http://a.jp.net/',
      'http://a.jp/B',
      'http://a.jp/',
    ];
    const folder = await published(urls.map((url) => page(url)));
    expect(listLines(folder, 'sitelist')).toEqual([
      '0000001\thttp://a.jp',
      '0000002\thttp://a.jp.net',
      '0000003\thttp://a.jp:81',
      '0000004\thttps://a.jp',
    ]);
    expect(listLines(folder, 'doclist').slice(0, 4)).toEqual([
      '0000001_0000001\thttp://a.jp/',
      '0000001_0000002\thttp://a.jp/B',
      '0000001_0000003\thttp://a.jp/b',
      '0000002_0000001\thttp://a.jp.net/',
    ]);
  });

  test('lists hold each link within the collection once, in the order of the C locale', async () => {
    const html = `<a href="/b">😀</a><a href="/b#x">ｱ</a><a href="/b"> two\n\t"words"\x1c</a><a href="/b" rel=nofollow>ｱ</a>
      <iframe src="/b"></iframe><a href="http://out.example/">out</a>`;
    const folder = await published([{ url: 'http://a.jp/', html }, page('http://a.jp/b')]);
    const ends = '0000001_0000001\thttp://a.jp/\t0000001_0000002\thttp://a.jp/b';
    expect(listLines(folder, 'linklist-out')).toEqual([`${ends}\ta,href`, `${ends}\tiframe,src`]);
    const anchors = ['two "words"', 'ｱ', '😀'];
    expect(listLines(folder, 'anchorlist-in')).toEqual(
      anchors.map((text) => `0000001_0000001\t0000001_0000002\t${text}`),
    );
    expect((await query(folder, 'SELECT anchor FROM anchorlist_out')).flat()).toEqual(anchors);
    expect(await query(folder, 'SELECT target_url, anchor FROM links WHERE target_id IS NULL')).toEqual([
      ['http://out.example/', 'out'],
    ]);
  });

  test('links to folded and redirected URLs count for the final document', async () => {
    const home = page('http://a.jp/');
    const chain = Array.from({ length: 20 }, (_, at) =>
      redirect(`http://r${at}.jp/`, at < 19 ? `http://r${at + 1}.jp/` : 'http://a.jp/Default.htm'),
    );
    const folder = await published([
      ...['index.html', 'index.htm', 'Default.htm'].map((name) => ({ ...home, url: home.url + name })),
      home,
      ...chain,
      page('http://a.jp/d/'),
      page('http://a.jp/d/index.html'),
      page('http://a.jp/e/index.html'),
      redirect('http://a.jp/e/', 'http://a.jp/e/index.html'),
      redirect('http://a.jp/x', 'http://a.jp/y'),
      redirect('http://a.jp/y', 'http://a.jp/x'),
      page('http://a.jp/z', '/index.html', '/d/index.html', '/e/', '/x', 'http://r0.jp/'),
    ]);
    expect(
      await query(
        folder,
        'SELECT target_url, url FROM links LEFT JOIN documents ON doc_id = target_id ORDER BY 1',
      ),
    ).toEqual([
      ['http://a.jp/d/index.html', 'http://a.jp/d/index.html'],
      ['http://a.jp/e/', 'http://a.jp/e/index.html'],
      ['http://a.jp/index.html', 'http://a.jp/'],
      ['http://a.jp/x', null],
      ['http://r0.jp/', 'http://a.jp/'],
    ]);
    expect(listLines(folder, 'linklist-in').map((line) => line.split('\t')[3])).toEqual([
      'http://a.jp/',
      'http://a.jp/d/index.html',
      'http://a.jp/e/index.html',
    ]);
    expect(readJson(folder, 'manifest.json').counts).toMatchObject({
      documents: 5,
      links: 3,
      outcomes: { ok: 5, folded: 3, redirect: 23 },
    });
  });

  test("a URL's last row holds, and a soft 404 takes its document back", async () => {
    const found = [
      { url: 'http://a.jp/', outcome: 'timeout' },
      { url: 'http://a.jp/', html: '<title>first</title>' },
      { url: 'http://a.jp/', html: '<title>second</title><a href="/missing">x</a>' },
      page('http://a.jp/missing', '/'),
      { url: 'http://a.jp/missing', outcome: 'soft_404' },
    ];
    for (const perPack of [1, 10]) {
      const folder = await published(found, { perPack });
      expect(await query(folder, 'SELECT title, in_degree, out_degree FROM documents')).toEqual([
        ['second', 0, 0],
      ]);
      expect((await query(folder, 'SELECT outcome FROM fetches')).flat()).toEqual(['ok', 'soft_404']);
    }
  });
});

describe('tables', () => {
  test('an empty crawl publishes every table, empty and with its columns', async () => {
    const folder = await published([]);
    const counts = TABLE_NAMES.map((name) => `(SELECT count(*) FROM ${name})`).join(' + ');
    expect(await query(folder, `SELECT ${counts}`)).toEqual([[0]]);
    const described = await query(
      folder,
      'SELECT table_name, list(column_name ORDER BY ordinal_position) FROM information_schema.columns GROUP BY 1',
    );
    expect(Object.fromEntries(described)).toEqual(
      Object.fromEntries(
        TABLE_NAMES.map((name) => [name, TABLES[name].columns.map((column) => column.name)]),
      ),
    );
  });

  test('a page keeps its metadata, forms, areas and template', async () => {
    const html = `<title>T</title><meta name=author content="A. Writer"><meta name=description content=About>
      <meta property="article:published_time" content="2020-05-06"><link rel=canonical href=/c><p>half \ud800 pair</p>
      <form action=/find><label>Search <input name=q></label><select name=in><option>all books<option>maps</select></form>`;
    const folder = await published([
      { url: 'http://a.jp/', html, optOuts: ['noai', 'tdm'], templateId: 't' },
      { id: 't', site: 'http://a.jp' },
    ]);
    expect(
      await query(
        folder,
        'SELECT author, description, published_at, canonical_url, opt_outs, embeds, fetched_at FROM documents',
      ),
    ).toEqual([
      ['A. Writer', 'About', '2020-05-06', 'http://a.jp/c', ['noai', 'tdm'], [], '2026-01-02T03:04:05.000Z'],
    ]);
    expect(
      await query(folder, 'SELECT form_index, action, method, fields[1].name, fields[2].options FROM forms'),
    ).toEqual([[0, 'http://a.jp/find', 'GET', 'q', ['all books', 'maps']]]);
    expect(await query(folder, 'SELECT template_id, site_id, pages FROM templates')).toEqual([
      ['t', '0000001', 1],
    ]);
    expect(await query(folder, 'SELECT area_id FROM areas WHERE parent_id IS NULL')).toEqual([[0]]);
    expect(await query(folder, 'SELECT tokens[:3] FROM tokenized')).toEqual([[['half', '\ufffd', 'pair']]]);
  });

  test('exact and near duplicates are marked across sites, and other pages are not', async () => {
    const [article, other] = [prose('article', 300), prose('other', 150)];
    const wrap = (url, text, site = url) => ({
      url,
      html: `<nav>${prose(site, 20)}</nav><main><p>${text}</p></main>`,
    });
    const folder = await published([
      wrap('http://a.jp/', article),
      wrap('http://b.jp/', article, 'http://a.jp/'),
      wrap('http://c.jp/', `Updated. ${article}`),
      wrap('http://d.jp/', `${article.slice(0, 1000)} ${other}`),
      { url: 'http://e.jp/1', html: '<img src=1>' },
      { url: 'http://e.jp/2', html: '<img src=2>' },
    ]);
    expect(
      await query(
        folder,
        'SELECT url, duplicate_kind, duplicate_of FROM documents WHERE duplicate_of IS NOT NULL',
      ),
    ).toEqual([
      ['http://b.jp/', 'exact', '0000001_0000001'],
      ['http://c.jp/', 'near', '0000001_0000001'],
    ]);
  });

  test('of duplicates, the one that is named as canonical is the original', async () => {
    const copy = (url, seed, canonical, words = '') => ({
      url: `http://a.jp/${url}`,
      html: `${canonical ? `<link rel=canonical href="/${canonical}">` : ''}<p>${words} ${prose(seed, 300)}</p>`,
    });
    const folder = await published([
      copy('archive/17', 'quay', 'stories/quay'),
      copy('stories/quay', 'quay', 'stories/quay'),
      copy('amp/pier', 'pier', 'old/pier', 'Fast version.'),
      copy('mirror/pier', 'pier', undefined, 'Mirrored.'),
      redirect('http://a.jp/old/pier', 'http://a.jp/stories/pier'),
      copy('stories/pier', 'pier'),
      copy('print/dock', 'dock', 'not/crawled', 'Printed.'),
      copy('stories/dock', 'dock'),
    ]);
    const pairs =
      'SELECT a.url[13:], b.url[13:] FROM documents a JOIN documents b ON b.doc_id = a.duplicate_of';
    expect(Object.fromEntries(await query(folder, pairs))).toEqual({
      'archive/17': 'stories/quay',
      'amp/pier': 'stories/pier',
      'mirror/pier': 'stories/pier',
      'print/dock': 'stories/dock',
    });
  });

  test("a page changes with its own link targets, and not with its site's sidebar", async () => {
    const wiki = (side, target) =>
      ['edited', 'other'].map((name) => ({
        url: `http://a.jp/${name}`,
        html: `<aside><a href=/>${side}</a></aside><main><h1>${name}</h1>
          <p>${prose(name)} <a href=${name === 'edited' ? target : '/fixed'}>More</a></p></main>`,
      }));
    const folder = await published(wiki('News', '/new'), { since: await published(wiki('Home', '/old')) });
    expect(await query(folder, 'SELECT url[13:], change FROM changes ORDER BY url')).toEqual([
      ['edited', 'changed'],
      ['other', 'unchanged'],
    ]);
    expect(await query(folder, 'SELECT word_count, line_repetition FROM documents')).toEqual([
      [32, 0],
      [32, 0],
    ]);
  });

  test('changes tell a removed page from one that could not be reached', async () => {
    const at = (name) => `http://a.jp/${name}`;
    const since = await published(
      ['same', 'restyled', 'edited', 'removed', 'slow', 'failing', 'untried', 'moved', 'unasked'].map(
        (name) => page(at(name)),
      ),
    );
    const restyled = page(at('restyled'));
    const found = [
      page(at('added')),
      page(at('same')),
      { ...restyled, html: `<!-- 12:00 -->${restyled.html}` },
      { ...page(at('other')), url: at('edited') },
      { url: at('removed'), outcome: 'http_error', status: 410 },
      { url: at('failing'), outcome: 'http_error', status: 503 },
      { url: at('slow'), outcome: 'timeout' },
      { url: at('moved'), outcome: 'out_of_scope', status: 301, target: 'http://b.jp/' },
      { url: at('unasked'), outcome: 'unsupported_type' },
      { url: at('never'), outcome: 'http_error', status: 404 },
    ];
    const folder = await published(found, { since });
    expect(Object.fromEntries(await query(folder, 'SELECT url[13:], change FROM changes'))).toEqual({
      added: 'new',
      same: 'unchanged',
      restyled: 'unchanged',
      edited: 'changed',
      removed: 'gone',
      failing: 'unreachable',
      slow: 'unreachable',
      untried: 'unreachable',
      moved: 'gone',
      unasked: 'unreachable',
    });
    const key = `SELECT doc_key FROM documents WHERE url = '${at('same')}'`;
    expect(await query(folder, key)).toEqual(await query(since, key));
  });
});

/** The textbook iteration, with the dangling nodes' rank spread evenly. */
function referenceRanks(nodes, edges) {
  let ranks = new Map(nodes.map((node) => [node, 1 / nodes.length]));
  const out = Map.groupBy(edges, ([source]) => source);
  for (let round = 0; round < 200; round++) {
    const dangling = nodes.reduce((sum, node) => sum + (out.has(node) ? 0 : ranks.get(node)), 0);
    const next = new Map(nodes.map((node) => [node, (0.15 + 0.85 * dangling) / nodes.length]));
    for (const [source, target] of edges)
      next.set(target, next.get(target) + (0.85 * ranks.get(source)) / out.get(source).length);
    ranks = next;
  }
  return ranks;
}

describe('sharding', () => {
  test('a small crawl is published by one task, with the PageRank of the textbook', async () => {
    const folder = tempFolder();
    expect(await publish(folder, web())).toHaveLength(1);
    const links = await query(
      folder,
      'SELECT DISTINCT source_id, target_id FROM linklist_out WHERE source_id <> target_id',
    );
    const siteLinks = await query(
      folder,
      'SELECT DISTINCT source_id[:7] a, target_id[:7] b FROM linklist_out WHERE a <> b',
    );
    const pages = Map.groupBy(await query(folder, 'SELECT doc_id, pagerank FROM documents'), ([id]) =>
      id.slice(0, 7),
    );
    const graphs = [...pages].map(([site, ranks]) => [
      ranks,
      links.filter((ends) => ends.every((id) => id.startsWith(site))),
    ]);
    graphs.push([await query(folder, 'SELECT site_id, pagerank FROM sites'), siteLinks]);
    expect(graphs).toHaveLength(11);
    for (const [ranks, edges] of graphs) {
      const expected = referenceRanks(
        ranks.map(([id]) => id),
        edges,
      );
      for (const [id, rank] of ranks) expect(rank).toBeCloseTo(expected.get(id), 5);
    }
  });

  test('the output is the same whatever the packs and shards, and one page or site spans several shards', async () => {
    const since = await published(web().slice(10, 70));
    const whole = await published(web(), { since });
    const folder = tempFolder();
    const steps = await publish(folder, web(), {
      since,
      perPack: 7,
      arrange: (all) => all.reverse(),
      limits: { packBytes: 20_000, pageBytes: 120_000, rows: 50, rankSteps: 6000, wave: 5 },
    });
    expect(await contentsOf(folder)).toEqual(await contentsOf(whole));
    expect(steps.length).toBeGreaterThan(15);
    expect(Math.max(...steps.map(({ tasks }) => tasks))).toBe(5);

    const shardRows = readJson(folder, 'manifest.json').files.filter(({ path }) =>
      path.includes('linklist-in'),
    );
    const [[hub]] = await query(folder, 'SELECT max(in_degree) FROM documents');
    expect(Math.max(...shardRows.map(({ rows }) => rows))).toBeLessThan(hub);
    const sort = (list, keys) =>
      execFileSync('sort', ['-c', '-t', '\t', ...keys], {
        input: listLines(folder, list).join('\n'),
        env: { ...process.env, LC_ALL: 'C' },
      });
    for (const list of ['sitelist', 'doclist', 'linklist-out', 'anchorlist-out']) sort(list, ['-u']);
    sort('linklist-in', ['-k3,3', '-k1,1']);
    sort('anchorlist-in', ['-k2,2', '-k1,1']);
    for (const list of ['linklist', 'anchorlist'])
      expect(listLines(folder, `${list}-in`).sort()).toEqual(listLines(folder, `${list}-out`));
  });

  test('shards grow with a crawl of millions of pages, up to a limit', () => {
    const weightOf = (documents) => limitsFor([{ documents: 1 }, { documents }]).pageBytes / 2 ** 20;
    expect([0, 3e6, 4e6, 96e6, 960e6].map(weightOf)).toEqual([190, 190, 380, 1520, 1520]);
  });

  test("publishing again removes earlier shards and abandoned archives, and leaves the user's files", async () => {
    const folder = await published([page('http://a.jp/')]);
    const strays = ['lists/doclist/part-00001.tsv.gz', 'raw/abandoned.warc.gz'];
    for (const path of [...strays, 'raw/notes.txt']) writeFileSync(join(folder, path), '');
    await publish(folder, [page('http://a.jp/'), page('http://a.jp/b')]);
    expect(strays.filter((path) => existsSync(join(folder, path)))).toEqual([]);
    expect(readdirSync(join(folder, 'raw'))).toEqual(['notes.txt', 'test.warc.gz']);
    expect(listLines(folder, 'doclist')).toHaveLength(2);
  });
});
