import { isoDate } from '../../page/metadata/dates.ts';

const DAY_MS = 86_400_000;
const DATE_FIELDS = /YYYY|MM|DD/g;

/**
 * The first number in a text such as "$1,299.00". With the other decimal mark it would be misread,
 * so "12,50" gives nothing where the mark is a point.
 */
export function parseNumber(text: string, decimalMark: '.' | ','): number | undefined {
  const folded = text.normalize('NFKC').replaceAll('−', '-');
  const [, sign, digits, exponent = ''] =
    /((?<![\p{L}\d])-\p{Sc}?)?((?:\d|(?<!\p{L})[.,](?=\d))(?:\d|[.,](?=\d)|[ '’](?=\d{3}(?!\d)))*)(e[+-]?\d+\b)?/iu.exec(
      folded,
    ) ?? [];
  const [whole = '', fraction = '', ...more] = digits?.split(decimalMark) ?? [];
  const isWellGrouped = /^(\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(whole);
  if (!digits || more.length > 0 || !isWellGrouped || /\D/.test(fraction)) return undefined;
  const number = Number(`${sign ? '-' : ''}${whole.replace(/\D/g, '')}.${fraction}0${exponent}`);
  return Number.isFinite(number) ? number : undefined;
}

/** An ISO date. A spelling that can be read two ways needs a format such as DD/MM/YYYY. */
export function parseDate(text: string, format?: string): string | undefined {
  if (format === undefined) return isoDate(text);
  const order: string[] = format.match(DATE_FIELDS) ?? [];
  const pattern = format
    .split(DATE_FIELDS)
    .map(
      (literal, index) =>
        RegExp.escape(literal.normalize('NFKC')) +
        (order[index] ? (order[index] === 'YYYY' ? '(\\d{4})' : '(\\d\\d?)') : ''),
    );
  const match = new RegExp(`(?<!\\d)${pattern.join('')}(?!\\d)`).exec(text.normalize('NFKC'));
  const field = (name: string): string | undefined =>
    order.includes(name) ? match?.[order.indexOf(name) + 1] : '1';
  return match ? isoDate(`${field('YYYY')}-${field('MM')}-${field('DD')}`) : undefined;
}

export function formatDate(date: string, format: string): string {
  const fields: Record<string, string> = {
    YYYY: date.slice(0, 4),
    MM: date.slice(5, 7),
    DD: date.slice(8, 10),
  };
  return format.replace(DATE_FIELDS, (name) => fields[name] ?? name);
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
