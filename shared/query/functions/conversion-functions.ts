import { knownLocale } from '../../page/language/locales.ts';
import { toJson, toText, type Value } from '../values/values.ts';
import { type Arity, type Builtin, type Call, scalar } from './builtin.ts';
import { addDays, checkDateFormat, dateIn, daysBetween, formatDate, parseDate } from './dates.ts';
import { decimalMarkOf, type NumberStyle, parseCurrency, parseNumber } from './numbers.ts';

const PLAIN_NUMBER = /^\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\s*$/i;

/** A number, or a text that is nothing but one, as a CSV file gives. In German 1.299 is not what it seems. */
export function plainNumber(value: Value, call: Call): number | undefined {
  const json = toJson(value);
  if (typeof json === 'number') return json;
  if (typeof json !== 'string' || !PLAIN_NUMBER.test(json)) return undefined;
  const locale = /^\W*[1-9]\d{0,2}\.\d{3}\s*$/.test(json) && !call.isMachineText() && call.locale();
  return locale && decimalMarkOf(locale) === ',' ? undefined : Number(json);
}

/** Counts a value that is there and gives nothing. */
export function counted<T>(call: Call, given: Value, result: T | undefined): T | undefined {
  if (result === undefined && toText(given).trim() !== '') call.failed(toText(given));
  return result;
}

function conversion(arity: Arity, convert: (call: Call, ...texts: string[]) => Value | undefined): Builtin {
  return scalar(arity, (call, value, ...args) =>
    counted(call, value, convert(call, toText(value), ...args.map(toText))),
  );
}

function onNumber(arity: Arity, apply: (...numbers: number[]) => number): Builtin {
  return scalar(arity, (call, ...values) =>
    toJson(apply(...values.map((value) => counted(call, value, plainNumber(value, call)) ?? Number.NaN))),
  );
}

function onDate(arity: Arity, apply: (date: string, ...texts: string[]) => Value | undefined): Builtin {
  return conversion(arity, (call, text = '', ...texts) => {
    const date = dateIn(text, call.locale());
    return date && apply(date, ...texts);
  });
}

function checkLocale(tag: string | undefined): void {
  if (tag !== undefined && !knownLocale(tag)) throw new Error(`${tag} is no locale such as de or en-GB`);
}

const isMark = (given?: string): given is '.' | ',' => given === '.' || given === ',';

function styleOf(call: Call, text: string, given: string | undefined): NumberStyle {
  if (isMark(given)) return { mark: given };
  if (given) return { locale: knownLocale(given) };
  return PLAIN_NUMBER.test(text) && call.isMachineText() ? { mark: '.' } : { locale: call.locale() };
}

export const CONVERSION_FUNCTIONS: Record<string, Builtin> = {
  toNumber: {
    ...scalar([0, 1], (call, value, given) => {
      if (typeof toJson(value) === 'number') return toJson(value);
      const text = toText(value);
      if (/\d{3}/.test(text) && call.hasSplitDigits()) return counted(call, value, undefined);
      return counted(
        call,
        value,
        parseNumber(text, styleOf(call, text, given === undefined ? given : toText(given))),
      );
    }),
    check: (given) => checkLocale(isMark(given) ? undefined : given),
  },
  toCurrency: {
    ...conversion([0, 1], (call, text = '', locale) =>
      parseCurrency(text, knownLocale(locale) ?? call.locale()),
    ),
    check: checkLocale,
  },
  plus: onNumber([1, 1], (a = 0, b = 0) => a + b),
  minus: onNumber([1, 1], (a = 0, b = 0) => a - b),
  times: onNumber([1, 1], (a = 0, b = 0) => a * b),
  dividedBy: onNumber([1, 1], (a = 0, b = 0) => a / b),
  mod: onNumber([1, 1], (a = 0, b = 0) => a % b),
  abs: onNumber([0, 0], Math.abs),
  floor: onNumber([0, 0], Math.floor),
  ceil: onNumber([0, 0], Math.ceil),
  round: onNumber(
    [0, 1],
    (a = 0, digits = 0) => Math.round(Number((a * 10 ** digits).toPrecision(15))) / 10 ** digits,
  ),

  toDate: {
    ...conversion([0, 2], (call, text = '', format, locale) =>
      parseDate(text, format || undefined, knownLocale(locale) ?? call.locale()),
    ),
    check(format, locale): void {
      if (format) checkDateFormat(format, true);
      checkLocale(locale);
    },
  },
  year: onDate('property', (date) => Number(date.slice(0, 4))),
  month: onDate('property', (date) => Number(date.slice(5, 7))),
  day: onDate('property', (date) => Number(date.slice(8, 10))),
  addDays: onDate([1, 1], (date, days) => addDays(date, Number(days))),
  daysSince: onDate([1, 1], (date, earlier = '') => daysBetween(parseDate(earlier), date)),
  formatDate: {
    ...onDate([1, 2], (date, format = '', locale) => formatDate(date, format, knownLocale(locale))),
    check(format, locale): void {
      if (format !== undefined) checkDateFormat(format, false);
      checkLocale(locale);
    },
  },
};
