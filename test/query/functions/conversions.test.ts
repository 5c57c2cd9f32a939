import { expect, test } from 'vitest';
import { checkDateFormat, formatDate, parseDate } from '../../../shared/query/functions/dates.ts';
import { parseCount, parseCurrency, parseNumber } from '../../../shared/query/functions/numbers.ts';

/** Each case is its arguments and then its result. One test shows every case that is wrong. */
function expectAll(read, cases) {
  expect(cases.map((each) => [...each.slice(0, -1), read(...each.slice(0, -1)) ?? null])).toEqual(cases);
}

const numberIn = (text, locale) => parseNumber(text, { locale });

test('a number whose form shows its decimal mark needs no locale', () => {
  expectAll(numberIn, [
    ['$1,299.50', 1299.5],
    ['1.299,50 €', 1299.5],
    ['12,50 €', 12.5],
    ['1 299,50 zł', 1299.5],
    ["CHF 1'299.–", 1299],
    ['1.234.567', 1234567],
    ['12,34,567', 1234567],
    ['0,125', 0.125],
    ['$1,299', 1299],
    ['1,299円', 1299],
    ['€ 19⁹⁹', 19.99],
    ['1.299,⁰⁰ €', 1299],
    ['12€50', 12.5],
    ['12,- €', 12],
    ['1.299,-', 1299],
    ['Rp 15.000', 'en', 15000],
    ['-kr 5', -5],
    ['\u20115', -5],
    ['$12.99 $12.99', 12.99],
    ['85 m²', 85],
    ['Reviews (12)', 12],
    ['–5 °C', -5],
    ['-US$3', -3],
    ['١٢٣', 123],
    ['1.250E+01', 12.5],
  ]);
});

test('1.299 is read by the locale, and not at all without one', () => {
  expectAll(numberIn, [
    ['1.299 €', 'de', 1299],
    ['1,799 €', 'de', 1.799],
    ['1,299', 'en', 1299],
    ['1.299', 'en', 1.299],
    ['R$ 1.299', 'pt-BR', 1299],
    ['1.299 €', 'en', null],
    ['$1,299', 'de', null],
    ['1.299 €', null],
    ['1,299', null],
  ]);
});

test('a scale is part of the number', () => {
  expectAll(numberIn, [
    ['$1.2k', 1200],
    ['$3 million', 3e6],
    ['£2bn', 2e9],
    ['1.1M views', 1.1e6],
    ['1,2 Mio. €', 'de', 1.2e6],
    ['2 Billionen', 'de', 2e12],
    ['1.2万円', 12000],
    ['5 mil', 'es', 5000],
    ['1,5 Tsd.', 'de', 1500],
    ['2 Mds €', 'fr', 2e9],
    ['$5Bn', 5e9],
    ['₹1.2 Cr', 1.2e7],
    ['5 lakhs', 5e5],
    ['R$ 1,2 mi', 1.2e6],
    ['5千円', 5000],
    ['5 mi', 5],
    ['5 m', 5],
    ['5 miles', 5],
    ['1 mile', 1],
    ['12 kg', 12],
    ['5 mil', 'en', null],
    ['5m', null],
    ['4K', null],
  ]);
});

test('a text that states no single number gives none', () => {
  const texts =
    '2 für 5,00 €|#DIV/0!|(12.50)|12.50-|12,50- €|USD (12.50)|▲1200|10–20|1½|10³|1.2.3|99¢|2026-03-04|12:30|- 5|Free|12345678901234567891';
  expectAll(
    numberIn,
    texts.split('|').map((text) => [text, null]),
  );
});

test('a count of results is not the range that the page shows', () => {
  expectAll(parseCount, [
    ['Showing 1–20 of 1,234 results', 1234],
    ['1.234 Treffer', 1234],
    ['57 results in 0.3 s', 57],
  ]);
});

test('a currency is named by its code or its sign, and $ by the locale', () => {
  expectAll(parseCurrency, [
    ['12,50 €', 'EUR'],
    ['from £5', 'GBP'],
    ['$5 CAD', 'CAD'],
    ['R$ 5', 'BRL'],
    ['US$5', 'USD'],
    ['5 zł', 'PLN'],
    ['$5', 'en-US', 'USD'],
    ['$5', 'en-AU', 'AUD'],
    ['¥5', 'zh', 'CNY'],
    ['5 kr', 'sv', 'SEK'],
    ['$5', null],
    ['5 kr', null],
    ['€5 (£4)', null],
    ['TOP seller', null],
  ]);
});

test('a date is found in any common spelling, unless it can be read two ways', () => {
  expectAll(
    (text, locale) => parseDate(text, undefined, locale),
    [
      ['3. März 2026', '2026-03-03'],
      ['Publié le 1er février 2026', '2026-02-01'],
      ['3 de marzo de 2026', '2026-03-03'],
      ['3 марта 2026 г.', '2026-03-03'],
      ['Posted Sept. 3rd, 2026', '2026-09-03'],
      ['2026年3月4日', '2026-03-04'],
      ['1970-01-01', '1970-01-01'],
      ['2026-03-04T10:00:00.5+0100', '2026-03-04T10:00:00+01:00'],
      ['04.03.2026', '2026-03-04'],
      ['25/03/2026', '2026-03-25'],
      ['03/04/2026', 'en-US', '2026-03-04'],
      ['03/04/2026', 'fr', '2026-04-03'],
      ['3 listopada 2026', 'hr', '2026-10-03'],
      ['03/04/2026', 'en', null],
      ['03.04.2026', 'en-US', null],
      ['3 March 2026 10:00 GMT+1', '2026-03-03T10:00:00+01:00'],
      ['3 March 2026 10:00 UTC+5:30', '2026-03-03T10:00:00+05:30'],
      ['2026-03-03T10:00-05:00', '2026-03-03T10:00:00-05:00'],
      ['Tue, 03 Mar 2026 10:00:00 -0500', '2026-03-03T10:00:00-05:00'],
      ['3 March 2026 10:00-12:00', '2026-03-03'],
      ['5 comments - 3 March 2026', '2026-03-03'],
      ['3–5 March 2026', null],
      ['28 February – 3 March 2026', null],
      ['3 to 5 March 2026', null],
      ['3 มีนาคม 2569', 'th', null],
      ['1404/12/12', 'fa', null],
      ['2026-01-01 to 2026-02-01', null],
      ['30 February 2026', null],
      ['3 Marathons 2026', null],
    ],
  );
});

test('a format reads and writes names, short years and times', () => {
  expectAll(parseDate, [
    ['03 March 2026', 'DD MMMM YYYY', '2026-03-03'],
    ['04.03.26', 'DD.MM.YY', '2026-03-04'],
    ['04.03.2026', 'DD.MM.YY', null],
    ['3 de marzo de 2026', 'D de MMMM de YYYY', '2026-03-03'],
    ['Tue, Mar 3rd 2026 at 2:05 pm', 'ddd, MMM Do YYYY [at] h:mm A', '2026-03-03T14:05:00'],
    ['2026-03-03 2:05 PM', 'YYYY-MM-DD HH:mm', null],
    ['03/2026', 'MM/YYYY', '2026-03-01'],
  ]);
  expect(formatDate('2026-03-03T14:05:00Z', 'dddd, D. MMMM YY HH:mm', 'de')).toBe(
    'Dienstag, 3. März 26 14:05',
  );
});

test.each([
  ['dd/mm/yyyy', 'has dd; the tokens are'],
  ['%d.%m.%Y', 'has %d'],
  ['DD/mm/YYYY', 'the month is MM'],
  ['DD MMMM', 'has no year'],
  ['date', 'has none of the tokens'],
])('the format %s is refused', (format, message) => {
  expect(() => checkDateFormat(format, true)).toThrow(message);
});
