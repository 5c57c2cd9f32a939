import { expect, test } from 'vitest';
import { openDatabase, sqlText } from '../../shared/collection/database.ts';
import { SURT_KEY } from '../../shared/collection/exports/surt.ts';
import { tempFolder } from '../support/folders.ts';

const ID = '0123456789abcdef0123456789ABCDEF';
const KEYS = {
  [`/p?PHPSESSID=${ID}`]: '/p',
  [`/p?z=1&phpsessid=${ID}&a=2`]: '/p?a=2&z=1',
  [`/p?t=5&sid=${ID}`]: '/p?&t=5',
  '/p?sid=7': '/p?sid=7',
  [`/p?jsessionid=${ID}&a`]: '/p?a',
  '/p?CFID=12&CFTOKEN=34&x=1': '/p?x=1',
  '/p?ASPSESSIONIDAQBSDSRT=EOHBLBDDPFCLHKPGGKLILNAM&x=1': '/p?x=1',
  '/app/(S(4hqa0555fwsecu455xqckv45))/Page.aspx': '/app/page.aspx',
  '/a%2520b?q=%252520': '/a%20b?q=%20',
  '/%25%32%35/%2541%25e3%2581%2582': '/%25/a%e3%81%82',
  '/100%/%%2?a+b=%23': '/100%25/%25%252?a+b=%23',
  '//a%2F..%2Fb/?a=b=c&a=b0&a-b=1': '/b?a=b0&a=b=c&a-b=1',
  '/#/route?x=1': '/',
};

test('a URL has the key that pywb gives it, with no session ID and no escaped escapes', async () => {
  const database = await openDatabase(tempFolder());
  const urls = Object.keys(KEYS).map((path) => sqlText(`http://www.site.test${path}`));
  const result = await (await database.connect()).runAndReadAll(
    `SELECT ${SURT_KEY} FROM unnest([${urls}]) AS t(url)`,
  );
  database.closeSync();
  expect(result.getRows().flat()).toEqual(Object.values(KEYS).map((key) => `test,site)${key}`));
});
