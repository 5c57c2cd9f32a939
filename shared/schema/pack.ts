import { areaRow } from '../page/extractors/areas-table.ts';
import type { Extracted } from '../page/extractors/extraction.ts';
import { formRow } from '../page/extractors/forms-table.ts';
import type { Form } from '../page/forms/forms.ts';
import type { Area } from '../page/layout/areas.ts';
import type { CookedPage } from '../page/main-text/cook.ts';
import type { Link } from '../page/metadata/links.ts';
import type { PageMetadata } from '../page/metadata/metadata.ts';
import { compress, compressToKeep, decompress, decompressJson } from '../storage/compression.ts';
import { GrowingObject } from '../storage/growing-object.ts';
import type { ByteRange, Locator, ObjectStore } from '../storage/interfaces.ts';
import { compareText, urlKey } from './keys.ts';
import type { Outcome } from './outcomes.ts';

const PACK_VERSION = 2;
const SIZE_BYTES = 4;
const ROW_BYTES = 200;
const LINE_FEED = 0x0a;
/** Pages of one site have much in common, so their analyses are compressed together, about this much at a time. */
const BLOCK_BYTES = 512 << 10;

/** Ends the keys of the objects that hold texts. The collection repeats them, so they are swept once it is published. */
export const TEXTS = 'texts';

const scratch = Buffer.allocUnsafeSlow(4 << 20);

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

/** The bulk of a page, as strings or in UTF-8: its markup, its tokens joined by spaces, and its cooked text. */
export type Texts = [html: string | Buffer, tokens: string | Buffer, text: string | Buffer];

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
  /**
   * The block that has its analysis in line `line`. `size` is that of the analysis and the texts, decompressed.
   * In a pack of version 1 it is a frame of its own, which holds the texts too.
   */
  content: Locator & { size: number; line?: number };
  texts?: Locator;
}

export interface PackRows {
  documents: PackedDocument[];
  fetches: FetchRow[];
  templates: TemplateRow[];
  stylesheets: StylesheetRow[];
}

/** One object has the documents' analyses in the order of their IDs and then the rows, and another their texts. */
export interface Pack {
  version: number;
  key: string;
  /** `size` is the rows' length once decompressed. */
  rows: ByteRange & { size: number };
  documents: number;
  /** The key of the texts. */
  texts?: string;
}

/** The page's encoded texts, and the rest of its analysis as a line of JSON. */
export function encodeContent({ html, tokens, cooked, ...content }: PageContent): Uint8Array {
  const links = content.links.map(({ url, type, nofollow, anchor }) => {
    return `${url}\t${type}\t${Number(nofollow)}\t${anchor.replace(/[\s\p{Cc}]+/gu, ' ').trim()}`;
  });
  const analysis = { ...content, cooked: { ...cooked, text: '' }, links: [...new Set(links)] };
  const texts = encodeTexts([html, tokens.join(' '), cooked.text]);
  // Memory of its own, so that posting it from a worker copies nothing else.
  return new Uint8Array(withSizes([texts, `${JSON.stringify(analysis)}\n`]));
}

export function encodeTexts(texts: Texts): Buffer {
  const bytes = withSizes(texts);
  return framed(bytes.length, compress(bytes));
}

/** Each part after its length. Valid until the next call: room that is surely enough saves counting the bytes first. */
function withSizes(parts: (string | Buffer)[]): Buffer {
  const most = parts.reduce((sum, part) => sum + SIZE_BYTES + 3 * part.length, 0);
  const room = most <= scratch.length ? scratch : Buffer.allocUnsafeSlow(most);
  let end = 0;
  for (const part of parts) {
    const start = end + SIZE_BYTES;
    const size = typeof part === 'string' ? room.write(part, start) : part.copy(room, start);
    room.writeUInt32LE(size, end);
    end = start + size;
  }
  return room.subarray(0, end);
}

function partsOf(bytes: Uint8Array): Buffer[] {
  const parts: Buffer[] = [];
  for (let rest = bytes; rest.length > 0; rest = rest.subarray(SIZE_BYTES + sizeOf(rest)))
    parts.push(Buffer.from(rest.buffer, rest.byteOffset + SIZE_BYTES, sizeOf(rest)));
  return parts;
}

/** A zstd frame after its decompressed size. */
function framed(size: number, frame: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(SIZE_BYTES + frame.length);
  frame.copy(bytes, bytes.writeUInt32LE(size));
  return bytes;
}

function unframed(bytes: Uint8Array): Buffer {
  const whole = bytes.length > SIZE_BYTES && decompress(bytes.subarray(SIZE_BYTES), sizeOf(bytes));
  if (!whole || whole.length !== sizeOf(bytes)) throw new Error("A page's content in a pack is damaged.");
  return whole;
}

function sizeOf(bytes: Uint8Array): number {
  return new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
}

/** The lines of what a document's `content` locates. */
export function decodeBlock(bytes: Uint8Array): Buffer[] {
  const block = unframed(bytes);
  const lines: Buffer[] = [];
  for (let start = 0, end = 0; start < block.length; start = end + 1) {
    end = block.indexOf(LINE_FEED, start);
    lines.push(block.subarray(start, end));
  }
  return lines;
}

export function decodeTexts(bytes: Uint8Array): [html: Buffer, tokens: Buffer, text: Buffer] {
  return partsOf(unframed(bytes)) as [Buffer, Buffer, Buffer];
}

/** In a pack of version 1 a page is one frame, and its analysis holds its text. */
export function decodeFrame(bytes: Uint8Array): [html: string, tokens: string, analysis: Buffer] {
  const frame = unframed(bytes);
  const first = frame.indexOf(LINE_FEED);
  const second = frame.indexOf(LINE_FEED, first + 1);
  const stringAt = (start: number, end: number): string => JSON.parse(frame.toString('utf8', start, end));
  return [stringAt(0, first), stringAt(first, second), frame.subarray(second + 1)];
}

/** A pack of version 1 has areas and forms in place of `extracted`. */
export function parseAnalysis(json: Buffer, text?: Buffer): StoredContent {
  const content: StoredContent & { areas?: Area[]; forms?: Form[] } = JSON.parse(json.toString());
  if (text) content.cooked.text = text.toString();
  content.extracted ??= {
    areas: content.areas?.map(areaRow),
    forms: content.forms?.map(formRow),
    blocks: null,
  };
  return content;
}

export async function readPackRows(store: ObjectStore, { version, key, rows }: Pack): Promise<PackRows> {
  if (version > PACK_VERSION) throw new Error(`${key} was written by a later version of Sitefold.`);
  return decompressJson(await store.get(key, rows));
}

interface HeldDocument {
  order: string;
  head: DocumentHead;
  texts: Buffer;
  analysis: Buffer;
}

/** Gathers what one turn found. */
export class PackWriter {
  readonly #documents: HeldDocument[] = [];
  readonly #fetches: FetchRow[] = [];
  readonly #templates: TemplateRow[] = [];
  readonly #stylesheets: StylesheetRow[] = [];
  #bytes = 0;

  /** Roughly the memory that it holds. */
  get bytes(): number {
    return this.#bytes;
  }

  addDocument(head: DocumentHead, content: Uint8Array): void {
    const [texts, analysis] = partsOf(content) as [Buffer, Buffer];
    this.#documents.push({ order: urlKey(head.url), head, texts, analysis });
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
    const [object, allTexts] = [new GrowingObject(`${prefix}pack`), new GrowingObject(prefix + TEXTS)];
    const documents = this.#blocks().flatMap((pages): PackedDocument[] => {
      const lines = Buffer.concat(pages.map(({ analysis }) => analysis));
      const block = object.append(framed(lines.length, compressToKeep(lines)));
      return pages.map(({ head, texts, analysis }, line) => ({
        ...head,
        content: { ...block, line, size: sizeOf(texts) + analysis.length },
        texts: allTexts.append(texts),
      }));
    });
    const json = JSON.stringify({
      documents,
      fetches: this.#fetches,
      templates: this.#templates,
      stylesheets: this.#stylesheets,
    });
    const { key, ...rows } = object.append(compress(json));
    await Promise.all([object.write(store), allTexts.write(store)]);
    return {
      version: PACK_VERSION,
      key,
      rows: { ...rows, size: json.length },
      documents: documents.length,
      texts: documents.length > 0 ? allTexts.key : undefined,
    };
  }

  #blocks(): HeldDocument[][] {
    const blocks: HeldDocument[][] = [];
    let room = 0;
    for (const document of this.#documents.toSorted((a, b) => compareText(a.order, b.order))) {
      if (room <= 0) {
        blocks.push([]);
        room = BLOCK_BYTES;
      }
      blocks.at(-1)?.push(document);
      room -= document.analysis.length;
    }
    return blocks;
  }
}
