import { expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { isoDate } from '../../../shared/page/metadata/dates.ts';
import { readMetadata } from '../../../shared/page/metadata/metadata.ts';

const read = (html) => readMetadata(parseHtml(html), 'http://site.test/2020/01/02/post');
const linked = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;

test('meta tags and links give the title, description, author, date, language and canonical URL', () => {
  expect(
    read(`<html lang=en-GB><title> A\n title </title><META NAME=Description content="About it"><meta name=author content="The Desk">
      <meta property=article:published_time content=2021-03-04T23:30:00-0500><link rel=canonical href=/post>`),
  ).toMatchObject({
    title: 'A title',
    description: 'About it',
    author: 'The Desk',
    publishedAt: '2021-03-04T23:30:00-05:00',
    declaredLanguage: 'en-GB',
    canonicalUrl: 'http://site.test/post',
    metas: [
      { name: 'description', content: 'About it' },
      { name: 'author', content: 'The Desk' },
    ],
  });
});

test('nothing is guessed from the URL, running text or a date of change', () => {
  const { publishedAt, author, description, canonicalUrl } = read(
    `<meta property=article:author content=https://site.test/desk><link rel=canonical href=javascript:f()>
     <article><p>By The Desk, 4 March 2021 <time class=updated datetime=2022-01-01></time></article>`,
  );
  expect([publishedAt, author, description, canonicalUrl]).toEqual([
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test("JSON-LD gives the article's own facts, with authors looked up by ID", () => {
  const graph = [
    { '@type': 'Comment', author: 'A reader', datePublished: '2024-01-01' },
    { '@type': ['NewsArticle'], author: [{ '@id': '#desk' }, 'Wire'], datePublished: '2021-03-04' },
    { '@type': 'Organization', '@id': '#desk', name: 'Desk &amp; Co' },
  ];
  const html = `<script type="application/ld+json">{broken</script>${linked({ '@graph': graph })}`;
  expect(read(html)).toMatchObject({ author: 'Desk & Co; Wire', publishedAt: '2021-03-04' });
});

test('JSON-LD of any shape is harmless', () => {
  const odd = [
    null,
    7,
    { '@type': { toString: 1 }, '@graph': 3 },
    { '@type': 'Article', author: [null, {}], datePublished: {} },
  ];
  expect(read(linked(odd))).toMatchObject({ author: undefined, publishedAt: undefined });
});

test('microdata counts, but not that of comments', () => {
  const facts = (name, day) =>
    `<p itemprop=author>by <b itemprop=name>${name}</b></p><time itemprop=datePublished datetime=${day}></time>`;
  const html = `${facts('The Desk', '2021-03-04')}<div id=comments>${facts('A reader', '2022-01-01')}</div>`;
  expect(read(html)).toMatchObject({ author: 'The Desk', publishedAt: '2021-03-04' });
});

test("an article's time is its date, and a list of articles has none", () => {
  const article = (day) => `<article><time datetime=${day}>then</time></article>`;
  expect(read(article('2021-03-04')).publishedAt).toBe('2021-03-04');
  expect(read(article('2021-03-04') + article('2021-03-05')).publishedAt).toBeUndefined();
});

test.each([
  ['<p>By The Desk | March 4, 2021</p>', 'en'],
  ['<span>By</span> <a href=/desk>The Desk</a> <span>04 Mar 2021</span>', 'en'],
  ['<p class=post-author>The Desk</p><p>Updated May 9, 2022</p><p>Published March 4, 2021</p>', 'en'],
  ['<p>Von The Desk, 4. März 2021</p>', 'de'],
  ['<a href=/auteur/desk>The Desk</a><p>Publié le 04/03/2021</p>', 'fr'],
  ['<p>Автор: The Desk</p><p>4 марта 2021</p>', 'ru'],
  ['<p>2021年3月4日</p><p>著者：The Desk</p>', 'ja'],
])('the byline %s gives the author and the date', (byline, language) => {
  expect(read(`<html lang=${language}><h1>Tides</h1>${byline}`)).toMatchObject({
    author: 'The Desk',
    publishedAt: '2021-03-04',
  });
});

test('the byline of a teaser or a comment is not that of the page', () => {
  const byline = '<p>By A Reader, 4 March 2021</p>';
  for (const html of [`<h2><a href=/a>A post</a></h2>${byline}`, `<div id=comments>${byline}</div>`]) {
    expect(read(`<h1>Tides</h1>${html}`)).toMatchObject({ author: undefined, publishedAt: undefined });
  }
});

const body = `<h1>Tides</h1><p>${'The sea rises and falls. '.repeat(50)}</p>`;

test("a post's marked date is read wherever it stands", () => {
  const html = `${body}<div class=wp-block-post-date><time datetime=2021-03-04>then</time></div>`;
  expect(read(html).publishedAt).toBe('2021-03-04');
});

test.each([
  linked({ '@type': 'Article', dateModified: '2022-05-09' }),
  '<meta property=article:modified_time content=2022-05-09>',
  '<h1>Tides</h1><b>Last updated:</b> May 9, 2022',
  `${body}<time class=updated datetime=2022-05-09></time>`,
  `${body}<footer>This page was last edited on 9 May 2022, at 10:00.</footer>`,
])('a date of change is read from case %#, and is no date of publication', (html) => {
  expect(read(html)).toMatchObject({ modifiedAt: '2022-05-09', publishedAt: undefined });
});

test('an author may be given as a given and a family name', () => {
  const author = { '@type': 'Person', givenName: 'Given', familyName: 'Family' };
  expect(read(linked({ '@type': 'Article', author })).author).toBe('Given Family');
});

test("a page without a title takes its heading, and never an icon's title", () => {
  expect(read('<svg><title>Icon</title></svg><h1>Heading</h1>').title).toBe('Heading');
});

test('images and embedded objects are counted, each object once', () => {
  const html = `<img alt=A><img alt=""><img><object><param name=movie value=a.swf><embed src=a.swf></object>
    <video><source type="video/webm; codecs=vp9"></video><applet code=A></applet>`;
  expect(read(html)).toMatchObject({
    images: 3,
    imagesWithAlt: 1,
    embeds: ['application/x-shockwave-flash', 'video/webm', 'application/x-java-applet'],
  });
});

test.each([
  ['2021/3/4 10:00', '2021-03-04'],
  ['２０２１年３月４日', '2021-03-04'],
  ['20210304', '2021-03-04'],
  ['March 4th, 2021', '2021-03-04'],
  ['4 March 2021', '2021-03-04'],
  ['Thu, 04 Mar 2021 10:00:00 GMT', '2021-03-04T10:00:00Z'],
  ['2021-03-04T10:00:00.123+09:00', '2021-03-04T10:00:00+09:00'],
  ['4 de marzo de 2021', '2021-03-04'],
  ['03/24/2021', '2021-03-24'],
  ['03/04/2021', undefined],
  ['2021-02-30', undefined],
  ['0001-01-01T00:00:00Z', undefined],
  ['yesterday', undefined],
])('the date %j is %j', (stated, iso) => {
  expect(isoDate(stated)).toBe(iso);
});
