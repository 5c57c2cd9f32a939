import { expect, test } from 'vitest';
import { GOODS } from './shops.ts';
import { learn, recordsOf } from './sites.ts';

const each = (items, write) => items.map(write).join('');
const others = ({ id }, count) => [3, 8, 14, 21].slice(0, count).map((step) => GOODS[(id + step) % 30]);
const titled = (write) => (good) => `<h1>${good.name}</h1>${write(good)}`;

/** The records of each of 24 products' pages. */
function productsOf(write) {
  const pages = GOODS.slice(0, 24).map((good) => ({
    url: `http://shop.test/${good.slug}`,
    html: `<title>${good.name}</title>${write(good)}`,
  }));
  return pages.map(learn(pages)).map(recordsOf);
}

function expectProducts(write, fieldsOf) {
  expect(productsOf(write)).toEqual(
    GOODS.slice(0, 24).map((good) => [{ table: 'product', title: good.name, ...fieldsOf(good) }]),
  );
}

function itemsOf(html, url = 'http://shop.test/all') {
  const page = { url, html };
  return recordsOf(learn([page])(page)).slice(1);
}

const prices = ({ price, was }) => ({ price: `$${price}`, old_price: was && `$${was}` });

test('special, regular and lowest prices in the same elements keep to their columns, as do those of other goods', () => {
  const amount = (kind, label, value) =>
    `<span class=${kind}><span class=price-container>${label && `<span class=price-label>${label}</span>`}<span class=price-wrapper><span class=price>$${value}</span></span></span></span>`;
  const box = ({ id, price, was }) =>
    `<div class=price-box>${was ? amount('special-price', 'Special Price', price) + amount('old-price', 'Regular Price', was) : amount('normal-price', id % 3 ? '' : 'As low as', price)}</div>`;
  const card = (good) => `<li><a href=/${good.slug}>${good.name}</a>${box(good)}`;
  expectProducts(
    titled((good) => `${box(good)}<ol class=upsell>${each(others(good, 1 + (good.id % 3)), card)}</ol>`),
    prices,
  );
});

test.each([
  ['<span>£</span><span>#</span><sup>99</sup>', '£#.99'],
  ['<sup>$</sup>1,2#<sup>05</sup>', '$1,2#.05'],
  ['1.2#<sup>50</sup> €', '1.2#,50 €'],
  ['#,<sup>50</sup> €', '#,50 €'],
  ['$#.50<sup>12</sup>', '$#.50¹²'],
])('raised cents are decimals, and a footnote is not: %s', (markup, written) => {
  const filled = (text, { id }) => text.replace('#', 10 + id);
  expectProducts(
    titled((good) => `<div class=price>${filled(markup, good)}</div>`),
    (good) => ({ price: filled(written, good) }),
  );
});

test('an old price that only a stylesheet strikes through is told by its amount', () => {
  expectProducts(
    titled(
      ({ price, was }) =>
        `<div>${was ? `<span class=regular-price>$${was}</span>` : ''}<span class=current-price>$${price}</span></div>`,
    ),
    prices,
  );
});

test('an old price that only repeats the price is left out', () => {
  expectProducts(
    titled(({ price, was }) => `<p class=price><span>$${price}</span> <s>$${was ?? price}</s></p>`),
    prices,
  );
});

test('a range of prices is one value, and so is a number with its noun', () => {
  const amount = (value) => `<span class=amount><span class=symbol>$</span>${value}</span>`;
  expectProducts(
    titled(
      ({ id, price }) => `<a href=#reviews>(<span class=count>${id + 2}</span> customer reviews)</a>
        <p class=price>${amount(price)}${id % 3 ? '' : ` – ${amount('200.00')}`}</p>`,
    ),
    ({ id, price }) => ({
      price: id % 3 ? `$${price}` : `$${price} – $200.00`,
      customer_reviews: `${id + 2} customer reviews`,
    }),
  );
});

test('the price stays beside a specification that repeats it, and a single viewed product lends it nothing', () => {
  const card = ({ id, slug, name, price }) =>
    `<li><a href=/${slug}><img src=/${id}.jpg></a><h3><a href=/${slug}>${name}</a></h3><p class=price_color>$${price}</p>`;
  expectProducts(
    titled(
      (
        good,
      ) => `<p class=price_color>$${good.price}</p><table><tr><th>UPC<td>${good.sku}<tr><th>Price (net)<td>$${good.price}</table>
        <h2>Products you recently viewed</h2><ul class=row>${each(others(good, good.id % 4), card)}</ul>`,
    ),
    ({ price, sku }) => ({ price: `$${price}`, UPC: sku, 'Price (net)': `$${price}` }),
  );
});

test.each([
  [
    'a menu',
    (sizes) =>
      `<label>Size:</label><select name=attribute_size><option value="">Choose an option${each(sizes, (size) => `<option>${size}`)}</select>`,
  ],
  [
    'radio buttons',
    (sizes) =>
      `<fieldset><legend class=form__label>Size</legend>${each(sizes, (size) => `<input type=radio><label>${size}</label>`)}</fieldset>`,
  ],
])('the sizes in %s are a list', (_, write) => {
  const sizesOf = ({ id }) => ['Small', 'Medium', 'Large', 'Huge'].slice(id % 2, 3 + (id % 3));
  expectProducts(
    titled((good) => `<p class=price>$${good.price}</p><form>${write(sizesOf(good))}</form>`),
    (good) => ({ price: `$${good.price}`, Size: sizesOf(good) }),
  );
});

test("a label for screen readers names its value, and an icon's name and the readers' reviews are no values", () => {
  const review = ({ id, story }) =>
    `<li><p><strong>${['Ann', 'Bo'][id % 2]}</strong> <time>May ${id + 1}, 2024</time><p>${story}`;
  expectProducts(
    titled(
      (
        good,
      ) => `<p class=price>$${good.price}</p><div><span class=visually-hidden>Vendor:</span><div>${good.brand}</div></div>
        <p class=stock><i class=material-icons>check</i> ${good.stock}</p><ol class=commentlist>${each(others(good, good.id % 3), review)}</ol>`,
    ),
    ({ price, brand, stock }) => ({ price: `$${price}`, Vendor: brand, availability: stock }),
  );
});

test('Japanese labels in brackets name their values, and a title keeps its own', () => {
  const [, [own]] = productsOf(
    ({ id, name, brand, weight, colour, sku }) => `<h1>【送料無料】${name}</h1><p>販売価格：${1000 + id}円</p>
      <div>【重さ】${weight}<br>${colour ? `【カラー】 ${colour}<br>` : ''}<b>【メーカー】</b>${brand}<br>■品番：${sku}</div>`,
  );
  expect(own).toEqual({
    table: 'product',
    title: `【送料無料】${GOODS[1].name}`,
    販売価格: '1001円',
    重さ: '2 kg',
    カラー: 'Green',
    メーカー: 'Kiso',
    品番: 'AB-1007',
  });
});

test('a heading that is partly a link is one title, and a byline in a heading gives its names', () => {
  const [, [own]] = productsOf(
    ({ id, name, brand }) =>
      `<h1><a href=/b>${brand}</a> ${name}</h1><h3 class=author>by <a href=/a${id}>Ann ${'I'.repeat(id + 1)}</a></h3>`,
  );
  expect(own).toEqual({ table: 'page', title: `Kiso ${GOODS[1].name}`, author: 'Ann II' });
});

test("a card's badge or control does not take its title, and its bare numbers are named", () => {
  const card = ({
    id,
    slug,
    name,
    price,
  }) => `<li class=card><label class=compare-label>Add to list</label><h3><a href=/${slug}>${name}</a></h3>
    <div><span class=stars>${3 + (id % 3)} out of 5</span><span>${101 + id}</span></div><div class=a>$${price}</div><div class=b>-${10 + id}%</div>`;
  expect(itemsOf(`<h1>All</h1><ul>${each(GOODS.slice(0, 8), card)}</ul>`)[0]).toEqual({
    table: 'items',
    title: 'Oak Lamp',
    rating: '3 out of 5',
    reviews: '101',
    price: '$12.99',
    discount: '-10%',
    url: 'http://shop.test/oak-lamp',
  });
});

test('a category gives its goods, though it states that it is a product and has a long text', () => {
  const stated = '<script type=application/ld+json>{"@type":"Product","name":"Lamps"}</script>';
  const cards = each(
    GOODS.slice(0, 10),
    ({ slug, name, price }) => `<li><a href=/${slug}>${name}</a> <b>$${price}</b>`,
  );
  const text = each(GOODS, ({ story }) => `<p>${story}</p>`);
  expect(itemsOf(`${stated}<h1>Lamps</h1><ul>${cards}</ul>${text}`)).toHaveLength(10);
});

test("a search result's title is not its address, and its snippet is whole", () => {
  const snippet = ({ id }, word) =>
    `...an ${word} shelf${' of some size'.repeat(1 + (id % 4) * 2)} no. ${id}...`;
  const result = (
    good,
  ) => `<tr><td><b><a href=/${good.slug}>${good.name}</a></b><br><small>${snippet(good, '<strong>oaken</strong>')}</small><br>
    <a href=/${good.slug}>/goods/of/the/shop/${good.slug}.html</a>`;
  expect(itemsOf(`<table>${each(GOODS.slice(0, 8), result)}</table>`, 'http://shop.test/?q=oak')).toEqual(
    GOODS.slice(0, 8).map((good) => ({
      table: 'items',
      title: good.name,
      summary: snippet(good, 'oaken'),
      url: `http://shop.test/${good.slug}`,
    })),
  );
});

test("the headings of a page's parts and a department's categories are no fields", () => {
  const menu = ({ id }) =>
    each(GOODS.slice(id % 2, 12), ({ slug }) => `<li><a href=/category/${slug}>${slug}</a>`);
  expectProducts(
    titled(
      (good) =>
        `<p class=price>$${good.price}</p><h2 class=section-title>All about no. ${good.id}</h2><p>${good.story}</p><ul>${menu(good)}</ul>`,
    ),
    ({ price }) => ({ price: `$${price}` }),
  );
});
