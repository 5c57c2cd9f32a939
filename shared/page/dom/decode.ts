import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding, labelToName, legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { detectEncoding } from './encoding-detection.ts';
import { mediaTypeOf } from './formats.ts';

/** The standard's prescan stops at 1,024 bytes, but browsers parse again when they meet a later declaration. */
const PRESCAN_BYTES = 65_536;
const UNDECLARED = 'undeclared';

/** Decodes HTML or plain text as a browser would. `charset` is the encoding's WHATWG name. */
export function decodePage(
  bytes: Uint8Array,
  contentType: string | undefined,
  url: string,
): { text: string; charset: string } {
  const charset = declaredEncoding(bytes, contentType) ?? undeclaredEncoding(bytes, url);
  return { text: legacyHookDecode(bytes, charset), charset };
}

function declaredEncoding(bytes: Uint8Array, contentType: string | undefined): string | undefined {
  const label = getBOMEncoding(bytes) ?? /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType ?? '')?.[1];
  const transported = label && labelToName(label);
  if (transported) return transported;
  const type = mediaTypeOf(contentType);
  if (type.startsWith('text/') && type !== 'text/html' && type !== 'text/xml') return undefined;
  const sniffed = sniffEncoding(bytes, { maxPrescanBytes: PRESCAN_BYTES, defaultEncoding: UNDECLARED });
  return sniffed === UNDECLARED ? undefined : sniffed;
}

function undeclaredEncoding(bytes: Uint8Array, url: string): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = buffer.toString('latin1', 0, 16);
  if (/^([^\0]\0){8}/.test(start)) return 'UTF-16LE';
  if (/^(\0[^\0]){8}/.test(start)) return 'UTF-16BE';
  if (isAscii(buffer)) {
    return ['\x1b$B', '\x1b$@', '\x1b(I'].some((shift) => buffer.includes(shift))
      ? 'ISO-2022-JP'
      : 'windows-1252';
  }
  return isUtf8(buffer) ? 'UTF-8' : detectEncoding(buffer, url);
}
