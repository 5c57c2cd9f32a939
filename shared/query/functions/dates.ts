import { meaningOf, perLocale, withPlainDigits } from '../../page/language/locales.ts';

const DAY_MS = 86_400_000;
const WORD = String.raw`[\p{L}\p{M}]+\.?`;
const ORDINAL = '(?:st|nd|rd|th|er|\\.?[oº°])';
const ZONE = String.raw`Z|(?:GMT|UTC) ?[+−-]\d\d?(?::?\d\d)?|[+−-]\d\d(?::?\d\d)?|GMT|UTC`;
/** In 10:00-12:00 the second time is an end, and no zone. */
const TIME_RANGE = /[^T:\d]\d\d?:\d\d(?: ?[ap]\.?m\.?)? ?-\d\d(?::\d\d)?$/i;
/** A range whose year stands once, as in 28 February – 3 March 2026 and 3 to 5 March 2026. */
const RANGE_START =
  /(?<![\d:])\d\d?(?:st|nd|rd|th|\.)?(?: ?([\p{L}\p{M}]+)\.?)?(?: ?[-–] ?| (?:to|and|until|bis|und|au|et|al) )$/iu;

/** What each token of a format matches. The longer of two that start alike comes first. */
const TOKENS: Record<string, string> = {
  YYYY: String.raw`(?<year>\d{4})`,
  YY: String.raw`(?<year>\d\d)`,
  MMMM: `(?<month>${WORD})`,
  MMM: `(?<month>${WORD})`,
  MM: String.raw`(?<month>\d\d?)`,
  M: String.raw`(?<month>\d\d?)`,
  DD: String.raw`(?<day>\d\d?)`,
  Do: String.raw`(?<day>\d\d?)${ORDINAL}?`,
  D: String.raw`(?<day>\d\d?)`,
  dddd: WORD,
  ddd: WORD,
  HH: String.raw`(?<hour>\d\d?)`,
  H: String.raw`(?<hour>\d\d?)`,
  hh: String.raw`(?<hour>\d\d?)`,
  h: String.raw`(?<hour>\d\d?)`,
  mm: String.raw`(?<minute>\d\d)`,
  ss: String.raw`(?<second>\d\d)`,
  A: String.raw`(?<half>[ap])\.?m\.?`,
  Z: `(?<zone>${ZONE})`,
};
const TOKEN = Object.keys(TOKENS).join('|');
const TOKEN_RUN = new RegExp(`^(?:${TOKEN}|(?<=D)T(?=H))+$`);

const TIME = String.raw`(?:(?:T|,? (?:at )?)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?(?: ?(?<half>[ap])\.?m\.?)?(?: ?(?<zone>${ZONE})(?![\d\p{L}]))?)?`;
const DAY = String.raw`(?<!\d ?[-–/&] ?|\d\. ?[-–] ?)(?<day>\d\d?)${ORDINAL}?`;

/** The spellings that need no format. `first` and `middle` are a day and a month in the locale's order. */
const SPELLINGS = [
  String.raw`(?<year>\d{4}) ?[-/.年년] ?(?<month>\d\d?) ?[-/.月월] ?(?<day>\d\d?)(?!\d)[日일]?`,
  String.raw`^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)`,
  String.raw`(?<first>\d\d?)(?<mark>[-/.]) ?(?<middle>\d\d?)\k<mark> ?(?<year>\d{4})(?!\d)`,
  String.raw`${DAY}\.?[ -]?(?:de |of )?(?<month>${WORD}),?[ -]?(?:del? )?(?<year>\d{4})(?!\d)`,
  String.raw`(?<![\p{L}\p{M}])(?<month>${WORD}) (?<day>\d\d?)${ORDINAL}?,? (?<year>\d{4})(?!\d)`,
].map((spelling) => new RegExp(String.raw`(?<!\d[.,]?)${spelling}${TIME}`, 'giu'));

type Fields = Record<string, string | undefined>;
type FormatPart = { token: string } | { literal: string };

/** Words that are no tokens stand for themselves, as does anything in square brackets. */
function partsOf(format: string): FormatPart[] {
  return (format.match(/\[[^\]]*\]|%?[A-Za-z]+|[^[%A-Za-z]+|./gs) ?? []).flatMap((piece): FormatPart[] => {
    if (TOKEN_RUN.test(piece))
      return (piece.match(new RegExp(`${TOKEN}|T`, 'g')) ?? []).map((token) =>
        token === 'T' ? { literal: token } : { token },
      );
    if (/^%[a-z]|^(?:[ymd]+|[hs]{2,})$/i.test(piece))
      throw new Error(
        `the date format ${format} has ${piece}; the tokens are ${Object.keys(TOKENS).join(' ')}`,
      );
    return [{ literal: piece.replace(/^\[(.*)\]$/s, '$1') }];
  });
}

/** Throws for a format that can write no date, or with `reads` can read none. */
export function checkDateFormat(format: string, reads: boolean): void {
  const kinds = partsOf(format).flatMap((part) => ('token' in part ? part.token.charAt(0) : []));
  const has = (kind: string): boolean => kinds.includes(kind);
  const faults: [boolean, string][] = [
    [kinds.length === 0, `has none of the tokens ${Object.keys(TOKENS).join(' ')}`],
    [has('m') && !has('H') && !has('h'), 'has mm, the minute; the month is MM'],
    [reads && !has('Y'), 'has no year'],
    [reads && has('D') && !has('M'), 'has a day and no month'],
    [reads && has('h') && !has('A'), 'has an hour from 1 to 12 and no A; HH goes to 23'],
    [reads && new Set(kinds).size < kinds.length, 'has a field twice; the month is MM and the minute mm'],
  ];
  const fault = faults.find(([applies]) => applies)?.[1];
  if (fault) throw new Error(`the date format ${format} ${fault}`);
}

function patternOf(format: string): RegExp {
  const source = partsOf(format).map((part) =>
    'token' in part ? TOKENS[part.token] : RegExp.escape(withPlainDigits(part.literal)),
  );
  return new RegExp(String.raw`(?<!\d)${source.join('')}(?!\d|(?<=:\d\d) ?p\.?m\b)`, 'giu');
}

function bareName(name: string): string {
  return name
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f.]/g, '');
}

function nameIn(locale: string, date: Date, options: Intl.DateTimeFormatOptions, type: string): string {
  const format = new Intl.DateTimeFormat(locale, { ...options, calendar: 'gregory', timeZone: 'UTC' });
  return format.formatToParts(date).find((part) => part.type === type)?.value ?? '';
}

/** A month's name may differ beside a day, as in Russian. */
const monthsOf = perLocale((locale) => {
  const months = new Map<string, number>(
    locale.startsWith('en')
      ? [
          ['sept', 9],
          ['sep', 9],
        ]
      : [],
  );
  for (const month of ['long', 'short'] as const) {
    for (const day of [undefined, 'numeric'] as const) {
      const format = new Intl.DateTimeFormat(locale, { month, day, calendar: 'gregory', timeZone: 'UTC' });
      for (let index = 0; index < 12; index++) {
        const name = format.formatToParts(Date.UTC(2001, index, 15)).find(({ type }) => type === 'month');
        months.set(bareName(name?.value ?? ''), index + 1);
      }
    }
  }
  return months;
});

/** English without a country has both orders. */
const isDayFirstIn = perLocale((locale) => {
  const order = new Intl.DateTimeFormat(locale).formatToParts(0).map(({ type }) => type);
  return locale === 'en' || order[0] === 'year' ? undefined : order.indexOf('day') < order.indexOf('month');
});

function withDayAndMonth(fields: Fields, locale: string | undefined): Fields | undefined {
  const { first, middle, mark } = fields;
  if (first === undefined) return fields;
  const local = locale ? isDayFirstIn(locale) : undefined;
  let isDayFirst = mark === '.' ? local !== false || undefined : local;
  if (Number(first) > 12 || Number(first) === Number(middle)) isDayFirst = true;
  else if (Number(middle) > 12) isDayFirst = false;
  if (isDayFirst === undefined) return undefined;
  return isDayFirst ? { ...fields, day: first, month: middle } : { ...fields, day: middle, month: first };
}

function isoOf(fields: Fields | undefined, locale: string | undefined): string | undefined {
  if (!fields) return undefined;
  const { year = '', month = '1', day = '1' } = fields;
  const fullYear = year.length === 2 ? Number(year) + (Number(year) < 69 ? 2000 : 1900) : Number(year);
  const number = /^\d/.test(month) ? Number(month) : meaningOf(bareName(month), locale, monthsOf);
  const date = new Date(Date.UTC(fullYear, (number ?? 0) - 1, Number(day)));
  if (date.getUTCMonth() + 1 !== number || fullYear < 1000 || isOfOtherEra(fullYear, locale))
    return undefined;
  const time = timeOf(fields);
  const iso = date.toISOString().slice(0, 10) + time;
  return Number.isNaN(Date.parse(iso)) ? undefined : iso;
}

/** Thailand's 2569 and Iran's 1404 are 2026. */
function isOfOtherEra(year: number, locale = ''): boolean {
  return year > 2400 ? /^(th|lo|km)\b/.test(locale) : year < 1500 && /^(fa|ps|ar)\b/.test(locale);
}

function timeOf({ hour, minute = '00', second = '00', half, zone = '' }: Fields): string {
  if (hour === undefined) return '';
  const hours = half && Number(hour) <= 12 ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const [, sign, offset, minutes = '00'] = /([+−-])(\d\d??):?(\d\d)?$/.exec(zone) ?? [];
  return `T${twoDigits(hours)}:${minute}:${second}${offset ? `${sign === '+' ? '+' : '-'}${twoDigits(Number(offset))}:${minutes}` : zone && 'Z'}`;
}

function twoDigits(number: number): string {
  return String(number).padStart(2, '0');
}

/**
 * The one date that a text states, in ISO 8601. Nothing for a text with two, or one that can be read two ways.
 * A time is kept when it has a zone, or when the format asks for it.
 */
export function parseDate(given: string, format?: string, locale?: string): string | undefined {
  const text = withPlainDigits(given).trim();
  const patterns = format === undefined ? SPELLINGS : [patternOf(format)];
  const isMonth = (month = '1'): boolean =>
    /^\d/.test(month) || meaningOf(bareName(month), locale, monthsOf) !== undefined;
  const dates = patterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .filter(({ groups }) => isMonth(groups?.month))
    .map(({ 0: found, groups = {}, index }) => {
      if (format) return isoOf(groups, locale);
      const start = RANGE_START.exec(text.slice(Math.max(index - 30, 0), index));
      if (start && isMonth(start[1]) && /^\d\d?\D+\d{4}/.test(found)) return undefined;
      const fields = groups.zone && !TIME_RANGE.test(found) ? groups : { ...groups, hour: undefined };
      return isoOf(withDayAndMonth(fields, locale), locale);
    });
  return new Set(dates).size === 1 ? dates[0] : undefined;
}

/** Like `parseDate`, and what `parseDate` gave stays whole. */
export function dateIn(text: string, locale?: string): string | undefined {
  const date = parseDate(text, undefined, locale);
  return date && /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/.test(text) ? text : date;
}

export function formatDate(iso: string, format: string, locale = 'en'): string {
  const date = new Date(startOfDay(iso));
  const [day, hour] = [date.getUTCDate(), Number(iso.slice(11, 13))];
  const suffixes: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
  const writers: Record<string, () => string | number> = {
    YYYY: () => iso.slice(0, 4),
    YY: () => iso.slice(2, 4),
    MMMM: () => nameIn(locale, date, { month: 'long' }, 'month'),
    MMM: () => nameIn(locale, date, { month: 'short' }, 'month'),
    MM: () => iso.slice(5, 7),
    M: () => date.getUTCMonth() + 1,
    DD: () => twoDigits(day),
    Do: () => `${day}${suffixes[new Intl.PluralRules('en', { type: 'ordinal' }).select(day)]}`,
    D: () => day,
    dddd: () => nameIn(locale, date, { weekday: 'long' }, 'weekday'),
    ddd: () => nameIn(locale, date, { weekday: 'short' }, 'weekday'),
    HH: () => twoDigits(hour),
    H: () => hour,
    hh: () => twoDigits(hour % 12 || 12),
    h: () => hour % 12 || 12,
    mm: () => iso.slice(14, 16) || '00',
    ss: () => iso.slice(17, 19) || '00',
    A: () => (hour < 12 ? 'AM' : 'PM'),
    Z: () => iso.slice(19),
  };
  return partsOf(format)
    .map((part) => ('token' in part ? writers[part.token]?.() : part.literal))
    .join('');
}

function startOfDay(date: string): number {
  return Date.parse(date.slice(0, 10));
}

export function addDays(date: string, days: number): string | undefined {
  const later = new Date(startOfDay(date) + Math.trunc(days) * DAY_MS);
  return Number.isNaN(later.getTime()) ? undefined : later.toISOString().slice(0, 10) + date.slice(10);
}

export function daysBetween(earlier: string | undefined, later: string): number | undefined {
  return earlier === undefined ? undefined : (startOfDay(later) - startOfDay(earlier)) / DAY_MS;
}
