// Scores `fields` and `tables --like` on shops of SWDE: node scripts/fields/swde.ts FOLDER [--render never] [SHOP...]
import { mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build, type Collection, InputError, openCollection, type Settings } from '../../index.ts';
import { type FoundTable, findTables } from '../../shared/collection/tables/found-tables.ts';
import { type Example, tableLike } from '../../shared/collection/tables/like.ts';
import { readTable } from '../../shared/collection/tables/table-rows.ts';
import { normalizeUrl } from '../../shared/web/urls.ts';
import { encodeRecord } from '../../shared/web/warc/warc.ts';
import { readSwdeLabels } from '../labelled/swde-labels.ts';

/** Values by the page's URL. */
type Values = Map<string, string[]>;

/** Each of this many pages is in turn the one example. */
const EXAMPLE_PAGES = 10;

const { values: flags, positionals } = parseArgs({
  options: { render: { type: 'string' } },
  allowPositionals: true,
});
const [folder = '', ...named] = positionals;
if (!folder) throw new Error('Give the folder of the SWDE sample.');

/** Gives each page's URL by its ID. */
function archive(shop: string, warc: string): Map<string, string> {
  const urls = new Map<string, string>();
  const records = readdirSync(join(folder, shop)).map((name) => {
    const body = readFileSync(join(folder, shop, name));
    const url = normalizeUrl(/<base href="([^"]*)/.exec(body.toString())?.[1] ?? '') as string;
    urls.set(name.replace('.htm', ''), url);
    const head = Buffer.from('HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n');
    const fields = { 'content-type': 'application/http; msgtype=response' };
    return encodeRecord({ type: 'response', url, date: 0, fields, block: Buffer.concat([head, body]) });
  });
  writeFileSync(warc, Buffer.concat(records));
  return urls;
}

/** The labels are whole text nodes, so some start with the colon of the word before them. */
function labelsOf(shop: string, urls: Map<string, string>): Map<string, Values> {
  const files = readdirSync(join(folder, 'groundtruth')).filter((name) => name.startsWith(`${shop}-`));
  return new Map(
    files.map((file) => {
      const labels = readSwdeLabels(join(folder, 'groundtruth', file));
      const plain = (id: string): string[] => [
        ...new Set(labels.get(id)?.map((label) => label.replace(/^: /, ''))),
      ];
      return [
        file.slice(shop.length + 1, -'.txt'.length),
        new Map([...urls].map(([id, url]) => [url, plain(id)])),
      ];
    }),
  );
}

/** Over pages. A page is right when each of its values is a label, and it lacks no author. */
function f1Of(attribute: string, labels: Values, found: Values): number {
  let [right, given, labelled] = [0, 0, 0];
  for (const [url, wanted] of labels) {
    const values = found.get(url) ?? [];
    const isWhole = attribute !== 'author' || values.length === wanted.length;
    if (values.length > 0) given++;
    if (wanted.length > 0) labelled++;
    if (values.length > 0 && isWhole && values.every((value) => wanted.includes(value))) right++;
  }
  return (2 * right) / (given + labelled);
}

async function fieldsOf(collection: Collection): Promise<Map<string, Values>> {
  const rows = await collection.rows<{ name: string; url: string; values: string[] }>(
    'SELECT name, url, list(value) AS values FROM fields JOIN documents USING (doc_id) WHERE record = 0 GROUP BY ALL',
  );
  const byName = Map.groupBy(rows, ({ name }) => name);
  return new Map(
    [...byName].map(([name, own]) => [name, new Map(own.map(({ url, values }) => [url, values]))]),
  );
}

/** Each attribute's score. An example that is refused scores 0 in all of them. */
async function scoreLike(
  collection: Collection,
  tables: FoundTable[],
  url: string,
  labels: Map<string, Values>,
): Promise<number[]> {
  const examples = [...labels].map(([attribute, values]): Example => [attribute, values.get(url)?.[0] ?? '']);
  try {
    const rows = await Array.fromAsync(
      readTable(collection, await tableLike(collection, tables, url, examples)).rows,
    );
    return [...labels].map(([attribute, wanted], at) =>
      f1Of(attribute, wanted, new Map(rows.map((row) => [row[0] as string, [row[at + 1] ?? []].flat()]))),
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return examples.map(() => 0);
  }
}

const mean = (all: number[]): number => all.reduce((sum, each) => sum + each, 0) / all.length;

console.log('| Shop | Attribute | Best field | F1 | F1 with `--like` |\n| --- | --- | --- | --- | --- |');
for (const shop of named.length > 0
  ? named
  : readdirSync(folder).filter((name) => /^[a-z]+-[a-z]+$/.test(name))) {
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-swde-'));
  const [warc, out] = [join(scratch.path, 'shop.warc.gz'), join(scratch.path, 'out')];
  const urls = archive(shop, warc);
  await build(warc, { out, render: flags.render as Settings['render'] });
  await using collection = await openCollection(out);
  const [labels, fields, tables] = [
    labelsOf(shop, urls),
    await fieldsOf(collection),
    await findTables(collection),
  ];
  const examples = [...urls.values()].filter((url) =>
    [...labels.values()].every((values) => values.get(url)?.length),
  );
  const likes: number[][] = [];
  for (const url of examples.slice(0, EXAMPLE_PAGES))
    likes.push(await scoreLike(collection, tables, url, labels));
  const bests = [...labels].map(([attribute, wanted], at) => {
    const scores = [...fields].map(([name, found]) => ({ name, f1: f1Of(attribute, wanted, found) }));
    const best = scores.reduce((a, b) => (b.f1 > a.f1 ? b : a), { name: '', f1: 0 });
    console.log(
      `| ${shop} | ${attribute} | ${best.name} | ${best.f1.toFixed(3)} | ${mean(likes.map((like) => like[at] as number)).toFixed(3)} |`,
    );
    return best.f1;
  });
  const [most] = await collection.rows<{ size: number }>(
    'SELECT count(*) AS size FROM fields WHERE record = 0 GROUP BY doc_id ORDER BY 1 DESC LIMIT 1',
  );
  console.log(
    `| ${shop} | mean | at most ${most?.size} values a page | ${mean(bests).toFixed(3)} | ${mean(likes.flat()).toFixed(3)} |`,
  );
}
