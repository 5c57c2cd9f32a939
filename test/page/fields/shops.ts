/** Shops in the markup of several platforms and decades, all selling the same goods. */
const ADJECTIVES = ['Oak', 'Pine', 'Copper', 'Linen', 'Slate', 'Wicker'];
const NOUNS = ['Lamp', 'Stool: the classic', 'Kettle', 'Basket', 'Mirror'];
const BRANDS = ['Nordholm', 'Kiso', 'Fell and Dale', 'Nordholm'];
const TAGS = ['gift', 'kitchen', 'outdoor', 'handmade'];

export const GOODS = ADJECTIVES.flatMap((adjective) => NOUNS.map((noun) => `${adjective} ${noun}`)).map(
  (name, id) => ({
    id,
    name,
    slug: name.toLowerCase().replace(/\W+/g, '-'),
    price: `${12 + ((id * 37) % 140)}.${id % 2 ? '50' : '99'}`,
    was: id % 4 === 1 ? `${160 + id}.00` : undefined,
    sku: `AB-${1000 + id * 7}`,
    brand: BRANDS[id % 4],
    stock: id % 5 === 3 ? 'Out of stock' : 'In stock',
    tags: TAGS.slice(id % 3, (id % 3) + 1 + (id % 2)),
    weight: `${1 + (id % 9)} kg`,
    colour: id % 3 ? ['Red', 'Green', 'Natural', 'Black'][id % 4] : undefined,
    story: `The ${name} is made by hand in a small workshop, from materials that were chosen to last, and it comes with all that you need to use it on the first day.`,
  }),
);

const others = ({ id }) =>
  [3, 8, 14, 21].slice(0, 2 + (id % 3)).map((step) => GOODS[(id + step) % GOODS.length]);
const each = (items, write, joint = '') => items.map(write).join(joint);
const when = (value, write) => (value ? write(value) : '');
const specs = (good) =>
  [
    ['Colour', good.colour],
    ['Weight', good.weight],
    ['Brand', good.brand],
  ].filter(([, value]) => value);

const amount = (value) =>
  `<span class="woocommerce-Price-amount amount"><bdi><span class="woocommerce-Price-currencySymbol">$</span>${value}</bdi></span>`;
const wooPrice = ({ price, was }) =>
  was
    ? `<del aria-hidden="true">${amount(was)}</del> <span class="screen-reader-text">Original price was: $${was}.</span><ins>${amount(price)}</ins>`
    : amount(price);
const wooCard = (
  good,
) => `<li class="product type-product post-${good.id} ${good.was ? 'sale' : ''}"><a href="/product/${good.slug}/" class="woocommerce-LoopProduct-link">
  ${when(good.was, () => '<span class="onsale">Sale!</span>')}<img src="/up/${good.id}-300.jpg"><h2 class="woocommerce-loop-product__title">${good.name}</h2>
  <span class="price">${wooPrice(good)}</span></a><a href="?add-to-cart=${good.id}" class="button add_to_cart_button">${good.stock === 'In stock' ? 'Add to cart' : 'Read more'}</a></li>`;

const utilityCard = (
  good,
) => `<div class="group relative"><div class="aspect-square bg-gray-200"><img src="/i/${good.slug}.webp" class="h-full w-full"></div>
  <div class="mt-4 flex justify-between"><div><h3 class="text-sm text-gray-700"><a href="/p/${good.slug}">${good.name}</a></h3><p class="mt-1 text-sm text-gray-500">${good.brand}</p></div>
  <p class="text-sm font-medium ${good.was ? 'text-red-600' : 'text-gray-900'}">$<!-- -->${good.price}</p></div></div>`;

const bootstrapCard = (
  good,
) => `<div class="col-md-4"><div class="card"><img class="card-img-top" src="/img/${good.id}.png"><div class="card-body">
  <p class="star-rating ${['One', 'Three', 'Five'][good.id % 3]}"><i class="icon-star"></i></p>
  <h5 class="card-title"><a href="/${good.slug}.html" title="${good.name}">${good.name.length > 14 ? `${good.name.slice(0, 11)}...` : good.name}</a></h5>
  <p class="card-text">${when(good.was, (was) => `<s class="text-muted">$${was}</s> `)}<strong>$${good.price}</strong></p></div></div></div>`;
const inRows = (goods, size, write) =>
  each(
    Array.from({ length: Math.ceil(goods.length / size) }, (_, row) =>
      goods.slice(size * row, size * row + size),
    ),
    write,
  );

const oldCell = (good) =>
  `<td align=center><a href="item.asp?id=${good.id}"><img src="t${good.id}.gif"></a><br><a href="item.asp?id=${good.id}">${good.name}</a><br><font color=red>$${good.price}</font></td>`;

/** Each has a frame around its pages, a product's page and address, and a page of a listing. */
export const SHOPS = {
  'a WordPress shop': {
    frame: (
      main,
    ) => `<header class="site-header"><a href="/">Hearth</a><nav><ul class="menu"><li><a href="/shop/">Shop</a><li><a href="/cart/">Cart</a></ul></nav></header>
      <main id="main" class="site-main">${main}</main><footer class="site-footer">Phone: 555 0100</footer>`,
    path: ({ slug }) => `/product/${slug}/`,
    detail: (good) => `<nav class="woocommerce-breadcrumb"><a href="/">Home</a> / ${good.name}</nav>
      <div id="product-${good.id}" class="product type-product post-${good.id} product_tag-${good.tags[0]} ${good.stock === 'In stock' ? 'instock' : 'outofstock'}">
      ${when(good.was, () => '<span class="onsale">Sale!</span>')}<div class="woocommerce-product-gallery"><img src="/up/${good.id}.jpg"></div>
      <div class="summary entry-summary"><h1 class="product_title entry-title">${good.name}</h1><p class="price">${wooPrice(good)}</p>
      <div class="woocommerce-product-details__short-description"><p>${good.story}</p></div>
      <p class="stock ${good.stock.toLowerCase().replaceAll(' ', '-')}">${good.stock}</p><form class="cart"><button>Add to cart</button></form>
      <div class="product_meta"><span class="sku_wrapper">SKU: <span class="sku">${good.sku}</span></span>
      <span class="tagged_as">Tag${good.tags.length > 1 ? 's' : ''}: ${each(good.tags, (tag) => `<a href="/product-tag/${tag}/" rel="tag">${tag}</a>`, ', ')}</span></div></div>
      <div class="woocommerce-tabs"><div class="woocommerce-Tabs-panel panel"><h2>Additional information</h2><table class="woocommerce-product-attributes">
      ${each(specs(good), ([name, value]) => `<tr class="woocommerce-product-attributes-item"><th class="woocommerce-product-attributes-item__label">${name}</th><td class="woocommerce-product-attributes-item__value">${name === 'Weight' ? value : `<p>${value}</p>`}</td></tr>`)}</table></div>
      <div class="woocommerce-Tabs-panel panel"><h2>Reviews</h2><p>There are no reviews yet.</p><span class="comment-reply-title">Be the first to review “${good.name}”</span></div></div>
      <section class="related products"><h2>Related products</h2><ul class="products columns-4">${each(others(good), wooCard)}</ul></section></div>`,
    listing: (goods, number) =>
      `<h1 class="page-title">Shop</h1><p class="woocommerce-result-count">Showing ${number}–${number + 7} of 30 results</p><ul class="products columns-4">${each(goods, wooCard)}</ul>`,
  },
  'a shop with utility classes alone': {
    frame: (
      main,
    ) => `<div id="__next"><div class="flex justify-between p-4"><a href="/" class="font-bold">Hearth</a><div class="flex gap-4"><a href="/all">All</a><a href="/about">About</a></div></div>
      <div class="mx-auto max-w-7xl">${main}</div><div class="p-8 text-sm">© Hearth</div></div>`,
    path: ({ slug }) => `/p/${slug}`,
    detail: (
      good,
    ) => `<div class="grid grid-cols-2 gap-8"><div><img src="/i/${good.slug}.webp" class="rounded-lg"></div><div>
      <h1 class="text-3xl font-bold">${good.name}</h1><div class="mt-2 flex gap-2">
      <span class="text-2xl ${good.was ? 'text-red-600' : 'text-gray-900'}"><span class="text-sm">$</span><span>${good.price.split('.')[0]}</span><span class="text-sm">${good.price.split('.')[1]}</span></span>
      ${when(good.was, (was) => `<span class="text-lg line-through">$${was}</span>`)}</div>
      <p class="mt-2 text-sm ${good.stock === 'In stock' ? 'text-green-600' : 'text-red-600'}">${good.stock}</p><p class="mt-4 text-base">${good.story}</p>
      <div class="mt-6 divide-y">${each([['SKU', good.sku], ...specs(good)], ([name, value]) => `<div class="flex py-2"><div class="w-32 text-gray-500">${name}</div><div>${value}</div></div>`)}</div></div></div>
      <h2 class="mt-8 text-xl">Pairs well with</h2><div class="mt-6 grid grid-cols-4">${each(others(good), utilityCard)}</div>`,
    listing: (goods) =>
      `<h1 class="text-3xl font-bold">All goods</h1><div class="mt-6 grid grid-cols-4">${each(goods, utilityCard)}</div>`,
  },
  'a Bootstrap shop with flat addresses': {
    frame: (
      main,
    ) => `<nav class="navbar"><a href="/">Hearth</a></nav><div class="container"><div class="row"><div class="col-3"><div class="list-group">
      ${each(TAGS, (tag, at) => `<a class="list-group-item" href="/${tag}.html">${tag} <span class="badge">${at + 4}</span></a>`)}</div></div><div class="col-9">${main}</div></div></div>`,
    path: ({ slug }) => `/${slug}.html`,
    detail: (
      good,
    ) => `<div class="row"><div class="col-6"><img src="/img/${good.id}-big.png"></div><div class="col-6"><h1>${good.name}</h1>
      <ul class="list-unstyled"><li>SKU: ${good.sku}</li><li>Availability: ${good.stock}</li></ul>
      ${good.was ? `<p><span class="price-old">$${good.was}</span> <span class="price-new">$${good.price}</span></p>` : `<h2>$${good.price}</h2>`}</div></div>
      <p>${good.story}</p><p>${good.story}</p><dl class="row">${each(specs(good), ([name, value]) => `<dt class="col-sm-3">${name}</dt><dd class="col-sm-9">${value}</dd>`)}</dl>
      <h3>Others chose</h3>${inRows(others(good), 3, (row) => `<div class="row">${each(row, bootstrapCard)}</div>`)}`,
    listing: (goods) =>
      `<h1>Catalogue</h1>${inRows(goods, 3, (row) => `<div class="row">${each(row, bootstrapCard)}</div>`)}`,
  },
  'a shop of nested tables with no classes': {
    frame: (
      main,
    ) => `<table width=760><tr><td colspan=2><font size=5><b>Hearth</b></font></td></tr><tr><td valign=top><table>
      ${each(TAGS, (tag) => `<tr><td><font size=2><a href="list.asp?c=${tag}">${tag}</a></font></td></tr>`)}<tr><td><font size=2>Call us: 555 0100</font></td></tr></table></td><td>${main}</td></tr></table>`,
    path: ({ id }) => `/item.asp?id=${id}`,
    detail: (
      good,
    ) => `<table><tr><td><img src="p${good.id}.jpg"></td><td><font size=4><b>${good.name}</b></font><br>
      <font size=2><b>SKU:</b> ${good.sku}<br>${good.was ? `<b>Was:</b> <strike>$${good.was}</strike><br><b>Now:</b>` : '<b>Price:</b>'} <font color=red>$${good.price}</font><br>${good.stock}</font></td></tr></table>
      <table><tr><td colspan=2><font size=2>${good.story}</font></td></tr>${each(specs(good), ([name, value]) => `<tr><td><font size=2>${name}</font></td><td><font size=2>${value}</font></td></tr>`)}</table>
      <table><tr>${each(others(good), oldCell)}</tr></table>`,
    listing: (goods) =>
      `<font size=4><b>Our goods</b></font><table>${inRows(goods, 3, (row) => `<tr>${each(row, oldCell)}</tr>`)}</table>`,
  },
};

/** The last page of the listing holds one product. */
export function pagesOf(shop) {
  const page = (path, title, main) => ({
    url: `http://shop.test${path}`,
    html: `<!doctype html><title>${title} - Hearth</title>${shop.frame(main)}`,
  });
  const parts = [
    [0, 8],
    [8, 16],
    [16, 24],
    [24, 29],
    [29, 30],
  ];
  return {
    details: GOODS.map((good) => page(shop.path(good), good.name, shop.detail(good))),
    listings: parts.map(([from, to], at) =>
      page(`/all?page=${at + 1}`, 'Shop', shop.listing(GOODS.slice(from, to), from + 1)),
    ),
  };
}
