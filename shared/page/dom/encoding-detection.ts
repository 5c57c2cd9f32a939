import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { chardet } from 'jschardet';

/** The detector's names for the legacy encodings that browsers know, with their WHATWG names. */
const CANDIDATES: Record<string, string> = {
  cp932: 'Shift_JIS',
  euc_jis_2004: 'EUC-JP',
  gb18030: 'gb18030',
  big5hkscs: 'Big5',
  cp949: 'EUC-KR',
  cp874: 'windows-874',
  cp866: 'IBM866',
  'koi8-r': 'KOI8-R',
  'koi8-u': 'KOI8-U',
  'mac-cyrillic': 'x-mac-cyrillic',
  ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6, 7, 8].map((n) => [`cp125${n}`, `windows-125${n}`])),
  ...Object.fromEntries([2, 5, 6, 7].map((n) => [`iso8859-${n}`, `ISO-8859-${n}`])),
};

export const MULTIBYTE = ['Shift_JIS', 'EUC-JP', 'EUC-KR', 'Big5', 'gb18030'];

/** A few words are too little to go on. Browsers then let the top-level domain decide. */
const SHORT_SAMPLE_BYTES = 60;
const BY_DOMAIN: Record<string, string[]> = {
  jp: ['cp932', 'euc_jis_2004'],
  kr: ['cp949'],
  cn: ['gb18030'],
  tw: ['big5hkscs'],
  hk: ['big5hkscs'],
  ru: ['cp1251', 'koi8-r'],
  th: ['cp874'],
};

const SAMPLE_BYTES = 16_384;

/** The likeliest encoding of undeclared bytes that are neither ASCII nor valid UTF-8. */
export function detectEncoding(bytes: Buffer, url: string): string {
  const runs = textRuns(bytes);
  if (damage(runs.join(' '), 'UTF-8') < 0.2) return 'UTF-8';
  const sample = withoutDamage(runs).join(' ');
  const local = BY_DOMAIN[/\.(\w\w)$/.exec(URL.parse(url)?.hostname ?? '')?.[1] ?? ''];
  const isShort = sample.replace(/\p{ASCII}/gu, '').length < SHORT_SAMPLE_BYTES;
  const plausible = local?.filter((name) => isShort && damage(sample, CANDIDATES[name] ?? name) === 0);
  const { encoding } = chardet.detect(Buffer.from(sample, 'latin1'), {
    includeEncodings: plausible?.length ? plausible : Object.keys(CANDIDATES),
    compatNames: false,
    noMatchEncoding: plausible?.[0] ?? 'cp1252',
    emptyInputEncoding: plausible?.[0] ?? 'cp1252',
  });
  return CANDIDATES[encoding ?? ''] ?? 'windows-1252';
}

/** Markup looks like English to the detector. No candidate uses these separators inside a character. */
export function textRuns(bytes: Buffer): string[] {
  const runs: string[] = [];
  let length = 0;
  for (const [run] of bytes.toString('latin1').matchAll(/[^<>"\n\0]+/g)) {
    const first = run.search(/[\x80-\xff]/);
    if (first === -1) continue;
    const start = Math.max(0, first - 80);
    runs.push(run.slice(start, start + SAMPLE_BYTES));
    length += run.length - start;
    if (length > SAMPLE_BYTES) break;
  }
  return runs;
}

/** One broken character, as where a summary was cut by bytes, would make the detector rule out the right encoding. */
function withoutDamage(runs: string[]): string[] {
  const all = runs.join(' ');
  const nearlyValid = MULTIBYTE.filter((encoding) => damage(all, encoding) < 0.02);
  const whole = runs.filter((run) => nearlyValid.every((encoding) => damage(run, encoding) === 0));
  return whole.join('').length > all.length / 4 ? whole : runs;
}

/** The share of the characters beyond ASCII that fail to decode. */
export function damage(latin1: string, encoding: string): number {
  const text = legacyHookDecode(Buffer.from(` ${latin1}`, 'latin1'), encoding).replace(/\p{ASCII}+/gu, '');
  return (text.split('\ufffd').length - 1) / (text.length || 1);
}
