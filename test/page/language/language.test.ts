import { expect, test } from 'vitest';
import { detectLanguage } from '../../../shared/page/language/language.ts';

const CODE =
  'public static final int MAX_SIZE = 10;\nfor (int i = 0; i < list.size(); i++) { map.put(key, getValue(i)); }\n';
const GERMAN =
  'Seit heute Morgen regnet es. Ich habe am Bahnhof eine neue Karte gekauft und sie dann im Café gelesen.';

test.each([
  ['ja', 'こんにちは'],
  ['ja', '会社概要\n営業時間\nHome'],
  ['ja', 'ログイン'],
  ['zh', '关于我们'],
  ['zh', '歡迎光臨我們的網站'],
  ['zh', '这家叫做「すし」的餐厅在北京非常有名，每天都有很多人排队等候。'],
  ['ko', '회사 소개'],
  ['en', 'Hello world'],
  ['en', 'Contact us'],
  ['en', 'Page 12\nNext'],
  ['en', 'WELCOME TO OUR HOME PAGE'],
  ['fr', 'Bonjour tout le monde'],
  ['en', 'Home\nAbout\nContact us\n日本語\n中文'],
  ['en', 'The Japanese say ありがとう when they want to thank you for a gift.'],
  ['de', GERMAN],
  ['ru', 'Сегодня с утра идёт дождь, и мы остались дома.'],
  ['id', 'Sejak pagi hujan turun dengan deras, karena itu kami tidak bisa pergi ke pasar.'],
  ['ja', `この関数は表に値を入れます。\n${CODE.repeat(20)}`],
  ['en', `This function fills the table with values.\n${CODE.repeat(20)}`],
  ['de', `${GERMAN}\n${CODE.repeat(20)}`],
  ['und', '12345 !!!'],
  ['und', ''],
])('%s is found in %j', async (language, text) => {
  expect(await detectLanguage(text)).toBe(language);
});

test('the text overrules a wrong declaration', async () => {
  expect(await detectLanguage(GERMAN, 'en-US')).toBe('de');
  expect(await detectLanguage('今日は朝から雨が降っています。', 'en')).toBe('ja');
  expect(await detectLanguage('It has been raining since the morning, and we stayed at home.', 'ja')).toBe(
    'en',
  );
});

test('the declaration decides what the text leaves open', async () => {
  expect(await detectLanguage('大学', 'ja_JP')).toBe('ja');
  expect(await detectLanguage('大学', 'zh-Hans')).toBe('zh');
  expect(await detectLanguage('Mae hi wedi bod yn bwrw glaw ers y bore.', 'cy')).toBe('cy');
  expect(await detectLanguage('404', '{{lang}}')).toBe('und');
});
