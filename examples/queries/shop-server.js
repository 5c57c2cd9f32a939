// A small shop for the example queries: node examples/queries/shop-server.js [PORT]
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const products = ['Oak stool', 'Oak table', 'Pine shelf', 'Oak bench', 'Wool rug'].map((name, id) => ({
  id,
  name,
  price: 40 + 25 * id,
}));

function list(items, page, next) {
  const links = items
    .slice(2 * page, 2 * page + 2)
    .map(({ id, name }) => `<li><a class="item" href="/item?id=${id}">${name}</a>`);
  return `<p id="count">${items.length} products</p><ul>${links.join('')}</ul>${items.length > 2 * page + 2 ? next : ''}`;
}

const pages = {
  '/': () => '<form method="post" action="/search"><input name="q"><button>Search</button></form>',
  '/list': ({ page }) => list(products, page, `<a class="next" href="/list?page=${page + 1}">Next</a>`),
  '/item': ({ id }) =>
    products[id] && `<h1>${products[id].name}</h1><p class="price">$${products[id].price}.00</p>`,
  '/search': ({ term, page }) =>
    list(
      products.filter(({ name }) => name.toLowerCase().includes(term)),
      page,
      `<form method="post"><button name="page" value="${page + 1}">Next</button></form>`,
    ),
  '/api': ({ page }) => ({
    products: products.slice(2 * page, 2 * page + 2),
    next: page < 2 ? `/api?page=${page + 1}` : null,
  }),
  '/app': () => `<ul></ul><button>More</button><script>
    let url = '/api';
    const button = document.querySelector('button');
    (button.onclick = async () => {
      const { products, next } = await (await fetch(url)).json();
      for (const { name } of products) document.querySelector('ul').appendChild(document.createElement('li')).append(name);
      url = next;
      button.hidden = !next;
    })();
  </script>`,
};

export async function shop(request, response) {
  const { pathname, search } = new URL(request.url, 'http://shop');
  const fields = new URLSearchParams(`${search}&${await text(request)}`);
  // The search term lives in a cookie, as it does in many a real shop's session.
  const term = fields.get('q') ?? new URLSearchParams(request.headers.cookie).get('q') ?? '';
  const body = pages[pathname]?.({
    term: term.toLowerCase(),
    page: Number(fields.get('page')),
    id: Number(fields.get('id')),
  });
  const isJson = typeof body === 'object';
  response.writeHead(body ? 200 : 404, {
    'content-type': isJson ? 'application/json' : 'text/html',
    'set-cookie': `q=${encodeURIComponent(term)}`,
  });
  response.end(isJson ? JSON.stringify(body) : body);
}

if (import.meta.main) {
  const server = createServer(shop).listen(Number(process.argv[2] ?? 8080), '127.0.0.1', () =>
    console.log(`The shop is at http://127.0.0.1:${server.address().port}`),
  );
}
