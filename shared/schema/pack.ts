import { areaRow } from '../page/extractors/areas-table.ts';
import type { Extracted } from '../page/extractors/extraction.ts';
import { formRow } from '../page/extractors/forms-table.ts';
import type { Form } from '../page/forms/forms.ts';
import type { Area } from '../page/layout/areas.ts';
import type { CookedPage } from '../page/main-text/cook.ts';
import type { Link } from '../page/metadata/links.ts';
import type { PageMetadata } from '../page/metadata/metadata.ts';
import { compress, decompress, decompressJson } from '../storage/compression.ts';
import { GrowingObject } from '../storage/growing-object.ts';
import type { ByteRange, Locator, ObjectStore } from '../storage/interfaces.ts';
import { compareText, urlKey } from './keys.ts';
import type { Outcome } from './outcomes.ts';

const PACK_VERSION = 2;
const SIZE_BYTES = 4;
const ROW_BYTES = 200;
const LINE_FEED = 0x0a;

const scratch = Buffer.allocUnsafeSlow(2 << 20);

export interface PageContent {
  html: string;
  charset: string;
  language: string;
  metadata: PageMetadata;
  cooked: CookedPage;
  tokens: string[];
  /** With normalized URLs. */
  links: Link[];
  extracted: Extracted;
}

/** Publish only copies the markup and the tokens, so they stay JSON strings. The tokens are joined by spaces. */
export interface ContentLines {
  htmlJson: Buffer;
  tokensJson: Buffer;
  /** A `StoredContent`. */
  restJson: Buffer;
}

export interface StoredContent extends Omit<PageContent, 'html' | 'tokens' | 'links'> {
  /** Distinct lines of URL, type, nofollow (0 or 1) and anchor text, with tabs between. */
  links: string[];
}

export interface DocumentHead {
  url: string;
  /** Within its site. */
  sequence: number;
  depth: number;
  fetchedAt: number;
  status: number;
  contentType: string;
  bytes: number;
  /** Of the decompressed body. */
  contentDigest: string;
  /** The response record, in the collection. */
  warc: Locator;
  truncated?: string;
  layout: 'rendered' | 'cached' | 'dom';
  layoutDetail?: string;
  templateId?: string;
  auditAgreement?: number;
  scripted: boolean;
  optOuts: string[];
}

/** Of a URL's rows, the last in the latest pack holds. */
export interface FetchRow {
  url: string;
  outcome: Outcome;
  status?: number;
  detail?: string;
  /** Where a redirect leads. */
  target?: string;
  at: number;
}

export interface TemplateRow {
  id: string;
  site: string;
  founderUrl: string;
  inherited: boolean;
  /** The WARC record that holds the template and its box tree. */
  warc: Locator;
}

/** An archived answer to a request for a stylesheet, which may be a redirect. */
export interface StylesheetRow {
  url: string;
  warc: Locator;
}

export interface PackedDocument extends DocumentHead {
  /** `size` is the content's length once decompressed. */
  content: Locator & { size: number };
}

export interface PackRows {
  documents: PackedDocument[];
  fetches: FetchRow[];
  templates: TemplateRow[];
  stylesheets: StylesheetRow[];
}

/** One object: the documents' contents in the order of their IDs, then the rows. */
export interface Pack {
  version: number;
  key: string;
  /** `size` is the rows' length once decompressed. */
  rows: ByteRange & { size: number };
  documents: number;
}

/** The decompressed size, and a frame of three lines of JSON: the markup, the tokens and the rest. */
export function encodeContent({ html, tokens, ...content }: PageContent): Uint8Array {
  const links = content.links.map(({ url, type, nofollow, anchor }) => {
    return `${url}\t${type}\t${Number(nofollow)}\t${anchor.replace(/[\s\p{Cc}]+/gu, ' ').trim()}`;
  });
  const parts = [
    html.toWellFormed(),
    tokens.join(' ').toWellFormed(),
    { ...content, links: [...new Set(links)] },
  ];
  const json = joinLines(parts.map((part) => JSON.stringify(part)));
  const frame = compress(json);
  // Memory of its own, not a slice of Node's pool, so that posting it from a worker copies nothing else.
  const bytes = Buffer.alloc(SIZE_BYTES + frame.length);
  bytes.writeUInt32LE(json.length);
  frame.copy(bytes, SIZE_BYTES);
  return bytes;
}

/** Valid until the next call. Encoding into room that is surely large enough saves counting the bytes first. */
function joinLines(lines: string[]): Buffer {
  const most = lines.reduce((sum, line) => sum + 3 * line.length + 1, 0);
  const room = most <= scratch.length ? scratch : Buffer.allocUnsafeSlow(most);
  let end = 0;
  for (const line of lines) {
    end += room.write(line, end);
    room[end++] = LINE_FEED;
  }
  return room.subarray(0, end);
}

export function decodeContent(bytes: Uint8Array): ContentLines {
  const json = bytes.length > SIZE_BYTES && decompress(bytes.subarray(SIZE_BYTES), sizeOf(bytes));
  if (!json || json.length !== sizeOf(bytes)) throw new Error("A page's content in a pack is damaged.");
  const htmlEnd = json.indexOf('\n');
  const tokensEnd = json.indexOf('\n', htmlEnd + 1);
  return {
    htmlJson: json.subarray(0, htmlEnd),
    tokensJson: json.subarray(htmlEnd + 1, tokensEnd),
    restJson: json.subarray(tokensEnd + 1),
  };
}

/** A pack of version 1 has areas and forms in place of `extracted`. */
export function parseContent(restJson: Buffer): StoredContent {
  const { areas, forms, ...content }: StoredContent & { areas?: Area[]; forms?: Form[] } = JSON.parse(
    restJson.toString(),
  );
  if (areas && forms)
    content.extracted = { areas: areas.map(areaRow), forms: forms.map(formRow), blocks: null };
  return content;
}

function sizeOf(content: Uint8Array): number {
  return new DataView(content.buffer, content.byteOffset).getUint32(0, true);
}

export async function readPackRows(store: ObjectStore, { version, key, rows }: Pack): Promise<PackRows> {
  if (version > PACK_VERSION) throw new Error(`${key} was written by a later version of Sitefold.`);
  return decompressJson(await store.get(key, rows));
}

/** Gathers what one turn found. */
export class PackWriter {
  readonly #documents: { order: string; head: DocumentHead; content: Uint8Array }[] = [];
  readonly #fetches: FetchRow[] = [];
  readonly #templates: TemplateRow[] = [];
  readonly #stylesheets: StylesheetRow[] = [];
  #bytes = 0;

  /** Roughly the memory that it holds. */
  get bytes(): number {
    return this.#bytes;
  }

  addDocument(head: DocumentHead, content: Uint8Array): void {
    this.#documents.push({ order: urlKey(head.url), head, content });
    this.#bytes += content.length + head.url.length + ROW_BYTES;
  }

  addFetch(row: FetchRow): void {
    this.#fetches.push(row);
    this.#bytes += row.url.length + ROW_BYTES;
  }

  addTemplate(row: TemplateRow): void {
    this.#templates.push(row);
    this.#bytes += ROW_BYTES;
  }

  addStylesheet(row: StylesheetRow): void {
    this.#stylesheets.push(row);
    this.#bytes += row.url.length + ROW_BYTES;
  }

  async write(store: ObjectStore, prefix: string): Promise<Pack> {
    const object = new GrowingObject(`${prefix}pack`);
    const documents = this.#documents
      .toSorted((a, b) => compareText(a.order, b.order))
      .map(({ head, content }) => ({
        ...head,
        content: { ...object.append(content), size: sizeOf(content) },
      }));
    const json = JSON.stringify({
      documents,
      fetches: this.#fetches,
      templates: this.#templates,
      stylesheets: this.#stylesheets,
    });
    const { key, ...rows } = object.append(compress(json));
    await object.write(store);
    return {
      version: PACK_VERSION,
      key,
      rows: { ...rows, size: json.length },
      documents: documents.length,
    };
  }
}
