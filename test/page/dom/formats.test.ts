import { expect, test } from 'vitest';
import { formatByExtension, formatOf } from '../../../shared/page/dom/formats.ts';

test.each([
  ['Text/HTML; charset=utf-8', 'a.pdf', '<p>', 'html'],
  ['text/plain', 'a', '<html>', 'text'],
  ['text/html', 'a', '%PDF-1.4', 'pdf'],
  ['text/html', 'a', '\x1f\x8b\x08\0\0\0\x01', 'other'],
  ['application/rss+xml', 'a', '<rss>', 'xml'],
  ['application/xml', 'a', '<html xmlns="http://www.w3.org/1999/xhtml">', 'html'],
  ['image/svg+xml', 'a', '<svg>', 'other'],
  ['application/vnd.oasis.opendocument.text', 'a', undefined, 'office'],
  ['application/octet-stream', 'a.docx', 'PK\x03\x04\0\0', 'office'],
  ['application/octet-stream', 'a.zip', 'PK\x03\x04\0\0', 'other'],
  [undefined, 'a', '\xef\xbb\xbf\n<!DOCTYPE html>', 'html'],
  [undefined, 'a', 'Just words', 'text'],
  [undefined, 'a', undefined, 'html'],
])('%s at /%s starting %j is %s', (type, path, start, format) => {
  expect(formatOf(type, `http://site.test/${path}`, start && Buffer.from(start, 'latin1'))).toBe(format);
});

test("only the path's own extension counts", () => {
  const urls = [
    'http://site.test/A.JPG?x=1',
    'http://site.zip/',
    'http://site.test/get?f=a.zip',
    'http://site.test/a.zip/',
  ];
  expect(urls.map(formatByExtension)).toEqual(['other', undefined, undefined, undefined]);
});
