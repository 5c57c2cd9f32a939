const SPELLINGS = [
  /(?<!\d)(?<year>\d{4})\s*[-/.年년]\s*(?<month>\d\d?)\s*[-/.月월]\s*(?<day>\d\d?)(?!\d)[日일]?/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  /(?<![\d.])(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4})(?!\d)/,
  /(?<!\d)(?<day>\d\d?)(?:st|nd|rd|th|er|[.o°])?[ -](?:de |of )?(?<month>[\p{L}\p{M}]{3,})[.,]?[ -](?:del? )?(?<year>\d{4})(?!\d)/iu,
  /(?<!\p{L})(?<month>\p{L}{3,})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})(?!\d)/iu,
  /(?<![\d/])(?<first>\d\d?)[/-](?<second>\d\d?)[/-](?<year>\d{4})(?!\d)/,
];

const ZONED_TIME = /^[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(?:Z|(?:GMT|UTC)?([+-]\d\d):?(\d\d)?|GMT|UTC)$/i;
/** Tried for a page that does not declare its language, or declares the wrong one. */
const COMMON_LANGUAGES = ['de', 'fr', 'es', 'it', 'pt', 'nl', 'ru', 'pl', 'tr'];

const monthNames = new Map<string, string[][]>();

/** Each month's names in a language, in the forms that they take after a day. */
function monthsIn(language: string): string[][] {
  const known = monthNames.get(language);
  if (known) return known;
  const formats = (['long', 'short'] as const).map(
    (month) =>
      new Intl.DateTimeFormat(language, { day: 'numeric', month, timeZone: 'UTC', calendar: 'gregory' }),
  );
  const names = Array.from({ length: 12 }, (_, month) =>
    formats.map((format) => {
      const part = format.formatToParts(Date.UTC(2001, month, 15)).find(({ type }) => type === 'month');
      return (part?.value ?? '').toLowerCase().replace('.', '');
    }),
  );
  monthNames.set(language, names);
  return names;
}

/** From 1, or 0 for a word that is no month. */
function monthOf(written: string, language: string | undefined): number {
  if (/^\d/.test(written)) return Number(written);
  const word = written.toLowerCase();
  for (const tried of [language ?? 'en', 'en', ...COMMON_LANGUAGES]) {
    const month = monthsIn(tried).findIndex((names) => names.includes(word));
    if (month >= 0 || word === 'sept') return month + 1 || 9;
  }
  return 0;
}

/** 03/04/2020 is day first in every language but English, where only a number over 12 can tell. */
function dayAndMonth(
  groups: Record<string, string | undefined>,
  language: string | undefined,
): [number, number] {
  const { day, month = '', first, second } = groups;
  if (first === undefined) return [Number(day), monthOf(month, language)];
  const [a, b] = [Number(first), Number(second)];
  if (b > 12) return [b, a];
  return a > 12 || a === b || (language !== undefined && language !== 'en') ? [a, b] : [0, 0];
}

function dateOf(match: RegExpExecArray, language: string | undefined): string | undefined {
  const year = Number(match.groups?.year);
  const [day, month] = dayAndMonth(match.groups ?? {}, language);
  const date = new Date(Date.UTC(year, month - 1, day));
  // Publishing systems write year 1 or the Unix epoch for "no date".
  if (date.getUTCMonth() !== month - 1 || year < 1000 || date.getTime() === 0) return undefined;
  const isoDay = date.toISOString().slice(0, 10);
  const rest = match.input.slice(match.index + match[0].length);
  const [, time, seconds = ':00', hours, minutes = '00'] = ZONED_TIME.exec(rest) ?? [];
  const instant = `${isoDay}T${time}${seconds}${hours ? `${hours}:${minutes}` : 'Z'}`;
  return time && !Number.isNaN(Date.parse(instant)) ? instant : isoDay;
}

/** The first date in a short text, as `isoDate` writes it, and where it starts. */
export function findDate(stated: string, declared?: string): { date: string; index: number } | undefined {
  if (!/[\d０-９]{4}/.test(stated)) return undefined;
  const text = stated.normalize('NFKC').trim();
  const language = /^[a-z]{2,3}(?![a-z])/.exec(declared?.toLowerCase() ?? '')?.[0];
  for (const spelling of SPELLINGS) {
    const match = spelling.exec(text);
    const date = match && dateOf(match, language);
    if (date) return { date, index: match.index };
  }
  return undefined;
}

/**
 * A stated date in ISO 8601. The time is kept only when it has a zone, with its own offset, so the first ten characters
 * are always the day that the page states. A spelling that can be read two ways gives nothing.
 */
export function isoDate(stated: string, language?: string): string | undefined {
  return findDate(stated, language)?.date;
}
