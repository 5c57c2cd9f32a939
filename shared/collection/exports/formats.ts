import { gunzipSync } from 'node:zlib';
import type { Manifest } from '../../schema/manifest.ts';
import { TABLES } from '../../schema/tables.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { encodeRecord } from '../../web/warc/warc.ts';
import { cellText, csvLine } from '../csv.ts';
import { recordAt } from '../warc-records.ts';
import { chunksOf } from './chunks.ts';
import { encodeEucJp } from './euc-jp.ts';
import { metadataOf } from './metadata.ts';
import type { ExportFormat, TextChoice } from './options.ts';
import type { Selected } from './selection.ts';
import { SURT_KEY } from './surt.ts';

type Piece = string | Uint8Array;

export interface ExportContext {
  store: ObjectStore;
  manifest: Manifest;
  text?: TextChoice;
  chunkChars: number;
  /** Whether a format of gzip members should keep them. */
  isCompressed: boolean;
  /** Counts what the format could not hold as it was. */
  note(what: string, count: number): void;
}

export interface Format {
  /** The default. A format that holds no text has none. */
  text?: TextChoice;
  sortKey?: string;
  /** For a format that is a folder, with a file for each document. */
  extensionOf?(text?: TextChoice): string;
  compressesItself?: boolean;
  start?(context: ExportContext): Piece;
  write(document: Selected, context: ExportContext): Piece | Promise<Piece>;
}

const CSV_COLUMNS = TABLES.documents.columns.map(({ name }) => name as keyof Selected);
/** Excel spills a longer cell over the following rows. One place is left for the apostrophe before a formula. */
const MAX_CELL_LENGTH = 32_766;
const TREC_TAG = /<(?=\/?DOC(?:NO|HDR|OLDNO)?\s*>)/gi;

export const FORMATS: Record<ExportFormat, Format> = {
  jsonl: { text: 'main', write: jsonLine },
  chunks: { text: 'markdown', write: chunkLines },
  trecweb: { text: 'html', write: trecDocument },
  wet: { text: 'all', compressesItself: true, start: wetInfo, write: wetRecord },
  cdxj: {
    sortKey: `${SURT_KEY} || ' ' || strftime(fetched_at, '%Y%m%d%H%M%S') || ' ' || url || '"'`,
    write: cdxjLine,
  },
  markdown: { text: 'markdown', extensionOf: () => 'md', write: markdownFile },
  // Without the byte order mark, Excel reads UTF-8 as the system's legacy encoding.
  csv: { text: 'main', start: () => `\ufeff${csvLine([...CSV_COLUMNS, 'contents'])}`, write: spreadsheetRow },
  'euc-jp': { text: 'all', extensionOf: (text) => (text === 'html' ? 'html' : 'txt'), write: eucJpFile },
};

function jsonLine(document: Selected): string {
  const { doc_id, contents, anchor_text } = document;
  const anchors = anchor_text === undefined ? {} : { anchor_text: anchor_text ?? '' };
  const all = anchor_text ? `${contents}\n${anchor_text}` : contents;
  return `${JSON.stringify({ id: doc_id, contents: all, ...metadataOf(document), ...anchors })}\n`;
}

function chunkLines(document: Selected, { chunkChars, note }: ExportContext): string {
  const chunks = chunksOf(document, chunkChars);
  const oversized = chunks.filter(({ contents }) => contents.length > chunkChars).length;
  if (oversized > 0) note('chunks over the size, to keep code, a row, a formula or a link whole', oversized);
  if (chunks.length === 0) note('documents with no text, and so no chunk', 1);
  const { url: _, ...metadata } = metadataOf(document);
  return chunks
    .map(
      (chunk, index) =>
        `${JSON.stringify({ ...chunk, doc_id: document.doc_id, chunk_index: index, ...metadata })}\n`,
    )
    .join('');
}

function trecDocument(
  { doc_id, url, status, fetched_at, contents }: Selected,
  { text }: ExportContext,
): string {
  return `<DOC>
<DOCNO>${doc_id}</DOCNO>
<DOCHDR>
${url}
HTTP/1.1 ${status}
Date: ${new Date(fetched_at).toUTCString()}
Content-Type: text/${text === 'html' ? 'html' : 'plain'}; charset=utf-8
</DOCHDR>
${contents.replace(TREC_TAG, '&lt;')}
</DOC>
`;
}

function wetInfo({ manifest, isCompressed }: ExportContext): Uint8Array {
  const block = Buffer.from('software: Sitefold\r\nformat: WARC File Format 1.1\r\n');
  const fields = { 'content-type': 'application/warc-fields' };
  const member = encodeRecord({ type: 'warcinfo', date: Date.parse(manifest.endedAt), fields, block });
  return isCompressed ? member : gunzipSync(member);
}

async function wetRecord(document: Selected, { store, isCompressed }: ExportContext): Promise<Uint8Array> {
  const original = (await recordAt(store, document)).fields['warc-record-id'];
  const fields = {
    'content-type': 'text/plain',
    'warc-trec-id': document.doc_id,
    ...(original && { 'warc-refers-to': original }),
  };
  const [date, block] = [Date.parse(document.fetched_at), Buffer.from(document.contents)];
  const member = encodeRecord({ type: 'conversion', url: document.url, date, fields, block });
  return isCompressed ? member : gunzipSync(member);
}

async function cdxjLine(document: Selected, { store }: ExportContext): Promise<string> {
  const [key, time] = document.sort_key.split(' ');
  const fields = {
    url: document.url,
    mime: document.content_type.split(';')[0],
    status: String(document.status),
    digest: (await recordAt(store, document)).fields['warc-payload-digest'],
    length: String(document.warc_record_length),
    offset: String(document.warc_record_offset),
    filename: document.warc_filename,
  };
  return `${key} ${time} ${JSON.stringify(fields)}\n`;
}

function markdownFile(document: Selected): string {
  // A JSON string is a YAML string too.
  const lines = Object.entries({ doc_id: document.doc_id, ...metadataOf(document) })
    .filter(([, value]) => value !== null && value !== '')
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`);
  return `---\n${lines.join('')}---\n\n${document.contents}\n`;
}

function spreadsheetRow(document: Selected, { note }: ExportContext): string {
  const cells = [...CSV_COLUMNS, 'contents' as const].map((name) => {
    const text = cellText(document[name]);
    if (text.length <= MAX_CELL_LENGTH) return document[name];
    note("cells cut to a spreadsheet's limit of 32,767 characters", 1);
    return text.slice(0, MAX_CELL_LENGTH).replace(/\p{Cs}$/u, '');
  });
  return csvLine(cells);
}

function eucJpFile({ contents }: Selected, { text, note }: ExportContext): Uint8Array {
  const { bytes, lacking } = encodeEucJp(`${contents}\n`, text === 'html');
  note('characters that EUC-JP cannot encode', lacking);
  note('documents with such characters', Number(lacking > 0));
  return bytes;
}
