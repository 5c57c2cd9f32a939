import { existsSync } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { METADATA, type Metadata } from '../../collection/exports/metadata.ts';
import { openCollection } from '../../collection/reader.ts';
import { FIELDS, type Use } from '../../crawl/analysis/capture.ts';
import { InputError } from '../../errors.ts';
import { decodePage } from '../../page/dom/decode.ts';
import { PageLimitError, parseHtml } from '../../page/dom/dom.ts';
import { formatByExtension } from '../../page/dom/formats.ts';
import { OUTCOMES, type Outcome } from '../../schema/outcomes.ts';
import { type SettingsInput, settingsSchema, validate } from '../../schema/settings.ts';
import { extractedTables } from '../../schema/tables.ts';
import { createTempFolder } from '../../storage/temp-folders.ts';
import { pageStyles, stylesheetImports } from '../../templates/stylesheets.ts';
import { normalizeUrl } from '../../web/urls.ts';
import { encodeRecord } from '../../web/warc/warc.ts';
import { buildLocally, crawlLocally } from './local-crawl.ts';
import { gatherJob } from './local-job.ts';

export interface ExtractOptions {
  /** Where a saved page came from, for its links. */
  url?: string;
  settings?: SettingsInput;
  proxy?: string;
  extensions?: string;
}

export interface ExtractedPage extends Metadata {
  charset: string;
  layout: 'rendered' | 'cached' | 'dom';
  text: string;
  main_text: string;
  markdown: string;
  tokens: string[];
  links: { url: string; type: string; anchor: string }[];
  areas: { area_id: number; parent_id: number | null; role: string }[];
  extractor_failures: { extractor: string; message: string }[];
  blocks: ExtractedRows;
  fields: ExtractedRows;
  forms: ExtractedRows;
}

/** A page's rows in an extractor's table. Those of the user's extractors stand under their tables' names. */
export type ExtractedRows = Record<string, unknown>[];

/** A saved page that names no address gets this one, followed by its path. */
const FILE_SITE = 'http://localhost';

/** One page through the whole pipeline, so that it gets exactly what it would in a collection of its own. */
export async function extractLocally(source: string, options: ExtractOptions = {}): Promise<ExtractedPage> {
  using folder = createTempFolder('extract');
  const out = join(folder.path, 'out');
  const settings: SettingsInput = {
    office: true,
    ...options.settings,
    scope: 'any',
    maxDepth: 0,
    sitemaps: 'never',
  };
  const run = { out, settings, workers: 1, extensions: options.extensions };
  if (existsSync(source)) {
    const warc = join(folder.path, 'page.warc.gz');
    await writeFile(
      warc,
      await archiveFile(source, options.url, validate(settingsSchema, settings, 'settings').maxBodyBytes),
    );
    await buildLocally({ sources: [warc], ...run });
  } else {
    if (/^[^/:]*\.(x?html?|pdf|docx?)$|^[\w-]+\/.*\.x?html?$/i.test(source))
      throw new InputError(`There is no file ${source}.`);
    const { seeds, secrets, problems } = gatherJob([source]);
    if (problems[0]) throw new InputError(problems[0]);
    await crawlLocally({ seeds, secrets: { ...secrets, proxy: options.proxy }, ...run });
  }
  return await readPage(out);
}

async function archiveFile(
  path: string,
  address: string | undefined,
  mostBytes: number,
): Promise<Uint8Array[]> {
  const file = await stat(path);
  if (file.isDirectory()) throw new InputError(`${path} is a folder; extract takes one file or URL.`);
  if (file.size > mostBytes)
    throw new InputError(`${path} is larger than ${mostBytes} bytes; raise --max-body-bytes.`);
  const url = normalizeUrl(address ?? FILE_SITE + pathToFileURL(path).pathname);
  if (!url) throw new InputError(`--url takes an http or https URL, not ${address}.`);

  const bytes = await readFile(path);
  const format = formatByExtension(FILE_SITE + pathToFileURL(path).pathname);
  const type = { text: 'text/plain', office: 'application/msword' }[format as string] ?? 'text/html';
  const records = [response(url, type, bytes, 'document')];
  const sheets = new Set(stylesheetsOf(bytes, url));
  for (const sheet of sheets) {
    if (!sheet.startsWith(`${FILE_SITE}/`) || !new URL(sheet).pathname.endsWith('.css')) continue;
    const css = await readFile(fileURLToPath(`file://${new URL(sheet).pathname}`)).catch(() => undefined);
    if (!css) continue;
    records.push(response(sheet, 'text/css', css, 'stylesheet'));
    for (const imported of stylesheetImports(css.toString(), sheet)) sheets.add(imported);
  }
  return records;
}

function stylesheetsOf(bytes: Uint8Array, url: string): string[] {
  try {
    return pageStyles(parseHtml(decodePage(bytes, 'text/html', url).text), url).urls;
  } catch (error) {
    // The pipeline reports it.
    if (error instanceof PageLimitError) return [];
    throw error;
  }
}

function response(url: string, type: string, body: Uint8Array, use: Use): Uint8Array {
  return encodeRecord({
    type: 'response',
    url,
    date: Date.now(),
    fields: { 'content-type': 'application/http; msgtype=response', [FIELDS.use]: use },
    block: Buffer.concat([Buffer.from(`HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\n\r\n`), body]),
  });
}

async function readPage(out: string): Promise<ExtractedPage> {
  await using collection = await openCollection(out);
  const [page] = await collection.rows<ExtractedPage>(`
      SELECT ${METADATA.join(', ')}, charset, layout, text, main_text, markdown, tokens,
        coalesce((SELECT list({url: target_url, type: type, anchor: anchor}) FROM links), []) AS links
      FROM documents JOIN cooked USING (doc_id) JOIN tokenized USING (doc_id)`);
  if (page) {
    for (const table of Object.keys(extractedTables(collection.manifest.settings))) {
      // A user's table may be named `title`.
      const key = table in page ? `${table}_table` : table;
      Object.assign(page, { [key]: await collection.rows(`SELECT * EXCLUDE (doc_id) FROM "${table}"`) });
    }
    return page;
  }
  const [fetch] = await collection.rows<{
    url: string;
    outcome: Outcome;
    status: number | null;
    detail: string | null;
  }>(`SELECT * FROM fetches ORDER BY outcome IN ('redirect', 'stylesheet') LIMIT 1`);
  const why = fetch && [OUTCOMES[fetch.outcome], fetch.status, fetch.detail].filter(Boolean).join('; ');
  throw new Error(`Nothing was extracted from ${fetch?.url}: ${why}`);
}
