import { messageOf } from '../../errors.ts';
import { officeToHtml } from '../../page/documents/office.ts';
import { decodePage } from '../../page/dom/decode.ts';
import { plainTextToHtml } from '../../page/dom/dom.ts';
import { formatOf } from '../../page/dom/formats.ts';
import type { Outcome } from '../../schema/outcomes.ts';
import type { Settings } from '../../schema/settings.ts';
import { decodeBody, type Exchange, header } from '../../web/http/exchange.ts';

export interface PageSource {
  kind: 'source';
  bytes: Uint8Array;
  charset: string;
  /** The normalized variant. */
  text: string;
  html: string;
  /** Text and documents are turned into HTML, but have no layout of their own. */
  isHtml: boolean;
}

export const DECOMPRESSION_FACTOR = 4;

/** From a response's bytes to markup. */
export async function readSource(
  exchange: Exchange,
  { maxBodyBytes, office }: Pick<Settings, 'maxBodyBytes' | 'office'>,
): Promise<PageSource | { kind: 'refused'; outcome: Outcome; detail?: string }> {
  const limit = maxBodyBytes * DECOMPRESSION_FACTOR;
  const body = decodeBody(exchange, limit);
  if (body.kind === 'too_large') {
    return { kind: 'refused', outcome: 'too_large', detail: `decompresses to more than ${limit} bytes` };
  }
  if (body.kind === 'unreadable') return { kind: 'refused', outcome: 'unreadable', detail: body.detail };

  const { bytes } = body;
  const contentType = header(exchange, 'content-type');
  const format = formatOf(contentType, exchange.url, bytes);
  if (format === 'html' || format === 'text') {
    const { text, charset } = decodePage(bytes, contentType, exchange.url);
    const isHtml = format === 'html';
    return { kind: 'source', bytes, charset, text, html: isHtml ? text : plainTextToHtml(text), isHtml };
  }
  if (!office || (format !== 'pdf' && format !== 'office')) {
    return { kind: 'refused', outcome: 'unsupported_type', detail: contentType };
  }
  try {
    const html = await officeToHtml(bytes, format);
    return { kind: 'source', bytes, charset: 'UTF-8', text: html, html, isHtml: false };
  } catch (error) {
    return {
      kind: 'refused',
      outcome: exchange.truncated === 'length' ? 'too_large' : 'unreadable',
      detail: messageOf(error),
    };
  }
}
