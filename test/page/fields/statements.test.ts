import { expect, test } from 'vitest';
import { learn, recordsOf } from './sites.ts';

const linked = (value) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
const product = (name, more) => ({
  '@type': 'Product',
  name,
  offers: { '@type': 'Offer', price: name.length },
  ...more,
});
const CRUMBS = {
  '@type': 'BreadcrumbList',
  itemListElement: [{ '@type': 'ListItem', name: 'Home', position: 1 }],
};

function statedOn(html) {
  const page = {
    url: 'https://shop.test/stool',
    html: `<title>Oak stool | Grain</title><h1>Oak stool</h1>${html}`,
  };
  return recordsOf(learn([page])(page).filter(({ source }) => source !== 'template'));
}

test("the page's own product is record 0, and not the trail, the site or the products beside it", () => {
  const graph = [
    CRUMBS,
    { '@type': 'Organization', '@id': '#org', name: 'Grain', url: 'https://shop.test/' },
    { '@type': 'WebPage', name: 'Oak stool | Grain' },
    product('Pine shelf', { url: '/shelf' }),
    product('Oak stool', {
      brand: { '@id': '#org' },
      description: '<p>Three legs &amp; a seat</p>',
      image: [{ '@type': 'ImageObject', url: 'a.jpg', width: 9 }, 'b.jpg'],
      additionalProperty: [{ '@type': 'PropertyValue', name: 'Height', value: 45, unitText: 'cm' }],
      isRelatedTo: product('Oak bench'),
    }),
  ];
  expect(
    statedOn(
      `${linked({ '@graph': graph })}<meta property=og:site_name content=Grain><meta property=product:price:amount content=9>`,
    ),
  ).toEqual([
    {
      table: 'product',
      'Product.name': 'Oak stool',
      'Product.offers.price': '9',
      'Product.brand.name': 'Grain',
      'Product.description': 'Three legs & a seat',
      'Product.image': ['a.jpg', 'b.jpg'],
      'Product.additionalProperty.Height': '45 cm',
      'product:price:amount': '9',
    },
  ]);
});

test('microdata gives the same names, and an item inside the product that is no property stays out', () => {
  const scope = (type) => `itemscope itemtype="https://schema.org/${type}"`;
  const [own] =
    statedOn(`<div ${scope('Product')}><span itemprop=name>Oak stool</span><img itemprop=image src=a.jpg>
    <p itemprop=offers ${scope('Offer')}><span itemprop=price content=40.00>$40</span><link itemprop=availability href="https://schema.org/InStock"></p>
    <div ${scope('Product')}><a itemprop=url href=/bench><span itemprop=name>Oak bench</span></a></div></div>`);
  expect(own).toEqual({
    table: 'product',
    'Product.name': 'Oak stool',
    'Product.image': 'https://shop.test/a.jpg',
    'Product.offers.price': '40.00',
    'Product.offers.availability': 'https://schema.org/InStock',
  });
});

test('several offers are records of their own, so that no price is paired with the wrong size', () => {
  const offers = [
    { sku: 'S', price: 5 },
    { sku: 'L', price: 7 },
  ];
  expect(statedOn(linked(product('Oak stool', { offers })))).toMatchObject([
    { 'Product.offers.sku': 'S', 'Product.offers.price': '5' },
    { table: 'stated_offer', 'Offer.sku': 'S', 'Offer.price': '5' },
    { table: 'stated_offer', 'Offer.sku': 'L', 'Offer.price': '7' },
  ]);
});

test.each([
  [
    'in a list',
    { '@type': 'ItemList', itemListElement: [{ item: product('Desk') }, { item: product('Shelf') }] },
  ],
  ['one by one', [CRUMBS, product('Desk'), product('Shelf')]],
])("products that are stated %s, and that the page does not name, are a listing's", (_, value) => {
  expect(statedOn(linked(value))).toMatchObject([
    {},
    { 'Product.name': 'Desk' },
    { 'Product.name': 'Shelf' },
  ]);
  expect(statedOn(linked(value))[0]).toEqual({});
});

test('broken, circular and hostile statements give what they can', () => {
  const loop = [
    { '@id': 'a', '@type': 'Product', name: 'Oak stool', model: { '@id': 'a' }, constructor: null },
  ];
  const [own] = statedOn(
    `<script type="application/ld+json">{"name": </script>${linked(loop)}<p itemscope><i itemprop=__proto__>x</i>`,
  );
  expect(own).toMatchObject({ 'Product.name': 'Oak stool', 'Product.model.name': 'Oak stool' });
});

test('white space in the name of a statement is folded, as in its value', () => {
  const html = `${linked(product('Oak stool', { 'sku\t': '123' }))}<meta property="og:title&#9;" content="Stool">`;

  expect(statedOn(html)[0]).toMatchObject({ 'Product.sku': '123', 'og:title': 'Stool' });
});
