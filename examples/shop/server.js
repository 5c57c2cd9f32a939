// A furniture shop to turn into a table: node examples/shop/server.js
import { createServer } from 'node:http';

const KINDS = ['Stool', 'Table', 'Shelf', 'Bench', 'Desk', 'Chair'];
const WOODS = ['Oak', 'Pine', 'Walnut', 'Ash', 'Birch'];
const MAKERS = ['Nordholm', 'Fell & Dale', 'Kiso Works'];
const PER_PAGE = 12;

const products = WOODS.flatMap((wood) => KINDS.map((kind) => ({ wood, kind }))).map(({ wood, kind }, id) => ({
  id,
  wood,
  name: `${wood} ${kind.toLowerCase()}`,
  path: `/products/${wood}-${kind}`.toLowerCase(),
  price: 179 + ((id * 37) % 240),
  isOnSale: id % 4 === 1,
}));

const dollars = (amount) => `$${amount.toFixed(2)}`;

function page(title, main) {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title} | Grain</title>
    <style>body { font: 16px sans-serif; max-width: 50em; margin: auto } th { text-align: left }</style>
    <header><nav><a href="/">Grain</a> <a href="/?page=2">More furniture</a></nav></header>
    <main>${main}</main>
    <footer>Delivery: free over $200. Returns: within 30 days.</footer>`;
}

function card({ name, path, price }) {
  return `<li class="card"><h3><a href="${path}">${name}</a></h3><span class="price">${dollars(price)}</span></li>`;
}

function listing(number) {
  const cards = products.slice(PER_PAGE * (number - 1), PER_PAGE * number).map(card);
  const next =
    PER_PAGE * number < products.length ? `<a rel="next" href="/?page=${number + 1}">Next</a>` : '';
  return (
    cards.length > 0 &&
    page(`Furniture, page ${number}`, `<h1>Furniture</h1><ul>${cards.join('')}</ul>${next}`)
  );
}

// Not every product has every row, and some are on sale, as in a real shop.
function detail({ id, wood, name, price, isOnSale }) {
  const rows = [
    ['Maker', MAKERS[id % MAKERS.length].replace('&', '&amp;')],
    ['Wood', wood],
    id % 3 !== 2 && ['Finish', id % 2 ? 'Oiled' : 'Waxed'],
    ['Weight', `${4 + ((id * 7) % 19)} kg`],
  ].filter(Boolean);
  const others = [1, 7, 13].map((step) => card(products[(id + step) % products.length]));
  return page(
    name,
    `<h1>${name}</h1>
    <p class="price">${isOnSale ? `<del>${dollars(price + 40)}</del> ` : ''}<b>${dollars(price)}</b></p>
    <p>Item no.: GR-${1001 + id}</p>
    <p>${id % 7 === 3 ? 'Sold out' : 'In stock'}</p>
    <p>This ${name.toLowerCase()} is cut from solid boards and joined without screws, so that it can be taken apart, moved and mended for many years.</p>
    <table>${rows.map(([label, value]) => `<tr><th>${label}<td>${value}`).join('')}</table>
    <h2>You may also like</h2><ul>${others.join('')}</ul>`,
  );
}

export function furnitureShop(request, response) {
  const { pathname, searchParams } = new URL(request.url, 'http://shop');
  const product = products.find(({ path }) => path === pathname);
  const body = pathname === '/' ? listing(Number(searchParams.get('page') ?? 1)) : product && detail(product);
  response
    .writeHead(body ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' })
    .end(body || 'Not found');
}

if (import.meta.main) {
  const server = createServer(furnitureShop).listen(Number(process.argv[2] ?? 8081), '127.0.0.1', () =>
    console.log(`The shop is at http://127.0.0.1:${server.address().port}`),
  );
}
