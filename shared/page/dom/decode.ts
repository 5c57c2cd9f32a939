import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding, labelToName, legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { damage, detectEncoding, MULTIBYTE, textRuns } from './encoding-detection.ts';
import { mediaTypeOf } from './formats.ts';

/** The standard's prescan stops at 1,024 bytes, but browsers parse again when they meet a later declaration. */
const PRESCAN_BYTES = 65_536;
const UNDECLARED = 'undeclared';

/** Below this, legacy bytes may be valid UTF-8 by chance. */
const FEW_CHARACTERS = 4;
/** Shares of the characters beyond ASCII. A page of one encoding may hold a snippet in another. */
const BROKEN = { 'UTF-8': 0.5, legacy: 0.1 };
const NEARLY_SOUND = 0.02;
/** What text in other scripts looks like when it is read as Latin letters, and EUC-JP when it is read as Shift_JIS. */
const GARBLED: Record<string, RegExp> = {
  'windows-1252':
    /(?:[\u00a1-\u00bf]?[\u00c0-\u00ff][\u00a1-\u00bf]?){4,}|[\u201a\u0192\x81\x8d\x8f\x90\x9d]./g,
  Shift_JIS: /[\uff61-\uff9f]{4,}/g,
};

/**
 * Decodes HTML or plain text as a browser would, unless the bytes disprove the declaration. `charset` is the
 * encoding's WHATWG name.
 */
export function decodePage(
  bytes: Uint8Array,
  contentType: string | undefined,
  url: string,
): { text: string; charset: string } {
  const charset = encodingOf(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), contentType, url);
  return { text: legacyHookDecode(bytes, charset), charset };
}

function encodingOf(bytes: Buffer, contentType: string | undefined, url: string): string {
  const marked = getBOMEncoding(bytes);
  if (marked) return labelToName(marked) as string;
  const label = /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType ?? '')?.[1];
  const declared = (label && labelToName(label)) || metaEncoding(bytes, contentType);
  if (!declared) return undeclaredEncoding(bytes, url);
  if (declared.startsWith('UTF-16'))
    return /^\s*<[^\0]/.test(bytes.toString('latin1', 0, 64))
      ? encodingOf(bytes, 'text/html', url)
      : declared;
  if (isAscii(bytes)) return shiftsToJis(bytes) ? 'ISO-2022-JP' : declared;
  if (declared === 'UTF-8' && isUtf8(bytes)) return declared;
  return borneOut(bytes, declared, metaEncoding(bytes, contentType) ?? declared, url);
}

/** The declared encoding, or another where the bytes speak against it and for the other. */
function borneOut(bytes: Buffer, declared: string, meta: string, url: string): string {
  const sample = textRuns(bytes).join(' ');
  const read = (charset: string): string => legacyHookDecode(Buffer.from(` ${sample}`, 'latin1'), charset);
  const isSound = (charset: string): boolean => damage(sample, charset) < NEARLY_SOUND;
  const isBroken = damage(sample, declared) > (declared === 'UTF-8' ? BROKEN[declared] : BROKEN.legacy);
  if (isSound('UTF-8')) {
    const mayBeChance =
      !isBroken && [...MULTIBYTE, 'GBK'].includes(declared) && beyondAscii(read('UTF-8')) < FEW_CHARACTERS;
    return mayBeChance && meta !== 'UTF-8' ? declared : 'UTF-8';
  }
  const metaFits = meta !== declared && isSound(meta) && !isGarbled(read(meta), meta);
  if (isBroken || isGarbled(read(declared), declared)) {
    const other = metaFits ? meta : detectEncoding(bytes, url);
    return isSound(other) ? other : declared;
  }
  // Any bytes are valid in most one-byte encodings, so there only the words can decide a disagreement.
  return metaFits && declared !== 'UTF-8' && read(detectEncoding(bytes, url)) === read(meta)
    ? meta
    : declared;
}

function beyondAscii(text: string): number {
  return text.replace(/\p{ASCII}+/gu, '').length;
}

function isGarbled(text: string, charset: string): boolean {
  const garbled = GARBLED[charset];
  const length = garbled ? (text.match(garbled)?.join('').length ?? 0) : 0;
  return length > 2 * FEW_CHARACTERS && length > beyondAscii(text) / 3;
}

function metaEncoding(bytes: Uint8Array, contentType: string | undefined): string | undefined {
  const type = mediaTypeOf(contentType);
  if (type.startsWith('text/') && type !== 'text/html' && type !== 'text/xml') return undefined;
  const sniffed = sniffEncoding(bytes, { maxPrescanBytes: PRESCAN_BYTES, defaultEncoding: UNDECLARED });
  return sniffed === UNDECLARED ? undefined : sniffed;
}

function shiftsToJis(bytes: Buffer): boolean {
  return bytes.includes(0x1b) && ['\x1b$B', '\x1b$@', '\x1b(I'].some((shift) => bytes.includes(shift));
}

function undeclaredEncoding(buffer: Buffer, url: string): string {
  const start = buffer.toString('latin1', 0, 16);
  if (/^([^\0]\0){8}/.test(start)) return 'UTF-16LE';
  if (/^(\0[^\0]){8}/.test(start)) return 'UTF-16BE';
  if (isAscii(buffer)) return shiftsToJis(buffer) ? 'ISO-2022-JP' : 'windows-1252';
  return isUtf8(buffer) ? 'UTF-8' : detectEncoding(buffer, url);
}
