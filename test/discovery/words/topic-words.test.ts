import { expect, test } from 'vitest';
import { TopicWords } from '../../../shared/discovery/words/topic-words.ts';

test.each([
  ['used cars', 'A CAR for sale', 1],
  ['art', 'start the cart', 0],
  ['café', 'Ｃａｆｅｓ', 1],
  ['中古車', '東京の中古車販売店', 1],
  ['中古車', '電車の時刻表', 0],
  ['search for books', 'Search this site', 0],
  ['Библиотека', 'наша библиотека', 1],
])('the topic "%s" has in "%s" %i of its words', (topic, text, count) => {
  expect(new TopicWords(topic).inText(text)).toBe(count);
});

test.each([
  ['rare books', 'http://rarebookshop.test/', 2],
  ['art', 'http://site.test/start', 0],
  ['古書', 'http://site.test/%E5%8F%A4%E6%9B%B8/', 1],
])('the topic "%s" has in %s %i of its words', (topic, url, count) => {
  expect(new TopicWords(topic).inUrl(url)).toBe(count);
});
