import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { expect, test } from 'vitest';
import { decodePage } from '../../../shared/page/dom/decode.ts';

const JAPANESE = '今日は朝から雨が降っています。駅前の本屋で新しい地図を買って、喫茶店でゆっくり読みました。';
const encode = (text, charset) =>
  (/^(windows|koi)/i.test(charset) ? createSinglebyteEncoder : createMultibyteEncoder)(charset.toLowerCase())(
    text,
  );
const decode = (bytes, type = 'text/html', url = 'http://site.test/') => decodePage(bytes, type, url);

test('a page labelled gb2312 keeps a character that only GBK has', () => {
  const bytes = Buffer.from([0xd6, 0xec, 0xe9, 0x46]);
  expect(decode(bytes, 'text/html; charset=gb2312')).toEqual({ text: '朱镕', charset: 'GBK' });
});

test('Shift_JIS declared only in a meta tag is decoded with its Windows extensions', () => {
  const html = '<meta http-equiv="Content-Type" content="text/html; charset=x-sjis"><p>①髙橋表示';
  expect(decode(encode(html, 'Shift_JIS'))).toEqual({ text: html, charset: 'Shift_JIS' });
});

test('a byte order mark beats the header, which beats the meta tag', () => {
  expect(decode(Buffer.from('\ufeffé'), 'text/html; charset=euc-jp')).toEqual({
    text: 'é',
    charset: 'UTF-8',
  });
  expect(decode(Buffer.from('<meta charset=big5>'), 'text/html;CHARSET="EUC-JP"').charset).toBe('EUC-JP');
  expect(decode(Buffer.from('<meta charset=big5>'), 'text/html; charset=none').charset).toBe('Big5');
});

test('a declaration after the first kilobyte counts', () => {
  expect(decode(Buffer.from(`<!--${'x'.repeat(3000)}--><meta charset=koi8-r>`)).charset).toBe('KOI8-R');
});

test('plain text that quotes a meta tag declares nothing', () => {
  expect(decode(Buffer.from('Write <meta charset=big5>, café'), 'text/plain').charset).toBe('UTF-8');
});

test.each([
  ['Shift_JIS', JAPANESE],
  ['EUC-JP', JAPANESE],
  ['ISO-2022-JP', JAPANESE],
  ['gb18030', '今天早上开始下雨。我在车站前面的书店买了一张新地图，然后在咖啡馆里慢慢地看。'],
  ['Big5', '今天早上開始下雨。我在車站前面的書店買了一張新地圖，然後在咖啡館裡慢慢地看。'],
  ['EUC-KR', '오늘은 아침부터 비가 내립니다. 역 앞의 서점에서 새 지도를 사서 천천히 읽었습니다.'],
  ['windows-1251', 'Сегодня с утра идёт дождь. Я купил новую карту в книжном магазине у вокзала.'],
  ['windows-1252', 'Il pleut depuis ce matin. J’ai acheté une carte à la librairie près de la gare.'],
])('undeclared %s is detected under a mass of markup', (charset, text) => {
  const html = `${'<div class="menu"><a href="/">Home</a></div>'.repeat(500)}<p>${text}</p>`;
  expect(decode(encode(html, charset))).toEqual({ text: html, charset });
});

test.each(['Shift_JIS', 'EUC-JP', 'UTF-8'])(
  'a character cut in half does not hide undeclared %s',
  (charset) => {
    const bytesOf = (text) => (charset === 'UTF-8' ? Buffer.from(text) : encode(text, charset));
    const cut = bytesOf('<p>今日は朝').subarray(0, -1);
    expect(decode(Buffer.concat([cut, bytesOf(`<p>${JAPANESE}`.repeat(3)), cut])).charset).toBe(charset);
  },
);

test('the top-level domain decides for a word or two', () => {
  const bytes = encode('<p>東京', 'EUC-JP');
  expect(decode(bytes, 'text/html', 'http://site.jp/').text).toBe('<p>東京');
  expect(decode(bytes, 'text/html', 'http://site.cn/').charset).toBe('gb18030');
});

test('UTF-16 without a mark is detected', () => {
  expect(decode(Buffer.from('<html><p>é', 'utf16le')).text).toBe('<html><p>é');
});

const GERMAN = 'Die Fähre über den Fluss fährt täglich, und größere Boote müssen draußen warten.';
const RUSSIAN = 'Сегодня с утра идёт дождь. Я купил новую карту в книжном магазине у вокзала.';
const POLISH =
  'Od rana pada deszcz. Kupiłem nową mapę w księgarni, której właściciel śpiewał pieśń o źródłach.';

test.each([
  ['utf-8', 'iso-8859-1', 'windows-1252', GERMAN],
  ['utf-8', '', 'windows-1252', GERMAN],
  ['utf-8', 'utf-8', 'Shift_JIS', JAPANESE],
  ['iso-8859-1', '', 'UTF-8', GERMAN],
  ['', 'shift_jis', 'UTF-8', JAPANESE],
  ['', 'shift_jis', 'EUC-JP', JAPANESE],
  ['euc-jp', '', 'Shift_JIS', JAPANESE],
  ['shift_jis', '', 'ISO-2022-JP', JAPANESE],
  ['iso-8859-1', 'shift_jis', 'Shift_JIS', JAPANESE],
  ['iso-8859-1', '', 'Shift_JIS', JAPANESE],
  ['iso-8859-1', '', 'windows-1251', RUSSIAN],
  ['iso-8859-1', 'windows-1250', 'windows-1250', POLISH],
  ['utf-16', '', 'UTF-8', GERMAN],
  ['iso-8859-1', 'utf-8', 'windows-1252', GERMAN],
  ['iso-8859-1', 'windows-1251', 'windows-1252', GERMAN],
  ['windows-1251', 'iso-8859-1', 'windows-1251', RUSSIAN],
])(
  'with %j in the header and %j in a meta tag, bytes in %s are read as that',
  (header, meta, charset, text) => {
    const html = `<meta charset="${meta}"><p>${text}</p>`;
    const bytes = charset === 'UTF-8' ? Buffer.from(html) : encode(html, charset);
    expect(decode(bytes, `text/html; charset=${header}`)).toEqual({ text: html, charset });
  },
);

test('a stray byte does not disprove UTF-8', () => {
  const bytes = Buffer.concat([Buffer.from(GERMAN), Buffer.from([0xa9])]);
  expect(decode(bytes, 'text/html; charset=utf-8').text).toBe(`${GERMAN}\ufffd`);
});
