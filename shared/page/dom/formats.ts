export type Format = 'html' | 'text' | 'xml' | 'json' | 'pdf' | 'office' | 'other';

const EXTENSIONS: Record<Format, string> = {
  html: 'html htm shtml xhtml xht',
  text: 'txt text',
  xml: 'xml rss atom rdf',
  json: 'json',
  pdf: 'pdf',
  office: 'doc docx docm pptx pptm ppsx xlsx xlsm odt odp ods',
  other: `apng avif bmp eps gif heic ico jpe jpeg jpg pbm pgm png ppm psd svg svgz tif tiff webp xbm xcf xpm
    3gp aac aif aiff asf au avi flac flv m4a m4v mid midi mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus qt ra ram rm swf
    wav webm wma wmv 7z bz2 cab gz hqx lha lzh rar sit tar tbz tgz txz xz z zip zst
    apk bin class deb dmg exe img iso jar msi pkg rpm wasm whl
    css js mjs eot otf ttf woff woff2 dvi epub ps ppt pps xls rtf parquet sqlite`,
};

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([format, list]) =>
    list.split(/\s+/).map((extension) => [extension, format as Format] as const),
  ),
);

const BY_MEDIA_TYPE: [RegExp, Format][] = [
  [/^(text\/html|application\/xhtml\+xml)$/, 'html'],
  [/^text\/(plain|markdown|x-markdown)$/, 'text'],
  [/^(text|application)\/([\w.-]+\+)?xml$/, 'xml'],
  [/^(text|application)\/([\w.-]+\+)?json$/, 'json'],
  [/^application\/(x-)?pdf$/, 'pdf'],
  [
    /^application\/(msword|vnd\.(openxmlformats-officedocument\.|oasis\.opendocument\.|ms-.+macroenabled))/,
    'office',
  ],
];

/** What servers send when they do not know. */
const UNKNOWN_TYPE = /^([^/]*|\*\/\*|.+\/(unknown|octet-stream|(x-|force-)?download))$/;

const HTML_START =
  /^(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|title|meta|link|script|style|frameset|iframe|h[1-6]|div|font|center|table|a|b|br|p)[\s>]|^<!--/i;

/** The lower-case media type of a Content-Type header, without its parameters; empty when there is none. */
export function mediaTypeOf(contentType: string | undefined): string {
  return /^\s*([^\s;,]*)/.exec(contentType ?? '')?.[1]?.toLowerCase() ?? '';
}

export function extensionOf(url: string): string | undefined {
  return /^[^:/]+:\/\/[^/]*\/[^?#]*\.([a-z\d]{1,8})(?:[?#]|$)/i.exec(url)?.[1]?.toLowerCase();
}

/** What the URL's extension suggests before any request; undefined when it says nothing. */
export function formatByExtension(url: string): Format | undefined {
  return BY_EXTENSION.get(extensionOf(url) ?? '');
}

/**
 * The media type decides. Where the server does not know it, the bytes and the extension do; before the bytes
 * have come, such a response may yet be HTML.
 */
export function formatOf(contentType: string | undefined, url: string, bytes?: Uint8Array): Format {
  const type = mediaTypeOf(contentType);
  const start = bytes && Buffer.from(bytes.subarray(0, 1024)).toString('latin1');
  if (start?.startsWith('%PDF-')) return 'pdf';
  if (UNKNOWN_TYPE.test(type)) {
    const named = formatByExtension(url);
    return start === undefined ? (named ?? 'html') : sniffedFormat(start, named, type === '');
  }
  const format = BY_MEDIA_TYPE.find(([pattern]) => pattern.test(type))?.[1] ?? 'other';
  if (start === undefined) return format;
  if (format === 'xml' && /<html[^>]+www\.w3\.org\/1999\/xhtml/.test(start)) return 'html';
  return (format === 'text' || format === 'html') && isBinary(start) ? 'other' : format;
}

function sniffedFormat(start: string, named: Format | undefined, untyped: boolean): Format {
  if (isBinary(start)) return named === 'office' ? 'office' : 'other';
  const text = start.replace(/^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\0/g, '').trimStart();
  if (HTML_START.test(text)) return 'html';
  if (text.startsWith('<?xml')) return named === 'html' ? 'html' : 'xml';
  return named ?? (untyped ? 'text' : 'other');
}

/** A stray control byte or two is common in real pages; compressed data has one byte in ten. */
function isBinary(start: string): boolean {
  if (/^(\xff\xfe|\xfe\xff|\s*<)/.test(start)) return false;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the MIME Sniffing standard's binary data bytes
  const controls = start.match(/[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0;
  const isUtf16 = /^([^\0]\0){8}|^(\0[^\0]){8}/.test(start);
  return !isUtf16 && controls > start.length / 50;
}
