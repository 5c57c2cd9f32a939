import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { from, secret } from '../../query.ts';
import { readExamples, readTerms } from '../../shared/discovery/user-files.ts';
import { InputError } from '../../shared/errors.ts';
import { csvRows } from '../../shared/inputs/csv-table.ts';
import { userLines } from '../../shared/inputs/user-lines.ts';
import { passivePortOf } from '../../shared/query/actions/ftp.ts';
import { formatDate, parseDate } from '../../shared/query/functions/dates.ts';
import { evaluate } from '../../shared/query/functions/evaluation.ts';
import { interpolate } from '../../shared/query/functions/interpolation.ts';
import { parseNumber } from '../../shared/query/functions/numbers.ts';
import { PageStore } from '../../shared/query/io/page-store.ts';
import { Redaction } from '../../shared/query/io/redaction.ts';
import { expressionOf, urlExpressionOf } from '../../shared/query/language/expression-builders.ts';
import { extensionsOf } from '../../shared/query/plan/extensions.ts';
import { querySettings } from '../../shared/query/plan/settings.ts';
import { parseJson } from '../../shared/query/values/json-node.ts';
import { tempFolder } from '../support/folders.ts';
import { bytesOf, fuzzing, inPieces, soup } from '../web/wire.ts';
import { hostIn } from './runs.ts';

const scopeOf = (values) => ({ values, pages: [], pivot: null, extensions: extensionsOf() });
const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'{}&=?#%+/ "'), fc.string({ unit: 'grapheme', maxLength: 1 })),
});
const rowsOf = (text) =>
  Array.fromAsync(csvRows(Readable.from(text.split('\n')), { location: 'a.csv' }, new Set()));
const refused = (error) => void expect(error).toBeInstanceOf(InputError);

test("a template gives its own text with its braces doubled, and a row's value as it is", async () => {
  const doubled = (text) => text.replace(/[{}]/g, '$&$&');
  const property = fc.property(anyText, anyText, anyText, (before, value, after) => {
    const expression = expressionOf(`{{${doubled(before)}{term}${doubled(after)}`);
    expect(evaluate(expression, scopeOf({ term: value }))).toBe(`{${before}${value}${after}`);
  });
  await fc.assert(property, fuzzing);
});

test("no value adds a parameter to a URL, and no page's link leads off the web", async () => {
  const urlOf = (url, value, isCrawled) =>
    interpolate([{ action: 'wget', url: urlExpressionOf(url) }], {
      scope: scopeOf({ value }),
      isCrawled: () => isCrawled,
      base: 'http://site.test/',
    })?.[0].url.value;
  const link = fc.tuple(
    soup(['\t', ' ', '\n']),
    soup(['file:', 'fi', 'le:', 's3:', 'ftp:', 'http:', '/', 'a', '@']),
  );
  const property = fc.property(anyText, link, (term, [blanks, href]) => {
    const { searchParams } = new URL(urlOf('http://site.test/?q={value}&n=1', term, false));
    expect([...searchParams]).toEqual([
      ['q', term],
      ['n', '1'],
    ]);
    let url;
    try {
      url = urlOf('{value}', blanks.slice(0, 2) + href, true);
    } catch (error) {
      expect(error.fault).toBe('refused');
    }
    expect(url ?? 'http:').toMatch(/^(https?|ftp):/);
  });
  await fc.assert(property, fuzzing);
});

test('a number is read as each locale writes it, and any text gives a finite number or none', async () => {
  const locale = fc.constantFrom(
    ['en', '.'],
    ['de', ','],
    ['fr', ','],
    ['de-CH', '.'],
    ['en-IN', '.'],
    ['sv', ','],
  );
  const noise = fc.oneof(soup([..."0123.,' -e$", '000']), fc.stringMatching(/^-?\d(\.\d)?e-?\d{1,3}$/));
  const property = fc.property(fc.integer(), locale, noise, (cents, [name, mark], text) => {
    expect(parseNumber(`Price: ${(cents / 100).toLocaleString(name)} each`, { mark })).toBe(cents / 100);
    expect(Number.isFinite(parseNumber(text, { mark }) ?? 0)).toBe(true);
  });
  await fc.assert(property, fuzzing);
});

test('a date is read back with the format that wrote it', async () => {
  const day = fc.date({ min: new Date('1971-01-01'), max: new Date('2999-01-01'), noInvalidDate: true });
  const fields = fc.shuffledSubarray(['YYYY', 'MM', 'DD'], { minLength: 3 });
  const between = fc.constantFrom('', '/', '.', ' ', '-', '(', '\\', '$', '年', ' de ', '／', '\xa0', '□');
  const property = fc.property(day, fields, between, (date, order, sign) => {
    const [iso, format] = [date.toISOString().slice(0, 10), order.join(sign)];
    expect(parseDate(`On ${formatDate(iso, format)}.`, format)).toBe(iso);
  });
  await fc.assert(property, fuzzing);
});

test('a table comes back as a CSV writer wrote it, with any separator', async () => {
  const cell = fc
    .string({ unit: fc.constantFrom(...'ab1 ,;|"\n'), minLength: 1, maxLength: 5 })
    .map((text) => `x${text}x`);
  const rows = fc.array(fc.record({ shop: cell, term: cell }), { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(rows, fc.constantFrom(...',;\t|'), async (written, delimiter) => {
    expect(await rowsOf(stringify(written, { header: true, delimiter }))).toEqual(written);
  });
  await fc.assert(property, { ...fuzzing, examples: [[[{ shop: 'x;x', term: 'x\n;x' }], '|']] });
});

test('any table gives rows, terms and examples, or is refused as bad input', async () => {
  const text = soup(['label,text\n', 'term', 'yes,', 'sep=', 'a', 'http://a.test', '\n', '\n', ...',;\t|" ']);
  const property = fc.asyncProperty(text, async (table) => {
    for (const row of (await rowsOf(table).catch(refused)) ?? [])
      expect(Object.values(row).some(Boolean)).toBe(true);
    expect((await readTerms('a.csv', Buffer.from(table)).catch(refused)) ?? []).not.toContain('');
    for (const { text, url } of (await readExamples('a.csv', Buffer.from(table)).catch(refused)) ?? [])
      expect(text ?? url).toBeTruthy();
  });
  await fc.assert(property, fuzzing);
});

test("a user's file gives all of its lines in any pieces, or is refused if it is not UTF-8", async () => {
  const file = fc
    .array(fc.constantFrom('a', '\r', '\n', '\xc3\xa9', '\xe3\x81\x82', '\xe9'))
    .map((parts) => bytesOf(parts.join('')));
  const property = fc.asyncProperty(file, fc.integer({ min: 1, max: 9 }), async (bytes, size) => {
    const lines = await Array.fromAsync(userLines(Readable.from(inPieces(bytes, size)), 'a.txt')).catch(
      refused,
    );
    const expected = String(bytes).split(/\r\n?|\n/);
    if (expected.at(-1) === '') expected.pop();
    expect(lines).toEqual(String(bytes).includes('\ufffd') ? undefined : expected);
  });
  await fc.assert(property, fuzzing);
});

test("an FTP server's reply gives the port that it names, and never a privileged one", async () => {
  const noise = soup(['227 ', '(', ')', ',', '|||', '|', '1', '25', '255,', '99999']);
  const property = fc.property(fc.nat(70_000), noise, (port, text) => {
    const usable = port >= 1024 && port < 65_536 ? port : undefined;
    expect(passivePortOf(`229 Entering Extended Passive Mode (|||${port}|)`)).toBe(usable);
    expect(passivePortOf(`227 Entering Passive Mode (127,0,0,1,${port >> 8},${port & 255})`)).toBe(usable);
    expect(passivePortOf(text) ?? 1024).toSatisfy((found) => found >= 1024 && found < 65_536);
  });
  await fc.assert(property, fuzzing);
});

test('any JSON is read as JSON.parse reads it, but a long integer keeps its digits', async () => {
  const property = fc.property(fc.json({ maxDepth: 2 }), fc.bigInt(), (json, id) => {
    const [value, read] = parseJson(`[${json}, ${id}]`) as unknown[];
    expect(String(read)).toBe(String(id));
    if (!/\d{16}/.test(json)) expect(value).toEqual(JSON.parse(json));
  });
  await fc.assert(property, fuzzing);
});

test('any pages come back from the page cache, with the secret that they repeat', async () => {
  const host = { ...hostIn(tempFolder()), secret: () => 'sé same' };
  const { plan } = from().select({ key: secret('KEY') });
  const [settings, redaction] = [querySettings.parse({}), new Redaction(plan, host)];
  const open = () => new PageStore(host, settings, redaction, { id: 'run', startedAt: 0 });
  const body = soup(['\n', '\0', 's\xc3\xa9 same', 's%C3%A9%20same', '\0secret 4b4559 ']).map(bytesOf);
  const pages = fc.array(fc.record({ uri: fc.webUrl(), alias: anyText, body }), { maxLength: 3 });
  const property = fc.asyncProperty(pages, async (written) => {
    const key = await open().put('digest', { pages: written, isCacheable: true }, 'cache');
    expect((await open().get(key)).pages).toEqual(written);
  });
  await fc.assert(property, { ...fuzzing, numRuns: fuzzing.numRuns / 4 });
});
