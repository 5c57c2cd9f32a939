import { once } from 'node:events';
import { mkdtempDisposable } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { startViewer } from '../../../cli/viewer/server.ts';
import { serveFolder } from '../../../harness/folder-server.ts';
import { launchUserBrowser } from '../../../harness/user-browser.ts';
import { crawl, query } from '../../support/crawls.ts';
import { serve } from '../../support/servers.ts';
import { HOSTILE_ANCHOR, HOSTILE_TITLE, writeSite } from './site.ts';
import { visitorOf } from './visitor.ts';

const resources = new AsyncDisposableStack();
const mishaps = [];
let viewer, out, tab, browser, documents;

beforeAll(async () => {
  const { path } = resources.use(await mkdtempDisposable(join(tmpdir(), 'sitefold-test-')));
  const outside = resources.use(createServer().on('connection', (socket) => socket.destroy()));
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  writeSite(join(path, 'site'), `http://127.0.0.1:${outside.address().port}`);
  using site = await serveFolder(join(path, 'site'));
  out = join(path, 'out');
  await crawl([`http://127.0.0.1:${site.port}/`], { render: 'miss', js: 'never', auditPercent: 0 }, { out });
  outside.on('connection', () => mishaps.push('a connection to the outside'));
  documents = await query(out, 'FROM documents');

  viewer = resources.use(await startViewer(out, { port: 0 }));
  browser = resources.use(await launchUserBrowser());
  tab = await browser.newPage();
  tab.on('dialog', (dialog) => mishaps.push(`dialog ${dialog.message()}`) && dialog.dismiss());
  tab.on('pageerror', (error) => mishaps.push(error.message));
  tab.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && mishaps.push(message.text()),
  );
  tab.on(
    'request',
    (request) =>
      /^(?!data:)/.test(request.url()) &&
      !request.url().startsWith(viewer.url) &&
      mishaps.push(request.url()),
  );
});
afterEach(() => expect(mishaps.splice(0)).toEqual([]));
afterAll(() => resources.disposeAsync());

const documentAt = (path) => documents.find(({ url }) => new URL(url).pathname === path);
const pathOf = (path, view = 'areas') => `documents/${documentAt(path).doc_key}?view=${view}`;
const sqlPath = (q, more) => `sql?${new URLSearchParams({ q, ...more })}`;
const { texts, content, open, leadingOn, follow, tabTo } = visitorOf(() => ({ tab, viewer }));

describe('the overview', () => {
  test("counts each site's outcomes, leads to their URLs, and has the report's plots", async () => {
    await open('');
    expect(await texts('td .legend li a')).toEqual(['68 ok', '2 stylesheet', '1 http_error']);
    expect(await texts('figure:has(svg circle) figcaption')).toEqual([
      'Page size',
      'Site size',
      'In-degree',
      'Out-degree',
    ]);
    expect(await texts('td .legend small')).toContain('· The server answered with an error status');
    await follow('1 http_error');
    expect(await texts('td')).toEqual([expect.stringMatching(/gone\.html$/), '404', expect.anything()]);
  });

  test('leads to the full report', async () => {
    await open('');
    await leadingOn(() => tab.click('a::-p-text(The full report)'));
    expect(await texts('figcaption')).toContain('Page size');
  });
});

describe('the list of documents', () => {
  test.each([
    ['q=JAGUAR+gearbox', ['Jaguar, the car']],
    ['q="the+spotted+cat"', ['Field guide']],
    ['q="spotted+the+cat"', []],
    ['q=東京', ['天気']],
    ['q=ＧＥＡＲＢＯＸ', ['Jaguar, the car']],
    ['q=ガイド+abc', ['Jaguar, the cat']],
    ["q=keeper's", ['Jaguar, the cat']],
    ['q=gearbox&in=names', []],
    ['q=cat.html&in=names', ['Jaguar, the cat']],
    ['language=ja', ['天気']],
    ['q=jaguar&layout=cached', ['Jaguar, the car']],
    ['q=.*', []],
    ['q=jag%25r', []],
    ["site='+OR+''='", []],
  ])('finds by %s', async (parameters, titles) => {
    expect(await open(`documents?${parameters}`)).toBe(200);
    expect(await texts('td a')).toEqual(titles);
  });

  test.each([
    ['/cat.html#habitat', /Fetched.*Its document: Jaguar, the cat.*Linked from 3 pages/],
    ['/gone.html', /error status \(HTTP 404.*Linked from 1 page.*Field guide.*gone/],
  ])('says what happened to the pasted URL %s', async (path, answer) => {
    await open('documents');
    await tab.$eval('[name=q]', (input, url) => (input.value = url), new URL(documents[0].url).origin + path);
    await follow('Search');
    expect(await content()).toMatch(answer);
  });

  test('keeps the form after an input error, and restores it on Back', async () => {
    expect(await open(`documents?q=${'a+'.repeat(13)}`)).toBe(400);
    expect(await tab.$eval('[name=q]', ({ value }) => value)).toBe('a '.repeat(13));
    await tab.type('[name=q]', 'later ');
    await follow('Search');
    await tab.goBack();
    expect(await tab.$eval('[name=q]', ({ value }) => value)).toBe('a '.repeat(13));
  });

  test('gives every document once over its pages, and the first page for one past the end', async () => {
    await open('documents?page=99');
    const first = await texts('td .url');
    await follow('Next');
    expect([...first, ...(await texts('td .url'))]).toEqual(documents.map(({ url }) => url));
  });
});

describe('a document', () => {
  test('shows its four variants', async () => {
    await open(pathOf('/ja.html', 'raw'));
    expect(await texts('pre')).toEqual([
      expect.stringMatching(/^HTTP\/1.1 200 OK/),
      expect.stringContaining('<p>今日は東京'),
    ]);
    await follow('Normalized');
    expect(await texts('pre')).toEqual([expect.stringContaining('<title>天気</title>')]);
    await follow('Cooked');
    expect(await texts('pre')).toEqual(Array(3).fill('今日は東京で雨が降っています。明日は晴れるでしょう。'));
    await follow('Tokenized');
    expect((await texts('.tokens bdi')).slice(0, 4)).toEqual(['今日', 'は', '東京', 'で']);
  });

  test('shows its in- and out-links with their anchors', async () => {
    await open(pathOf('/cat.html', 'in'));
    expect(await texts('td:nth-child(2)')).toEqual(
      expect.arrayContaining(['its picture · the spotted cat', 'Wild cats']),
    );
    expect(await texts('.note')).toEqual([`${documentAt('/cat.html').in_degree} in-links`]);
    await follow('Field guide');
    await follow('Out-links');
    expect(await texts('tbody tr')).toContainEqual(
      expect.stringMatching(/^Not fetched: every link to it says nofollow.*elsewhere.*nofollow$/),
    );
  });

  test("of a cached layout has the crawl's areas, drawn where its own content is", async () => {
    const { doc_id, layout } = documentAt('/car.html');
    expect(layout).toBe('cached');
    const stored = await query(out, `SELECT area_id, role, y FROM areas WHERE doc_id = '${doc_id}'`);
    await open(pathOf('/car.html'));
    const drawn = await tab.$$eval('.pane li', (all) =>
      all.map((one) => ({ area_id: +one.dataset.area, role: one.firstChild.textContent })),
    );
    expect(stored).toEqual(expect.arrayContaining(drawn.map((area) => expect.objectContaining(area))));
    expect(await texts('li.role-footer p')).toEqual(['Copyright the field guide']);

    const { y, colour } = await tab.$eval('rect.role-footer', async (rect) => {
      const image = document.querySelector('.picture img');
      await image.decode();
      const [shape, whole] = [rect.getBoundingClientRect(), image.getBoundingClientRect()];
      const y = ((shape.y + shape.height / 2 - whole.y) * image.naturalWidth) / whole.width;
      const canvas = new OffscreenCanvas(1, 1).getContext('2d');
      canvas.drawImage(image, -1000, -Math.round(y));
      return { y, colour: [...canvas.getImageData(0, 0, 1, 1).data] };
    });
    expect(colour).toEqual([0, 0, 255, 255]);
    expect(y).toBeGreaterThan(stored.findLast(({ role }) => role === 'footer').y + 500);
  });

  test('ties an area to its text, by pointer and by keyboard', async () => {
    await open(pathOf('/car.html'));
    await tab.click('rect.role-title');
    expect(await texts('li.marked p')).toEqual(['Jaguar, the car']);
    await tabTo('Copyright');
    expect(await texts('rect.marked')).toEqual(['footer']);
  });

  test('brings the text of a tapped area into view on a phone', async () => {
    await tab.setViewport({ width: 360, height: 700 });
    await open(pathOf('/car.html'));
    await tab.$eval('.picture img', (image) => image.decode());
    await tab.$eval('rect.role-footer', (rect) => rect.dispatchEvent(new Event('click', { bubbles: true })));
    const box = await tab.$eval('li.marked', (item) => item.getBoundingClientRect().toJSON());
    expect([box.top >= 0, box.bottom <= 701]).toEqual([true, true]);
    await tab.setViewport({ width: 800, height: 600 });
  });

  test.each(['/rtl.html', '/vertical.html'])(
    '%s has its picture under its frames, to the last',
    async (path) => {
      await open(pathOf(path));
      const colours = await tab.$eval('.picture', async (picture) => {
        const image = picture.querySelector('img');
        await image.decode();
        const whole = image.getBoundingClientRect();
        const scale = image.naturalWidth / whole.width;
        return ['title', 'footer'].map((role) => {
          const { x, y, width, height } = picture.querySelector(`rect.role-${role}`).getBoundingClientRect();
          const canvas = new OffscreenCanvas(1, 1).getContext('2d');
          canvas.drawImage(image, (whole.x - x - width / 2) * scale, (whole.y - y - height / 2) * scale);
          return [...canvas.getImageData(0, 0, 1, 1).data].join();
        });
      });
      expect(colours).toEqual(['255,0,0,255', '0,0,255,255']);
      const [{ text }] = await query(out, `FROM cooked WHERE doc_id = '${documentAt(path).doc_id}'`);
      expect(text).toContain('The end');
      expect((await texts('.pane li')).join()).not.toContain('Skip');
    },
  );

  test('says that its picture is cut, or that there is none', async () => {
    await open(pathOf('/long.html'));
    expect(await content()).toContain('The picture is cut at 1,280 by 12,000 pixels');
    await tab.$eval('.picture img', (image) => (image.src = '/_/pictures/none'));
    await tab.waitForSelector('::-p-text(The page has no picture: This collection has no document none)');
  });

  test.each(['documents/0000009_0000009', 'documents/%27%3Cb%3E', 'nothing'])(
    'that is missing, as %s is, gives 404',
    async (path) => {
      expect(await open(path)).toBe(404);
      expect(await content()).toMatch(/^Not found.* has no /);
    },
  );
});

describe('templates', () => {
  test('each have a picture, and their pages and hits', async () => {
    await open('templates');
    const { template_id } = documentAt('/car.html');
    const card = `article:has(a[href*="${template_id}"])`;
    expect((await texts(`${card} dd`)).slice(0, 3)).toEqual(['2', '1', 'none']);
    expect(await texts(`${card} rect.role-footer`)).toHaveLength(1);
    await tab.focus(`${card} a`);
    expect(await tab.$eval(`${card} img`, (image) => image.decode().then(() => image.naturalHeight))).toBe(
      900,
    );
    await leadingOn(() => tab.click(`${card} dd a`));
    expect(await texts('td a')).toEqual(['Jaguar, the car', 'Jaguar, the cat']);
  });
});

describe('the SQL box', () => {
  test('runs a query by keyboard alone', async () => {
    await open('');
    await tabTo('SQL');
    await leadingOn(() => tab.keyboard.press('Enter'));
    await tabTo('q');
    await tab.keyboard.down('Control');
    await tab.keyboard.press('a');
    await tab.keyboard.up('Control');
    await tab.keyboard.type('SELECT count(*) AS n FROM documents');
    await tab.keyboard.down('Control');
    await leadingOn(() => tab.keyboard.press('Enter'));
    await tab.keyboard.up('Control');
    expect(await texts('th, td')).toEqual(['n', '68']);
  });

  test('shows the first rows, and downloads all', async () => {
    await open(sqlPath('FROM range(30000)'));
    expect(await texts('td')).toHaveLength(200);
    const response = await fetch(viewer.url + sqlPath('FROM range(30000)', { format: 'csv' }));
    expect(response.headers.get('content-disposition')).toMatch(/^attachment/);
    expect(parse(await response.text()).flat()).toEqual([
      'range',
      ...Array.from({ length: 30_000 }, (_, at) => `${at}`),
    ]);
  });

  test('breaks the download of a query that fails late, so that no part passes for the whole', async () => {
    const sql = "SELECT if(range = 50000, error('late'), repeat('x', 1000)) FROM range(100000)";
    const response = await fetch(viewer.url + sqlPath(sql, { format: 'csv' }));
    expect(response.status).toBe(200);
    await expect(response.body.pipeTo(new WritableStream())).rejects.toThrow('terminated');
  });

  test('keeps a crawled formula from a spreadsheet', async () => {
    const response = await fetch(
      viewer.url + sqlPath("SELECT DISTINCT anchor FROM links WHERE anchor LIKE '=%'", { format: 'csv' }),
    );
    expect(parse(await response.text())).toEqual([['anchor'], [`'${HOSTILE_ANCHOR}`]]);
  });

  test.each([
    ['-- only a comment', 'The query is empty.'],
    ['/* one */ ; -- two', 'The query is empty.'],
    ['DELETE FROM documents', 'read-only'],
    ["-- why not\nupdate documents SET title = ''", 'read-only'],
    ['WITH one AS (SELECT 1) DELETE FROM documents', 'read-only'],
    ['DROP TABLE documents', 'read-only'],
  ])('explains why it refuses %s', async (sql, reason) => {
    expect(await open(sqlPath(sql))).toBe(400);
    expect(await texts('[role=alert]')).toEqual([expect.stringContaining(reason)]);
  });

  test('opens a long cell', async () => {
    await open(sqlPath("SELECT repeat('long ', 500) || 'end'"));
    await tab.click('td summary');
    expect(await texts('td [open] pre')).toEqual([expect.stringMatching(/long end$/)]);
  });

  test('keeps a faulty query for mending, beside the reason', async () => {
    const sql = '\nSELECT "</textarea><b>" FROM documents';
    expect(await open(sqlPath(sql, { format: 'csv' }))).toBe(400);
    expect(await tab.$eval('textarea', ({ value }) => value)).toBe(sql);
    expect(await texts('[role=alert]')).toEqual([expect.stringContaining('"</textarea><b>" not found')]);
  });
});

describe('every screen, at phone width', () => {
  const hostile = HOSTILE_TITLE;
  test.each([
    ['the overview', () => '', 'Outcomes'],
    ['the list', () => `documents?${new URLSearchParams({ q: 'hostile' })}`, hostile],
    [
      'a hostile filter',
      () => `documents?${new URLSearchParams({ q: hostile, template: hostile })}`,
      hostile,
    ],
    ...['areas', 'raw', 'normalized', 'cooked', 'tokenized'].map((view) => [
      view,
      () => pathOf('/hostile.html', view),
      hostile,
    ]),
    ['in-links', () => pathOf('/hostile.html', 'in'), HOSTILE_ANCHOR],
    ['out-links', () => pathOf('/hostile.html', 'out'), HOSTILE_ANCHOR],
    ['a URL', () => `documents?${new URLSearchParams({ q: documentAt('/hostile.html').url })}`, hostile],
    ['templates', () => 'templates', 'Founded by'],
    ['discovery', () => 'discovery?q=hostile', hostile],
    [
      'SQL',
      () => sqlPath(`SELECT title AS "<img src=x>", url, {isEscaped: true, title: title} FROM documents`),
      hostile,
    ],
  ])('fits, names its controls and keeps crawled text as text: %s', async (_, path, shown) => {
    await tab.setViewport({ width: 360, height: 700 });
    expect(await open(path())).toBe(200);
    await tab.evaluate(() => document.querySelector('.areas img')?.decode());
    expect(await content()).toContain(shown);
    expect(await content()).not.toContain('Scripted');
    expect(
      await tab.evaluate(() => ({
        width: document.documentElement.scrollWidth,
        injected: document.querySelectorAll('main script, [onerror], [onload], [onmouseover], img[src=x]')
          .length,
        unnamed: [...document.querySelectorAll('input:not([type=hidden]), select, textarea')].filter(
          ({ labels }) => !labels.length,
        ).length,
      })),
    ).toEqual({ width: 360, injected: 0, unnamed: 0 });
  });
});

describe('a page of another origin', () => {
  test('can neither read the viewer, post to it nor send its visitor into a query', async () => {
    const other = await serve((_, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(`<a href="${viewer.url}sql?q=SELECT+1">link</a>
        <form method="post" action="${viewer.url}_/discovery/create"><button name="name" value="planted">post</button></form>`),
    );
    await using visitor = await browser.newPage();
    for (const control of ['a', 'button']) {
      await visitor.goto(other.origin);
      const [response] = await Promise.all([visitor.waitForNavigation(), visitor.click(control)]);
      expect(response.status()).toBe(403);
    }
    const [home] = await Promise.all([visitor.waitForNavigation(), visitor.click('a')]);
    expect(home.status()).toBe(200);
    expect(await (await fetch(`${viewer.url}discovery`)).text()).not.toContain('planted');

    await visitor.goto(other.origin);
    await expect(visitor.evaluate((url) => fetch(url, { mode: 'no-cors' }), viewer.url)).rejects.toThrow(
      'Failed to fetch',
    );
  });
});
