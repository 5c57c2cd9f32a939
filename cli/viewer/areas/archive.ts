/** Reads a collection's WARC records by the places that its tables give. */
import type { Collection } from '../../../shared/collection/reader.ts';
import { recordAt, type WarcColumns } from '../../../shared/collection/warc-records.ts';
import type { StoredTemplate } from '../../../shared/crawl/visit/site-templates.ts';
import { decodePage } from '../../../shared/page/dom/decode.ts';
import { FileObjects } from '../../../shared/storage/local/file-objects.ts';
import { stylesheetImports } from '../../../shared/templates/stylesheets.ts';
import type { Template } from '../../../shared/templates/template.ts';
import { decodeBody, type Exchange, header, redirectTarget } from '../../../shared/web/http/exchange.ts';
import { exchangeOf, type WarcRecord } from '../../../shared/web/warc/warc.ts';

const MOST_BODY_BYTES = 64 << 20;
const MOST_STYLESHEETS = 60;
const MOST_REDIRECTS = 5;

export async function readExchange(collection: Collection, place: WarcColumns): Promise<Exchange> {
  const exchange = exchangeOf(await readRecord(collection, place));
  if (!exchange)
    throw new Error(`${place.warc_filename} has no response at byte ${place.warc_record_offset}.`);
  return exchange;
}

export function bodyOf(exchange: Exchange): Uint8Array | undefined {
  const body = decodeBody(exchange, MOST_BODY_BYTES);
  return body.kind === 'ok' ? body.bytes : undefined;
}

export async function readTemplate(
  collection: Collection,
  siteId: string,
  id: string,
): Promise<Template | undefined> {
  const [place] = await collection.rows<WarcColumns>('FROM templates WHERE site_id = ? AND template_id = ?', [
    siteId,
    id,
  ]);
  if (!place) return undefined;
  const stored: StoredTemplate = JSON.parse(
    Buffer.from((await readRecord(collection, place)).block).toString(),
  );
  return stored.template;
}

/** CSS by URL, for those of the stylesheets and their imports that the crawl archived. */
export async function readStylesheets(
  collection: Collection,
  urls: string[],
): Promise<Record<string, string>> {
  const found: Record<string, string> = {};
  const wanted = new Set(urls);
  // The set grows while it is read.
  for (const url of wanted.values().take(MOST_STYLESHEETS)) {
    const css = await readCss(collection, url, MOST_REDIRECTS);
    if (css === undefined) continue;
    found[url] = css;
    for (const imported of stylesheetImports(css, url)) wanted.add(imported);
  }
  return found;
}

async function readCss(
  collection: Collection,
  url: string,
  redirectsLeft: number,
): Promise<string | undefined> {
  const [place] = await collection.rows<WarcColumns>('FROM stylesheets WHERE url = ? LIMIT 1', [url]);
  if (!place) return undefined;
  const exchange = await readExchange(collection, place);
  const target = redirectTarget(exchange);
  if (target) return redirectsLeft > 0 ? readCss(collection, target, redirectsLeft - 1) : undefined;
  const body = exchange.status < 300 ? bodyOf(exchange) : undefined;
  return body && decodePage(body, header(exchange, 'content-type'), url).text;
}

function readRecord({ folder }: Collection, place: WarcColumns): Promise<WarcRecord> {
  return recordAt(new FileObjects(folder), place);
}
