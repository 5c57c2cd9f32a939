import { meaningOf, perLocale, withPlainDigits } from '../../page/language/locales.ts';

export type DecimalMark = '.' | ',';

export interface NumberStyle {
  locale?: string;
  /** Given by the user, so a number that is written with the other mark is not read. */
  mark?: DecimalMark;
}

const NUMBER = /(?:\d|(?<![\p{L}.,])[.,](?=\d))(?:\d|[.,](?=\d)|[ '’](?=\d{3}(?!\d)))*(?:e[+-]?\d+\b)?/giu;
const RAISED_DIGITS = '⁰¹²³⁴⁵⁶⁷⁸⁹';
const CURRENCY = /\p{Sc}|\b(?:EUR|USD|GBP|CHF|Fr|kr|Kč)\b|zł|円|元|원/u;
const SPREADSHEET_ERROR = /^#[A-Z][A-Z/\d]*[!?]?$|^Err:\d+$/;
/** Where other values of a column are in dollars or pounds, 99 would be another number than 99¢. */
const MINOR_UNIT = /^(?:p| ?¢| ?ct| ?cents?| ?pence)(?!\p{L})/iu;
const LETTER_POWERS: Record<string, number> = {
  k: 3,
  K: 3,
  m: 6,
  M: 6,
  mn: 6,
  MM: 6,
  B: 9,
  b: 9,
  bn: 9,
  Bn: 9,
  BN: 9,
  Mn: 6,
  Md: 9,
  T: 12,
  tn: 12,
  Tn: 12,
};
/** Scales that people write and `Intl` does not. */
const OTHER_SCALES = new Map(
  Object.entries({
    2: 'hundred 百',
    3: 'thousands tsd tkr 千',
    5: 'lakh lakhs lac lacs',
    6: 'millions mln mio mill mkr',
    7: 'crore crores',
    9: 'billions bln mds mrd mld',
    12: 'trillions trn',
  }).flatMap(([power, words]) => words.split(' ').map((word) => [word, Number(power)] as const)),
);
/** Scales in one country's money, and units or plain words elsewhere. */
const MONEY_SCALES: [currency: RegExp, powers: Record<string, number>][] = [
  [/(?:₹|\bRs\.?|INR) ?$/, { l: 5, cr: 7 }],
  [/R\$ ?$/, { mil: 3, mi: 6, bi: 9, tri: 12 }],
];
/** Accountants write a loss in brackets, with a minus after it or with ▲, and shops a count or an old price in brackets. */
const DOUBTFUL_SIGN =
  /^(?:[A-Z]{3})?[^\p{L}\d]*\([^()]*\d[^()]*\)[^\p{L}\d]*(?:[A-Z]{3})?$|\d[-−] ?(?:\p{Sc}|[A-Z]{3})?$|[▲△▼▽↓] ?\d|^—\d|\bminus \d/u;

export const decimalMarkOf: (locale: string) => DecimalMark = perLocale((locale) =>
  new Intl.NumberFormat(locale).format(0.5).includes(',') ? ',' : '.',
);

/** The one number that a text such as "$1,299.00" states. Nothing for a text with two, or one that can be read two ways. */
export function parseNumber(given: string, style: NumberStyle = {}): number | undefined {
  const text = withCents(withPlainDigits(given).trim(), style.mark ?? '.').replace(/(?<=\p{L})[²³]/gu, '');
  if (/[⁰¹²³⁴-⁹₀-₉]/u.test(text) || DOUBTFUL_SIGN.test(text) || SPREADSHEET_ERROR.test(text))
    return undefined;
  let number: number | undefined;
  for (const { 0: digits, index } of text.matchAll(NUMBER)) {
    const end = index + digits.length;
    const next = numberAt(
      text.slice(Math.max(index - 20, 0), index),
      digits,
      text.slice(end, end + 30),
      style,
    );
    // Shops print a price twice, once for screen readers.
    const isRepeat = next === number && CURRENCY.test(text);
    if (next === undefined || (number !== undefined && !isRepeat)) return undefined;
    number = next;
  }
  return number;
}

/** Prices such as € 19⁹⁹ and 12€50, with a decimal mark. */
function withCents(text: string, mark: DecimalMark): string {
  if (!CURRENCY.test(text)) return text;
  const joined = (whole: string, cents: string): string =>
    `${/^\d{1,3}([.,]\d{3})+$/.test(whole) ? whole.replace(/\D/g, '') : whole}${mark}${cents}`;
  return text
    .replace(/(\d[\d.,]{0,20}?)[.,]? ?([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])/gu, (_, whole: string, cents: string) =>
      joined(whole, [...cents].map((digit) => RAISED_DIGITS.indexOf(digit)).join('')),
    )
    .replace(
      /^(\d[\d. ]{0,20}?) ?(\p{Sc}) ?(\d\d)$/u,
      (_, whole, sign, cents) => `${joined(whole, cents)} ${sign}`,
    );
}

function numberAt(before: string, written: string, after: string, style: NumberStyle): number | undefined {
  const [digits = '', exponent = '0'] = written.split(/e/i);
  const plain = plainDigits(digits, markOf(before, written, after, style));
  const power = powerAfter(before, digits, after, style.locale);
  const sign = signBefore(before);
  if (plain === undefined || power === undefined || sign === undefined || MINOR_UNIT.test(after))
    return undefined;
  const number = Number(`${sign}${plain}e${Number(exponent) + power}`);
  // A long ID would lose its last digits.
  const isExact = Math.abs(number) <= Number.MAX_SAFE_INTEGER || plain.replace(/\D|0+\.0$/g, '').length <= 15;
  return Number.isFinite(number) && isExact ? number : undefined;
}

/** Most numbers show their decimal mark by their form. 1.299 and 1,299 need the locale, or a currency's habit. */
function markOf(before: string, digits: string, after: string, style: NumberStyle): DecimalMark | undefined {
  if (style.mark) return style.mark;
  const marks = (digits.match(/[.,]/g) ?? []) as DecimalMark[];
  const last = marks.at(-1) ?? '.';
  if (marks.length > 1 && marks[0] === last) return last === '.' ? ',' : '.';
  if (!/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) return last;
  if (last === '.' && (/^,[-–]/.test(after) || /\bRp\.? ?$/.test(before))) return ',';
  const local = style.locale ? decimalMarkOf(style.locale) : undefined;
  // Templates say lang="en" whatever their shop speaks, and English puts no currency after the amount.
  const isForeignPrice =
    /^ ?(?:€|EUR|kr|zł|Kč|₫|₺|TL|Ft|lei)/.test(after) || /(?:\bkr\.?|R\$|₺) ?$/.test(before);
  if (local === '.' && last === '.' && isForeignPrice) return undefined;
  const isGrouped =
    last === ',' && (/[$£¥₹₩] ?$/.test(before.replace(/R\$ ?$/, '')) || /^ ?[円元원]/.test(after));
  return isGrouped && local === ',' ? undefined : (local ?? (isGrouped ? '.' : undefined));
}

function plainDigits(digits: string, mark: DecimalMark | undefined): string | undefined {
  if (!mark) return undefined;
  const [whole = '', fraction = '0', ...more] = digits.split(mark);
  const isWellGrouped = /^(\d*|[1-9]\d{0,2}(\D)(\d{3}\2)*\d{3}|[1-9]\d?(,\d\d)+,\d{3})$/.test(whole);
  return more.length > 0 || !isWellGrouped || /\D/.test(fraction)
    ? undefined
    : `${whole.replace(/\D/g, '')}.${fraction}`;
}

/** A dash after a word joins, as in SKU-12. One that stands apart at the start may be a minus or a bullet. */
function signBefore(before: string): '' | '-' | undefined {
  if (
    /(?<![\p{L}\d])[-‐‒−–](?:[A-Z]{0,3}\p{Sc} ?|(?:[A-Z]{3}|kr|Rs|Rp|RM|Fr)\.? ?)?$|− (?:\p{Sc} ?)?$/u.test(
      before,
    )
  )
    return '-';
  return /^(?:\p{Sc} ?)?[-–] (?:\p{Sc} ?)?$/u.test(before) ? undefined : '';
}

/** Words such as million, Mio. and 万, with their powers of ten. */
const scaleWordsOf = perLocale((locale) => {
  const words = new Map<string, number>();
  for (const compactDisplay of ['long', 'short'] as const) {
    const format = new Intl.NumberFormat(`${locale.split('-u-')[0]}-u-nu-latn`, {
      notation: 'compact',
      compactDisplay,
    });
    for (const value of [1, 2, 5].flatMap((digit) =>
      [3, 4, 5, 6, 7, 8, 9, 12].map((zeros) => digit * 10 ** zeros),
    )) {
      const parts = format.formatToParts(value);
      const partsOf = (type: string): string =>
        parts.flatMap((part) => (part.type === type ? part.value : [])).join('');
      const word = partsOf('compact').toLowerCase().replace(/\.$/, '');
      // Shorter ones are units too.
      if (/^\p{L}{3,}$|^[\p{sc=Han}\p{sc=Hangul}]$/u.test(word))
        words.set(word, Math.round(Math.log10(value / Number(partsOf('integer')))));
    }
  }
  return words;
});

/** The power of ten that follows the digits. 5m and 4K are scaled only where they are money. */
function powerAfter(
  before: string,
  digits: string,
  after: string,
  locale: string | undefined,
): number | undefined {
  const [, gap, word = ''] = /^( ?)([\p{sc=Han}\p{sc=Hangul}]|\p{L}+)/u.exec(after) ?? [];
  const lower = word.toLowerCase();
  const local = MONEY_SCALES.find(([currency]) => currency.test(before))?.[1] ?? {};
  if (Object.hasOwn(local, lower)) return local[lower];
  if (Object.hasOwn(LETTER_POWERS, word)) {
    const isMoney = /\p{Sc} ?$/u.test(before) || /^ ?\w+ ?\p{Sc}/u.test(after);
    const isCount = word === 'k' || (/^[KM]$/.test(word) && !gap && /[.,]/.test(digits));
    if (isMoney || isCount) return LETTER_POWERS[word];
    return gap && /^[a-z]/.test(word) ? 0 : undefined;
  }
  if (!/^\p{L}{3,}$|^[\p{sc=Han}\p{sc=Hangul}]$/u.test(word)) return 0;
  if (/^ ?[百千万萬億亿兆]{2}/.test(after)) return undefined;
  if (OTHER_SCALES.has(lower)) return OTHER_SCALES.get(lower);
  const power = meaningOf(lower, locale, scaleWordsOf);
  if (power === undefined) return 0;
  // A mil is a thousand in Spanish and a length in English.
  return scaleWordsOf(locale ?? 'en').has(lower) ||
    scaleWordsOf('en').has(lower) ||
    !/^(mil|mile|bin)$/.test(lower)
    ? (power ?? undefined)
    : undefined;
}

/** The count that a text such as "1–20 of 1,234 results" states. */
export function parseCount(text: string, locale?: string): number | undefined {
  const single = parseNumber(text, { locale });
  if (single !== undefined && Number.isInteger(single)) return single;
  const rest = withPlainDigits(text).replace(/\d[\d.,]* ?(?:[-–—~〜]|to|bis|à) ?\d[\d.,]*/, ' ');
  const digits = /\d{1,3}(?:[., '’]\d{3})+(?!\d)|\d+/.exec(rest)?.[0];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ''));
}

const CODES: ReadonlySet<string> = new Set(Intl.supportedValuesOf('currency'));
/** Codes that are words too count only as the whole text, or right beside the digits. */
const CODE = /(?<=\d ?)[A-Z]{3}\b|\b[A-Z]{3}(?= ?-?\d| ?\p{Sc})|^[A-Z]{3}$/gu;
const SIGN =
  /\p{L}{0,3} ?\p{Sc}(?: ?[A-Z]{2}\b)?|(?<=\d(?:[.,][-–])? ?)\p{L}{1,4}\.?(?!\p{L})|(?<!\p{L})\p{L}{1,3}\.?(?= ?\d)/gu;
const OTHER_SIGNS = new Map([
  ['US$', 'USD'],
  ['AU$', 'AUD'],
  ['C$', 'CAD'],
  ['S$', 'SGD'],
  ['円', 'JPY'],
  ['원', 'KRW'],
  ['zł', 'PLN'],
  ['Kč', 'CZK'],
  ['₽', 'RUB'],
  ['₺', 'TRY'],
  ['₴', 'UAH'],
  ['฿', 'THB'],
]);

const signsOf = perLocale((locale) => {
  const signOf = (currency: string): string =>
    new Intl.NumberFormat(locale, { style: 'currency', currency })
      .formatToParts(1)
      .find(({ type }) => type === 'currency')?.value ?? currency;
  return new Map([...CODES].map((code) => [bareSign(signOf(code)), code]));
});

function bareSign(sign: string): string {
  return sign.normalize('NFKC').replace(/[\s.]/g, '');
}

/** The ISO 4217 code of the one currency that a text names. `$`, `¥` and `kr` mean what they do in the locale. */
export function parseCurrency(given: string, locale?: string): string | undefined {
  const text = withPlainDigits(given).trim();
  const codeOf = (sign: string): string | undefined => {
    const local = locale && signsOf(locale).get(sign);
    return local || OTHER_SIGNS.get(sign) || (/^[$¥]$/.test(sign) ? undefined : signsOf('en').get(sign));
  };
  const stated = (text.match(CODE) ?? []).filter((code) => CODES.has(code));
  const signed = (text.match(SIGN) ?? [])
    .map(bareSign)
    .flatMap((sign) => codeOf(sign) ?? codeOf(/\p{Sc}/u.exec(sign)?.[0] ?? '') ?? []);
  const codes = new Set(stated.length > 0 ? stated : signed);
  return codes.size === 1 ? [...codes][0] : undefined;
}
