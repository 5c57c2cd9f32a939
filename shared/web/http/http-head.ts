import { type Header, headerTokens, headerValues } from './exchange.ts';

/** A response's status line and headers. `text` holds their bytes as Latin-1, with the closing empty line. */
export interface Head {
  text: string;
  status: number;
  headers: Header[];
}

const STATUS_LINE = /^HTTP(?:\/[\d.]*)?[ \t]+([1-9]\d\d)(?!\d)/i;

/** The offset after the empty line that ends a head, or -1. Old servers end lines with a bare LF. */
export function headEnd(bytes: Buffer, from = 0): number {
  for (let at = bytes.indexOf(0x0a, from); at >= 0; at = bytes.indexOf(0x0a, at + 1)) {
    if (bytes[at + 1] === 0x0a) return at + 2;
    if (bytes[at + 1] === 0x0d && bytes[at + 2] === 0x0a) return at + 3;
  }
  return -1;
}

export function parseHead(text: string): Head | undefined {
  const status = STATUS_LINE.exec(text)?.[1];
  return status === undefined ? undefined : { text, status: Number(status), headers: parseFields(text) };
}

/** The fields after the first line. Folded lines are joined, and lines that are no field are skipped. */
export function parseFields(text: string): Header[] {
  const fields: Header[] = [];
  for (const line of text.split('\n').slice(1)) {
    const previous = fields.at(-1);
    const colon = line.indexOf(':');
    if (isBlank(line[0])) {
      if (previous) previous[1] += `${previous[1] && ' '}${trimBlanks(line)}`;
    } else if (colon > 0) {
      fields.push([trimBlanks(line.slice(0, colon)).toLowerCase(), trimBlanks(line.slice(colon + 1))]);
    }
  }
  return fields;
}

function isBlank(character: string | undefined): boolean {
  return character === ' ' || character === '\t';
}

/** `trim` would also take 0xA0, which is the last byte of a UTF-8 "à". */
function trimBlanks(text: string): string {
  let [start, end] = [0, text.length];
  while (isBlank(text[start])) start++;
  while (end > start && (isBlank(text[end - 1]) || text[end - 1] === '\r')) end--;
  return text.slice(start, end);
}

export function isChunked(head: Head): boolean {
  return headerTokens(head, 'transfer-encoding').includes('chunked');
}

/** The stated length of the body, unless it is malformed or stated in two ways. */
export function contentLength(head: Head): number | undefined {
  const [first = '', ...others] = headerValues(head, 'content-length').join().split(',').map(trimBlanks);
  return /^\d+$/.test(first) && others.every((other) => other === first) ? Number(first) : undefined;
}

export function mayHaveBody(status: number): boolean {
  return status >= 200 && status !== 204 && status !== 304;
}

/**
 * Makes a head agree with a body that is stored unframed, and perhaps cut short. As in Common Crawl's
 * archives, the headers that no longer hold stay, behind the prefix X-Crawler-.
 */
export function reframe(head: Head, bodyLength: number): Head {
  const isFramed = head.headers.some(([name]) => name === 'transfer-encoding' || name === 'content-length');
  if (!isFramed || (!isChunked(head) && contentLength(head) === bodyLength)) return head;
  const renamed = head.text.replace(/\n(?=(?:transfer-encoding|content-length)[ \t\r]*:)/gi, '\nX-Crawler-');
  const text = renamed.replace(/\n(\r?\n)$/, `\nContent-Length: ${bodyLength}$1$1`);
  return { text, status: head.status, headers: parseFields(text) };
}
