import { describe, expect, test } from 'vitest';
import { GOODS, pagesOf, SHOPS } from './shops.ts';
import { learn, recordsOf } from './sites.ts';

const lowerCased = (record) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name.toLowerCase(), value]));

describe.each(Object.entries(SHOPS))('%s', (_, shop) => {
  const { details, listings } = pagesOf(shop);
  // The last products are outside the sample.
  const read = learn([...listings, ...details.slice(0, 22)]);

  test('gives each product one record, whatever rows it lacks, and nothing of the goods beside it', () => {
    for (const good of GOODS) {
      const [own, ...others] = recordsOf(read(details[good.id]));
      const { image, tag, was, old_price, ...rest } = lowerCased(own);
      expect({ ...rest, was: was ?? old_price }).toEqual({
        table: 'product',
        title: good.name,
        price: `$${good.price}`,
        was: good.was && `$${good.was}`,
        sku: good.sku,
        availability: good.stock,
        weight: good.weight,
        colour: good.colour,
        brand: good.brand,
      });
      expect(image).toMatch(new RegExp(`^http://shop.test/.*(${good.id}|${good.slug})`));
      if (tag) expect([tag].flat()).toEqual(good.tags);
      expect(others).toEqual([]);
    }
  });

  test("gives each of a listing's items a record, even the last page's only one", () => {
    const items = listings.flatMap((page) => recordsOf(read(page)).slice(1));
    expect(items).toMatchObject(
      GOODS.map((good) => ({
        table: 'items',
        title: good.name,
        price: `$${good.price}`,
        url: `http://shop.test${shop.path(good)}`,
      })),
    );
  });
});

const site = (write, count = 12) =>
  Array.from({ length: count }, (_, at) => ({
    url: `http://a.test/${at}`,
    html: `<title>${GOODS[at].name}</title><h1>${GOODS[at].name}</h1>${write(GOODS[at], at)}`,
  }));
const ownRecords = (pages) => pages.map(learn(pages)).map((rows) => recordsOf(rows)[0]);

test('a label is cut from its value, in one text node or several', () => {
  const [, own] = ownRecords(
    site(({ sku, brand, id }) =>
      `<ul><li><b>Publisher</b>: ${brand}<li>ISBN: ${sku}</ul><div class=a>Posted on May ${id + 1}, 2024</div><div class=b>by ${GOODS[id].name} Smith ${'I'.repeat(id)}</div>`.replace(
        GOODS[id].name,
        'Ann',
      ),
    ),
  );
  expect(own).toEqual({
    table: 'page',
    title: GOODS[1].name,
    Publisher: 'Kiso',
    ISBN: 'AB-1007',
    'Posted on': 'May 2, 2024',
    by: 'Ann Smith I',
  });
});

test("a blog's only author is a field, and the headings and the lists within its posts are not", () => {
  const pages = site(
    (
      { story, tags },
      at,
    ) => `<div class=entry-content><h2>Synopsis</h2><p>${story}</p><ul>${'<li>Default: on<li>Type: flag'.repeat(1 + (at % 3)).replaceAll('on', `v${at}`)}</ul><p>${story}</p></div>
      <div><span class=posted-on>Published <time>May ${at + 1}, 2024</time></span> <span class=byline>By <a rel=author href=/ann>Ann</a></span></div>
      <div>Filed under ${tags.map((tag) => `<a rel="category tag" href=/${tag}>${tag}</a>`).join(' and ')}</div>`,
  );
  expect(ownRecords(pages)[1]).toEqual({
    table: 'post',
    title: GOODS[1].name,
    date: 'May 2, 2024',
    author: 'Ann',
    categories: ['kitchen', 'outdoor'],
  });
});

test('the price to pay is one column, though on sale its label passes to the old price', () => {
  const row = (label, kind, amount) => `<tr><td>${label}:<td><span class=${kind}>$${amount}</span>`;
  const pages = site(
    ({ price, was }) =>
      `<table>${was ? row('Price', 'before', was) + row('Sale', 'large', price) : row('Price', 'large', price)}</table>`,
  );
  expect(ownRecords(pages).map(({ price }) => price)).toEqual(
    GOODS.slice(0, 12).map(({ price }) => `$${price}`),
  );
});

test('a row of a specification that the sample never had is a column too', () => {
  const pages = site(
    ({ weight, sku }, at) =>
      `<table><tr><td>Weight<td>${weight}${at === 11 ? '<tr><td>Voltage<td>230 V' : ''}<tr><td>Code<td>${sku}</table>`,
  );
  expect(recordsOf(learn(pages.slice(0, 10))(pages[11]))[0]).toMatchObject({
    Weight: '3 kg',
    Voltage: '230 V',
    Code: 'AB-1077',
  });
});

test('a specification too long for one record loses nothing, and its commonest rows stay in the first', () => {
  const rows = (at) =>
    Array.from({ length: 80 }, (_, row) =>
      row < 40 && at === 0 ? '' : `<dt>Measure ${row}<dd>${row + at} mm`,
    ).join('');
  const pages = site(({ price }, at) => `<dl>${rows(at)}</dl><p class=price>$${price}</p>`);
  const all = learn(pages)(pages[1]);
  const [own, more] = recordsOf(all);
  expect([all.filter(({ record }) => record === 0).length, all.length]).toEqual([60, 82]);
  expect([own.price, own['Measure 79'], more.table]).toEqual(['$49.50', '80 mm', 'product_more']);
});

test("a data table's rows are records under its headers, unless every page repeats the table", () => {
  const chart = '<table><tr><th>Size<th>Chest<th>Waist<tr><td>S<td>90<td>76</table>';
  const pages = site(
    (_, at) =>
      `${chart}<table><thead><tr><th>Port<th>High water<th>Height</thead><tr><td rowspan=2><a href=/p${at}>Dover</a><td>0${at}:10<td>6 m<tr><td>12:40<td></table>`,
  );
  const [own, ...rows] = recordsOf(learn(pages)(pages[3]));
  expect(Object.keys(own)).toEqual(['table', 'title']);
  expect(rows).toEqual([
    {
      table: 'port_high_water_height',
      Port: 'Dover',
      'High water': '03:10',
      Height: '6 m',
      url: 'http://a.test/p3',
    },
    { table: 'port_high_water_height', Port: 'Dover', 'High water': '12:40', url: 'http://a.test/p3' },
  ]);
});

test.each([
  [
    'terms and definitions',
    ({ name, slug, sku }) => `<dt><a href=/${slug}>${name}</a><dd>Shelf mark: ${sku}`,
    'dl',
  ],
  [
    'headings with what follows them',
    ({ name, slug, sku }) => `<h3><a href=/${slug}>${name}</a></h3><p>Shelf mark: ${sku}</p>`,
    'div',
  ],
  [
    'cards under an empty link',
    ({ name, slug, sku, price }) =>
      `<div class=tile><a class=cover href=/${slug}></a><div class=name>${name}</div><div>Shelf mark: ${sku}</div><b>$${price}</b></div>`,
    'div',
  ],
])('search results may be %s', (_, write, tag) => {
  const page = {
    url: 'http://a.test/find?q=oak',
    html: `<h1>Results</h1><${tag}>${GOODS.slice(0, 6).map(write).join('')}</${tag}>`,
  };
  expect(recordsOf(learn([page])(page)).slice(1)).toMatchObject(
    GOODS.slice(0, 6).map(({ name, slug, sku }) => ({
      title: name,
      'Shelf mark': sku,
      url: `http://a.test/${slug}`,
    })),
  );
});

test.each([6, 1])('%i bare links that answer a search are its items', (count) => {
  const goods = GOODS.slice(0, count);
  const links = goods.map(({ name, slug }) => `<li><a href=/${slug}>${name}</a>`).join('');
  const page = { url: 'http://a.test/find?q=oak', html: `<h1>Search</h1><ol class=results>${links}</ol>` };
  expect(recordsOf(learn([page])(page)).slice(1)).toEqual(
    goods.map(({ name, slug }) => ({ table: 'items', title: name, url: `http://a.test/${slug}` })),
  );
});

test('a wrapper that is named after its breadcrumbs still gives fields', () => {
  const pages = site(({ sku }) => `<p>Code: ${sku}`).map(({ url, html }) => ({
    url,
    html: html.replace('<h1>', '<div class=page-breadcrumbs><h1>'),
  }));
  expect(ownRecords(pages)[0]).toMatchObject({ title: 'Oak Lamp', Code: 'AB-1000' });
});

test('the sections of a manual are no items', () => {
  const pages = site((_, at) =>
    GOODS.slice(at, at + 4)
      .map(
        ({ name, story }) =>
          `<section><h2>${name}</h2><p>${story}</p><p>See <code>${name}</code> too.</p></section>`,
      )
      .join(''),
  );
  expect(pages.flatMap(learn(pages)).filter(({ name }) => name !== 'title')).toEqual([]);
});

test.each([
  ['deep nesting', `${'<div>a <b>b:</b>'.repeat(4000)}`],
  ['a line of many links', '<a class=x href=/a>b</a>, '.repeat(30_000)],
  [
    'many repeats',
    Array.from(
      { length: 4000 },
      (_, at) => `<li class=c><a href=/${at}>n${at}</a><i class=p>$${at}</i>`,
    ).join(''),
  ],
  ['many distinct labels', Array.from({ length: 8000 }, (_, at) => `<p>Label ${at}: ${at}`).join('')],
])('a page of %s takes little time', (_, html) => {
  const before = process.threadCpuUsage();
  const page = { url: 'http://a.test/', html };
  learn([page])(page);
  expect(process.threadCpuUsage(before).user).toBeLessThan(3e6);
});
