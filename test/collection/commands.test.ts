import { hash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { parse as parseCsv } from 'csv-parse/sync';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { parse as parseYaml } from 'yaml';
import { writeRows } from '../../cli/row-output.ts';
import { verifyCollection } from '../../shared/collection/checks/verify.ts';
import { encodeEucJp } from '../../shared/collection/exports/euc-jp.ts';
import { exportCollection } from '../../shared/collection/exports/export.ts';
import { openCollection } from '../../shared/collection/reader.ts';
import { InputError } from '../../shared/errors.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { sitefold } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';
import { page, publish } from '../support/publishing.ts';

const TITLE = '=HYPERLINK("x"), "b": <i>';
const JAPANESE = 'http://www.a.jp:8080/Ja/?b=%2F&a=%E3%81%82';

const root = mkdtempSync(join(tmpdir(), 'sitefold-test-'));
// A quote, a glob and a Hive partition: each means something to DuckDB.
const folder = join(root, "it's [a] crawl=1*");
let collection;

beforeAll(async () => {
  await publish(folder, [
    page('http://a.jp/', '/', '/d/long.HTM', JAPANESE),
    {
      url: 'http://a.jp/d/long.HTM',
      html: `<p>${'word '.repeat(9000)}</p>\n</DOC>\n<img src=1 alt=one><img src=2><embed src=a.swf>`,
    },
    { url: JAPANESE, html: `<title>${TITLE}</title><p>日本語①😀</p>` },
    page('http://b.co.jp/x.%3Cb%3E'),
    { url: 'http://a.jp/trap', outcome: 'trap', detail: '<script>alert(1)</script>' },
  ]);
  collection = await openCollection(folder);
});

afterAll(async () => {
  await collection.close();
  rmSync(root, { recursive: true });
});

describe('sql', () => {
  test('prints numbers of every width as JSON numbers, and exits with 2 on a bad query', async () => {
    const sql =
      'SELECT count(*) n, sum(1::BIGINT) s, 1.5 d, [2::BIGINT] l, 9007199254740993 big FROM doclist';
    const [good, bad] = await Promise.all([
      sitefold(['sql', folder, sql, '--format', 'jsonl']),
      sitefold(['sql', folder, 'SELECT nothing FROM sites']),
    ]);
    expect(good).toEqual({
      code: 0,
      stdout: '{"n":4,"s":4,"d":1.5,"l":[2],"big":"9007199254740993"}\n',
      stderr: '',
    });
    expect(bad).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('"nothing"') });
  });

  test('a query can change nothing, and read nothing but the collection', async () => {
    const outside = join(root, 'outside.csv');
    writeFileSync(outside, 'a\n1\n');
    const inside = join(folder, 'tables/sites/copy.csv');
    const copy = `COPY sites TO '${inside.replaceAll("'", "''")}'`;
    const refused = [
      `FROM read_csv('${outside}')`,
      copy,
      `EXPLAIN ANALYZE ${copy}`,
      'DROP VIEW sites',
      'SELECT 1; SELECT 2',
      'SET enable_external_access = true',
      '',
    ];
    for (const sql of refused) await expect(collection.rows(sql), sql).rejects.toThrow(InputError);
    expect(existsSync(inside)).toBe(false);
    expect(await collection.rows('SELECT site FROM sites WHERE pages > ?', [1])).toEqual([
      { site: 'http://a.jp' },
    ]);
  });

  test('a fault in a late row is an error and not a short result', async () => {
    const sql =
      "SELECT CASE WHEN range < 900000 THEN range ELSE error('late') END FROM range(1000000) WHERE range % 5 = 0";
    await expect(collection.rows(sql)).rejects.toThrow('late');
  });

  test('a signal stops a query that would never end', async () => {
    const endless = 'SELECT sum(hash(range)) FROM range(1e15::BIGINT)';
    await expect(collection.rows(endless, [], AbortSignal.timeout(20))).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });

  test('a folder that is no collection, or one of a later version, is named as such', async () => {
    const other = tempFolder();
    await expect(openCollection(join(other, 'mistyped'))).rejects.toThrow('There is no folder');
    await expect(openCollection(other)).rejects.toThrow('has no manifest.json');
    writeFileSync(join(other, 'manifest.json'), JSON.stringify({ ...collection.manifest, version: 2 }));
    await expect(openCollection(other)).rejects.toThrow('Upgrade');
  });

  test('crawled text stays text in a terminal and in a spreadsheet', async () => {
    const print = async (format) => {
      const stream = new PassThrough();
      await writeRows(
        [
          { t: '日本', n: -1 },
          { t: '=1\n\x1b[2J', n: null },
        ],
        ['t', 'n'],
        format,
        stream,
      );
      return text(stream.end());
    };
    expect(await print('table')).toBe(
      't               n\n-------------  --\n日本           -1\n=1\\n\\u001b[2J\n',
    );
    expect(await print('csv')).toBe('t,n\n日本,-1\n"\'=1\n\x1b[2J",\n');
  });
});

describe('report', () => {
  test("the statistics follow the paper's definitions", () => {
    const statistics = JSON.parse(readFileSync(join(folder, 'statistics.json'), 'utf8'));
    const counts = (shares) =>
      Object.fromEntries(shares.filter(({ count }) => count > 0).map(({ name, count }) => [name, count]));
    expect(statistics.period).toEqual(['2026-01-02', '2026-01-02']);
    expect(counts(statistics.extensions)).toEqual({ '(dir)': 2, '.htm': 1, '.%3cb%3e': 1 });
    expect(counts(statistics.urlDepth)).toEqual({ 1: 2, 2: 2 });
    expect(counts(statistics.urlLength)).toEqual({ '1–20': 1, '21–30': 2, '41–50': 1 });
    expect([counts(statistics.images), counts(statistics.imagesWithAlt)]).toEqual([
      { 0: 3, 2: 1 },
      { 0: 3, 1: 1 },
    ]);
    expect(counts(statistics.embeds)).toEqual({ 'application/x-shockwave-flash': 1 });
    expect(statistics.secondLevelDomains['.jp']).toMatchObject([
      { name: 'a.jp', pages: 3, sites: 2 },
      { name: 'co.jp', pages: 1, sites: 1 },
    ]);
    expect(statistics.outDegree).toMatchObject({
      total: 3,
      mean: 0.75,
      median: 0,
      max: 3,
      bins: [
        { from: 0, to: 0, count: 3 },
        { from: 3, to: 3, count: 1 },
      ],
    });
  });

  test('the report has four plots, loads nothing, and shows crawled text as text', () => {
    const report = readFileSync(join(folder, 'report.html'), 'utf8');
    expect(report.match(/<svg/g)).toHaveLength(4);
    expect(report).not.toMatch(/<script|\b(src|href)=|NaN|undefined/);
    expect(report).toContain('&lt;script&gt;alert(1)');
  });
});

describe('export', () => {
  async function exported(options, name = 'out') {
    const path = join(tempFolder(), name);
    const summary = await exportCollection(collection, new FileObjects(folder), options, path);
    return { ...summary, path, read: (file = '') => readFileSync(join(path, file)) };
  }

  test('JSONL has id and contents, with incoming anchor text when asked, for the documents that match', async () => {
    const where = "main_text LIKE '%日本語%' OR url = 'http://a.jp/' -- a comment";
    const { stdout, stderr } = await sitefold(['export', folder, '--anchors', '--where', where]);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { id: '0000001_0000001', anchor_text: '' },
      { id: '0000003_0000001', contents: `日本語①😀\nto ${JAPANESE}` },
    ]);
    expect(stderr).toBe('Exported 2 of 4 documents.\n');
  });

  test('chunks are JSON lines with the metadata of their document', async () => {
    const { read } = await exported({ format: 'chunks', where: "main_text LIKE '%日本語%'" });
    const doc_key = hash('sha256', JAPANESE).slice(0, 32);
    expect(JSON.parse(read().toString().trim().split('\n').at(-1))).toMatchObject({
      id: expect.stringContaining(doc_key),
      contents: '日本語①😀',
      url: JAPANESE,
      title: TITLE,
      doc_key,
      author: null,
    });
  });

  test('a page cannot end its own TRECWEB document', async () => {
    const trec = gunzipSync((await exported({ format: 'trecweb' }, 'out.gz')).read()).toString();
    expect(trec.match(/<\/DOC>/g)).toHaveLength(4);
    expect(trec).toMatch(/^<DOC>\n<DOCNO>0000001_0000001<\/DOCNO>\n<DOCHDR>\nhttp:\/\/a.jp\/\n/);
  });

  test.each(['out.wet', 'out.wet.gz'])(
    'an independent reader finds the text and its original in %s',
    async (name) => {
      const records = [];
      for await (const record of new WARCParser([(await exported({ format: 'wet' }, name)).read()])) {
        records.push([
          record.warcType,
          record.warcTargetURI,
          record.warcHeader('WARC-Refers-To'),
          await record.contentText(),
        ]);
      }
      expect(records).toHaveLength(5);
      expect(records[4]).toEqual(['conversion', JAPANESE, expect.stringMatching(/^<urn:uuid:/), '日本語①😀']);
    },
  );

  test('CDXJ is sorted by SURT, and each line points at its record', async () => {
    const lines = (await exported({ format: 'cdxj' })).read().toString().trim().split('\n');
    expect(lines.map((line) => line.split(' ')[0])).toEqual([
      'jp,a)/',
      'jp,a)/d/long.htm',
      'jp,a:8080)/ja?a=%e3%81%82&b=/',
      'jp,co,b)/x.<b>',
    ]);
    const [, time, json] = lines[2].split(' ');
    const { filename, offset, length, digest } = JSON.parse(json);
    const record = gunzipSync(
      readFileSync(join(folder, filename)).subarray(+offset, +offset + +length),
    ).toString();
    expect(time).toBe('20260102030405');
    expect(record).toContain(`WARC-Payload-Digest: ${digest}\r\nWARC-Target-URI: ${JAPANESE}`);
  });

  test('Markdown files have front matter that YAML reads back', async () => {
    const { path, read } = await exported({ format: 'markdown' });
    expect(readdirSync(path)).toEqual(['0000001', '0000002', '0000003']);
    const [, front, body] = read('0000003/0000003_0000001.md').toString().split('---\n');
    expect(parseYaml(front)).toMatchObject({
      title: TITLE,
      url: JAPANESE,
      doc_key: hash('sha256', JAPANESE).slice(0, 32),
    });
    expect(body.trim()).toBe('日本語①😀');
  });

  test('CSV has no formula and no cell past the limit of spreadsheets, and says what it cut', async () => {
    const { read, notes } = await exported({ format: 'csv' });
    const rows = parseCsv(read(), { bom: true, columns: true });
    expect([rows[3].title, rows[1].contents.length, [...notes.values()]]).toEqual([`'${TITLE}`, 32_766, [1]]);
  });

  test('EUC-JP counts the characters that it lacks', async () => {
    const { read, notes } = await exported({ format: 'euc-jp' });
    expect(read('0000003/0000003_0000001.txt').toString('hex')).toBe('c6fccbdcb8ec31a2ae0a');
    expect([...notes.values()]).toEqual([2, 1]);
    const { bytes, lacking } = encodeEucJp('〜～ｱé😀', true);
    expect([Buffer.from(bytes).toString('latin1'), lacking]).toEqual([
      '\xa1\xc1\xa1\xc1\x8e\xb1\x8f\xab\xb1&#128512;',
      1,
    ]);
  });

  test('a bad filter or destination is refused before anything is written', async () => {
    const out = join(tempFolder(), 'kept');
    writeFileSync(out, 'kept');
    const attempt = (options, path) => exportCollection(collection, new FileObjects(folder), options, path);
    await expect(attempt({ format: 'jsonl', where: 'lang = 1' }, out)).rejects.toThrow(/--where.*"lang"/);
    await expect(attempt({ format: 'markdown' }, join(out, '..'))).rejects.toThrow('empty folder');
    await expect(attempt({ format: 'csv' }, join(folder, 'manifest.json'))).rejects.toThrow('own files');
    const other = tempFolder();
    cpSync(join(folder, 'manifest.json'), join(other, 'manifest.json'));
    for (const own of ['.sitefold/records.sqlite', 'report.html', 'Tables/new.csv']) {
      await expect(attempt({ format: 'csv' }, join(folder, own))).rejects.toThrow('own files');
      await expect(attempt({ format: 'csv' }, join(other, own))).rejects.toThrow('own files');
    }
    await expect(attempt({ format: 'chunks', chunkChars: 1.5 }, out)).rejects.toThrow('whole number');
    const link = join(tempFolder(), 'latest');
    symlinkSync(folder, link);
    await expect(attempt({ format: 'csv' }, join(link, 'manifest.json'))).rejects.toThrow('own files');
    await expect(attempt({ format: 'csv' }, join(out, 'a.csv'))).rejects.toThrow('under a file');
    expect(readFileSync(out, 'utf8')).toBe('kept');
  });

  test("without --format, the file's name chooses it", async () => {
    const out = join(tempFolder(), 'pages.CSV.gz');
    await sitefold(['export', folder, '--out', out]);
    expect(gunzipSync(readFileSync(out)).toString()).toMatch(/^\ufeffdoc_id,site_id,/);
  });
});

describe('verify', () => {
  function copy() {
    const target = tempFolder();
    cpSync(folder, target, { recursive: true });
    return target;
  }
  const problemsOf = (dir) => Array.fromAsync(verifyCollection(dir, new FileObjects(dir)));

  function flipByte(path, at) {
    const bytes = readFileSync(path);
    bytes[at] ^= 1;
    writeFileSync(path, bytes);
  }

  test('a sound collection has no problems', async () => {
    expect(await problemsOf(folder)).toEqual([]);
  });

  test('it names a flipped byte, a missing shard and a stray one, and exits with 1', async () => {
    const dir = copy();
    flipByte(join(dir, 'cooked/part-00000.parquet'), 50);
    rmSync(join(dir, 'lists/linklist-in/part-00000.tsv.gz'));
    writeFileSync(join(dir, 'lists/doclist/part-00007.tsv.gz'), '');
    const { code, stdout } = await sitefold(['verify', dir]);
    expect([code, ...stdout.trim().split('\n')]).toEqual([
      1,
      "cooked/part-00000.parquet: its SHA-256 is not the manifest's",
      'lists/linklist-in/part-00000.tsv.gz: missing',
      'lists/doclist/part-00007.tsv.gz: not in the manifest',
    ]);
  });

  test('it names the document that a damaged archive costs', async () => {
    const dir = copy();
    flipByte(join(dir, 'raw/test.warc.gz'), 100);
    expect(await problemsOf(dir)).toEqual([
      expect.stringMatching(/^raw\/test.warc.gz: its SHA-256/),
      expect.stringMatching(/^0000001_0000001 at 0 in raw/),
    ]);
  });

  test('it finds wrong orders and references that the manifest vouches for', async () => {
    const dir = copy();
    const path = 'lists/linklist-out/part-00000.tsv.gz';
    const [first, second] = gunzipSync(readFileSync(join(dir, path)))
      .toString()
      .split('\n');
    const bytes = gzipSync(`${second}\n${first.replace('a.jp/\ta', 'a.jp/z\ta')}\n`);
    const files = collection.manifest.files.map((file) =>
      file.path === path ? { ...file, size: bytes.length, sha256: hash('sha256', bytes) } : file,
    );
    writeFileSync(join(dir, path), bytes);
    writeFileSync(join(dir, 'manifest.json'), JSON.stringify({ ...collection.manifest, files }));
    expect((await problemsOf(dir)).map((problem) => problem.split(': "')[0])).toEqual([
      `${path}: line 2 is out of order`,
      'linklist_out has 2 rows, and the manifest says 3',
      'in linklist-out but not in linklist-in',
      'in linklist-in but not in linklist-out',
      'in links but not in linklist-out',
      'a target in linklist-out is not in doclist',
    ]);
  });
});
