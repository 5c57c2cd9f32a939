import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { runPublishSteps } from '../../harness/publish-steps.ts';
import { openCollection } from '../../shared/collection/reader.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { BUILT_IN } from '../../shared/page/extractors/built-in.ts';
import { Page } from '../../shared/page/extractors/page.ts';
import { domAreas } from '../../shared/page/layout/dom-areas.ts';
import { cookPage } from '../../shared/page/main-text/cook.ts';
import { extractLinks } from '../../shared/page/metadata/links.ts';
import { readMetadata } from '../../shared/page/metadata/metadata.ts';
import { encodeContent, PackWriter } from '../../shared/schema/pack.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { TABLE_NAMES } from '../../shared/schema/tables.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { normalizeUrl } from '../../shared/web/urls.ts';
import { encodeRecord, payloadDigest } from '../../shared/web/warc/warc.ts';

const NOW = Date.UTC(2026, 0, 2, 3, 4, 5);
const ARCHIVE = 'raw/test.warc.gz';

/**
 * Publishes what a crawl would have found: `{ url, html, ...head }` is a document, `{ url, outcome, … }` any other
 * fetch, and `{ id, site }` a template. `task` replaces parts of each task. Gives the steps that it took.
 */
export async function publish(
  folder,
  found,
  { perPack = 1000, limits, since, arrange = (all) => all, dies, task, afterPack } = {},
) {
  const collection = new FileObjects(folder);
  const work = task?.work ?? new FileObjects(join(folder, '.work'));
  const members = [];
  const adders = found.map((item, sequence) => adderOf(item, sequence, members));
  const archive = Buffer.concat(members);
  if (archive.length > 0) await collection.put(ARCHIVE, archive);
  const packs = [];
  for (const rest = arrange(adders); rest.length > 0; ) {
    const writer = new PackWriter();
    for (const add of rest.splice(0, perPack)) add(writer);
    packs.push(await writer.write(work, `packs/${packs.length}-`));
    afterPack?.(packs.at(-1), packs.length - 1);
  }
  const archives = archive.length > 0 ? [{ key: ARCHIVE, size: archive.length }] : [];
  const crawled = async () => ({
    packs,
    archives,
    startedAt: NOW,
    endedAt: NOW,
    limitsReached: [],
    counts: {},
  });
  const shared = {
    crawl: 'test',
    settings: settingsSchema.parse({}),
    work,
    collection,
    crawled,
    earlier: since && new FileObjects(since),
  };
  return runPublishSteps({ ...shared, ...task }, { limits, dies });
}

function adderOf({ html, ...item }, sequence, members) {
  const warc = { key: ARCHIVE, offset: Buffer.concat(members).length, length: 0 };
  if (item.site)
    return (pack) => pack.addTemplate({ founderUrl: `${item.site}/`, inherited: false, warc, ...item });
  if (html === undefined) return (pack) => pack.addFetch({ at: NOW, ...item });
  const { url } = item;
  const body = Buffer.from(html);
  const head = Buffer.from(
    `HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: ${body.length}\r\n\r\n`,
  );
  // A fixed ID, since a random one would change the record's compressed length.
  const fields = { 'warc-record-id': `<urn:uuid:${sequence}>`, 'warc-payload-digest': payloadDigest(body) };
  const response = encodeRecord({
    type: 'response',
    url,
    date: NOW,
    fields,
    block: Buffer.concat([head, body]),
  });
  members.push(response);
  const content = encodeContent(contentOf(url, html));
  const defaults = {
    sequence,
    depth: 0,
    fetchedAt: NOW,
    status: 200,
    contentType: 'text/html',
    layout: 'dom',
    scripted: false,
    optOuts: [],
  };
  const own = {
    bytes: body.length,
    contentDigest: payloadDigest(body),
    warc: { ...warc, length: response.length },
  };
  return (pack) => {
    pack.addDocument({ ...defaults, ...own, ...item }, content);
    pack.addFetch({ url, outcome: 'ok', status: 200, at: NOW });
  };
}

function contentOf(url, html) {
  const dom = parseHtml(html);
  const areas = domAreas(dom);
  const cooked = cookPage(dom, areas, url);
  return {
    html,
    charset: 'UTF-8',
    language: 'en',
    metadata: readMetadata(dom, url),
    cooked,
    tokens: cooked.text.match(/\S+/g) ?? [],
    links: extractLinks(dom, url, 'UTF-8').map((link) => ({ ...link, url: normalizeUrl(link.url) })),
    extracted: Object.fromEntries(
      BUILT_IN.map(({ table, extract }) => [table, extract(new Page(url, dom, areas))]),
    ),
  };
}

export function page(url, ...targets) {
  return {
    url,
    html: `<title>${url}</title><p>${prose(url)}</p>${targets.map((href) => `<a href="${href}">to ${href}</a>`).join(' ')}`,
  };
}

export function redirect(url, target) {
  return { url, outcome: 'redirect', status: 301, detail: target, target };
}

/** Words that no other seed gives. */
export function prose(seed, words = 30) {
  return `${Array.from({ length: words }, (_, at) => hash('md5', `${seed} ${at}`).slice(0, 6)).join(' ')}.`;
}

export async function query(folder, sql) {
  await using collection = await openCollection(folder);
  return (await collection.rows(sql)).map(Object.values);
}

/** The lines of a list's shards, joined in name order. */
export function listLines(folder, name) {
  const path = join(folder, 'lists', name);
  const text = readdirSync(path)
    .sort()
    .map((file) => gunzipSync(readFileSync(join(path, file))))
    .join('');
  return text.split('\n').slice(0, -1);
}

/** One large site whose home page everything links to, and small sites around it. */
export function web() {
  const urls = Array.from({ length: 90 }, (_, at) =>
    at < 66 ? `http://big.jp/p${at || ''}` : `http://s${at % 9}.com/${at}`,
  );
  const found = urls.map((url, at) => {
    const targets =
      at % 7 === 3
        ? []
        : ['http://big.jp/p', 'http://old.jp/', urls[(at * at + 1) % 90], urls[(at * 5 + 2) % 90], '/none'];
    const { html } = page(at > 20 && at < 45 ? 'http://big.jp/copy' : url, ...targets);
    return {
      url,
      html: `<p>Every page of this site says the very same thing here.</p>${html}`,
      templateId: `t${at % 2}`,
      auditAgreement: 1 / (at + 1),
    };
  });
  const aliases = Array.from({ length: 40 }, (_, at) =>
    redirect(`http://old.jp/${at || ''}`, 'http://older.jp/'),
  );
  return [
    ...found,
    ...aliases,
    redirect('http://older.jp/', 'http://big.jp/p'),
    { id: 't0', site: 'http://big.jp' },
  ];
}

export async function contentsOf(folder) {
  const rows = await query(
    folder,
    TABLE_NAMES.map((name) => `SELECT '${name}', t::VARCHAR FROM ${name} t`).join(' UNION ALL '),
  );
  return { rows, statistics: JSON.parse(readFileSync(join(folder, 'statistics.json'), 'utf8')) };
}
