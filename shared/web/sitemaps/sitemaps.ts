import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { Parser } from 'htmlparser2';
import { ByteReader, inflated, isZlibError } from '../byte-streams.ts';
import { MAX_URL_LENGTH, normalizeUrl } from '../urls.ts';

export interface SitemapEntry {
  kind: 'page' | 'sitemap';
  url: string;
}

type Found = (kind: SitemapEntry['kind'], href: string) => void;

interface TextSink {
  write(text: string): void;
  end(): void;
}

/** The protocol allows 50 MB uncompressed. */
const MAX_SITEMAP_BYTES = 64 << 20;
const MAX_NESTING = 64;
const MAX_VALUE_LENGTH = 2 * MAX_URL_LENGTH;
const SNIFF_BYTES = 1024;
/** By parent and child, so that the `loc` of an image or the `link` of a channel is no page. */
const ENTRY_KINDS = new Map<string, SitemapEntry['kind']>([
  ['url loc', 'page'],
  ['sitemap loc', 'sitemap'],
  ['item link', 'page'],
  // Some generators leave the `loc` out.
  ['urlset url', 'page'],
  ['sitemapindex sitemap', 'sitemap'],
]);

/** Reads an XML or text sitemap, or an RSS or Atom feed. A broken file gives the entries before the break. */
export async function* readSitemap(bytes: Uint8Array, url: string): AsyncGenerator<SitemapEntry> {
  const entries: SitemapEntry[] = [];
  const found: Found = (kind, href) => {
    const target =
      href.length <= MAX_VALUE_LENGTH && href.trim() ? normalizeUrl(href.trim(), url) : undefined;
    if (target) entries.push({ kind, url: target });
  };
  // A .gz file may be gzipped again for transport, with no header to say so.
  const reader = new ByteReader(inflated(inflated([bytes])));
  try {
    const start = (await reader.peek(SNIFF_BYTES)).subarray(0, SNIFF_BYTES);
    const encoding = encodingOf(start);
    const decoder = new TextDecoder(encoding);
    const isMarkup = /^\s*<|<\?xml/.test(new TextDecoder(encoding).decode(start));
    const sink = isMarkup ? markupSink(found) : lineSink(found);
    for await (const piece of reader.pieces(MAX_SITEMAP_BYTES)) {
      sink.write(decoder.decode(piece, { stream: true }));
      yield* entries.splice(0);
    }
    if ((await reader.peek(1)).length === 0) sink.end();
  } catch (error) {
    if (!isZlibError(error) && !(error instanceof NestingError)) throw error;
  } finally {
    await reader.close();
  }
  yield* entries;
}

class NestingError extends Error {}

function encodingOf(start: Buffer): string {
  const label = /<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(start.toString('latin1'))?.[1];
  const declared = label && normalizeEncoding(label);
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return getBOMEncoding(start) ?? (declared && !/^utf-16|^replacement/.test(declared) ? declared : 'utf-8');
}

function lineSink(found: Found): TextSink {
  let rest = '';
  const take = (line: string): void => {
    if (/^\s*https?:\/\//i.test(line)) found('page', line);
  };
  return {
    write(text): void {
      const lines = (rest + text).split(/[\r\n]/);
      rest = (lines.pop() ?? '').slice(0, MAX_VALUE_LENGTH + 1);
      lines.forEach(take);
    },
    end: () => take(rest),
  };
}

/** Namespaces are often wrong, so a child counts when it has the same prefix as its parent. */
function markupSink(found: Found): TextSink {
  const open: string[] = [];
  let value = '';
  let item = { hasLink: false, permalink: '' };
  const place = (): string => {
    const [parent = '', child = ''] = open.slice(-2);
    const prefix = parent.slice(0, parent.indexOf(':') + 1);
    return child.startsWith(prefix) ? `${parent.slice(prefix.length)} ${child.slice(prefix.length)}` : '';
  };
  let isPermalink = false;
  let isLeaf = false;
  const parser = new Parser(
    {
      onopentag(name, { href, rel = 'alternate', ispermalink }) {
        if (open.push(name) > MAX_NESTING) throw new NestingError();
        value = '';
        isLeaf = true;
        isPermalink = ispermalink !== 'false';
        if (name === 'item') item = { hasLink: false, permalink: '' };
        if (href && rel === 'alternate' && place() === 'entry link') found('page', href);
      },
      ontext(text) {
        if (value.length <= MAX_VALUE_LENGTH) value += text;
      },
      onclosetag(name, isImplied) {
        const closed = isLeaf && !isImplied ? place() : '';
        isLeaf = false;
        const kind = ENTRY_KINDS.get(closed);
        if (kind) found(kind, value);
        if (closed === 'item link' && value.trim()) item.hasLink = true;
        if (closed === 'item guid' && isPermalink && /^\s*https?:/i.test(value)) item.permalink = value;
        if (name === 'item' && !item.hasLink) found('page', item.permalink);
        open.pop();
      },
    },
    { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true },
  );
  return parser;
}
