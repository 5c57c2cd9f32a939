import { expect, test } from 'vitest';
import { GOODS } from './shops.ts';
import { draftOf, learn, recordsOf } from './sites.ts';

const sections = (count) =>
  GOODS.slice(0, count)
    .map(({ id, story }) => `<section><h2>Part ${id}</h2><p>${story}</p><pre>code</pre></section>`)
    .join('');

test('a longer text, menu or index gives no longer a draft', () => {
  const links = (count, tag) => `<${tag}><a href=/a>An entry</a>`.repeat(count);
  const sizeOf = (count) => {
    const html = `<h1>Manual</h1>${sections(count)}<ul>${links(10 * count, 'li')}</ul><hr><p>Index<dl>${links(10 * count, 'dt')}<dd>End</dl>`;
    return draftOf({ url: 'http://a.test/', html }).pieces.length;
  };
  expect(sizeOf(30)).toBe(sizeOf(6));
});

test('values between two long texts are read', () => {
  const pages = GOODS.slice(0, 8).map(({ name, slug, sku, weight, price }) => ({
    url: `http://a.test/${slug}`,
    html: `<title>${name}</title><h1>${name}</h1>${sections(4)}<p>Code: ${sku}</p>${sections(4)}<dl><dt>Weight<dd>${weight}</dl>
      ${sections(4)}<p class=price>$${price}</p>${sections(4)}`,
  }));
  expect(recordsOf(learn(pages)(pages[1]))).toEqual([
    { table: 'product', title: GOODS[1].name, Code: 'AB-1007', Weight: '2 kg', price: '$49.50' },
  ]);
});

test('each post of a listing keeps its summary', () => {
  const posts = GOODS.slice(0, 8);
  const cards = posts.map(
    ({ name, slug, story }) => `<article><h2><a href=/${slug}>${name}</a></h2><p>${story}</p></article>`,
  );
  const page = { url: 'http://a.test/', html: `<h1>News</h1>${cards.join('')}` };
  expect(recordsOf(learn([page])(page)).slice(1)).toMatchObject(
    posts.map(({ name, story }) => ({ title: name, summary: story })),
  );
});

test('a page numbers its values in the order in which it gives them', () => {
  const page = {
    url: 'http://a.test/',
    html: '<title>Tides</title><h1>Tides</h1><table><tr><th>Port<th>Time<tr><td>Dover<td>6:10</table>',
  };
  expect(learn([page])(page).map(({ position, value }) => [position, value])).toEqual([
    [0, 'Tides'],
    [1, 'Dover'],
    [2, '6:10'],
  ]);
});
