import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { runQuery } from '../../query.ts';
import { extensionsOf } from '../../shared/query/plan/extensions.ts';
import { networkSettings } from '../../shared/schema/settings.ts';
import { systemClock } from '../../shared/storage/clock.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/servers.ts';

/** Runs a query on loopback with no pacing. Gives the rows, the metrics, the warnings and any error. */
export async function attempt(query, options = {}) {
  const folder = options.cacheDir ?? tempFolder();
  const notices = [];
  const run = runQuery(query, {
    network: 'loopback',
    delay: 0,
    cacheDir: folder,
    pagesDir: join(folder, 'pages'),
    onNotice: (message) => notices.push(message),
    ...options,
  });
  const result = { rows: [], metrics: run.metrics, notices, folder, error: undefined };
  try {
    for await (const row of run) result.rows.push(row);
  } catch (error) {
    result.error = error;
  }
  return { ...result, report: run.report };
}

export async function rowsOf(query, options) {
  const { rows, error } = await attempt(query, options);
  if (error) throw error;
  return rows;
}

/**
 * A site whose pages a function gives: HTML, or `{ status, type, headers, body }`, or nothing for a 404.
 * `asked` lists the requests other than for robots.txt.
 */
export async function site(pageAt) {
  const asked = [];
  const server = await serve(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    if (url.pathname !== '/robots.txt') asked.push(request.url);
    const seen = {
      url,
      path: url.pathname,
      method: request.method,
      headers: request.headers,
      body: await text(request),
    };
    const found = typeof pageAt === 'function' ? pageAt : (pageAt[request.url] ?? pageAt[url.pathname]);
    const page = (typeof found === 'function' ? await found(seen) : found) ?? { status: 404 };
    const {
      status = 200,
      type = 'text/html; charset=utf-8',
      headers,
      body,
    } = typeof page === 'string' ? { body: page } : page;
    response.writeHead(status, { ...(type && { 'content-type': type }), ...headers }).end(body);
  });
  return { ...server, asked };
}

/** Pages of a list, each with links to its items. */
export function shopPages({ pages = 3, items = 2, before = () => {} } = {}) {
  return async ({ url, path }) => {
    await before(path);
    if (path.startsWith('/item/'))
      return `<h1>Item ${path.slice(6)}</h1><p class="price">$${path.slice(6)}.50</p>`;
    if (path !== '/list') return undefined;
    const page = Number(url.searchParams.get('page') ?? 0);
    const links = Array.from({ length: items }, (_, rank) => page * items + rank).map(
      (id) => `<a class="item" href="item/${id}">${id}</a>`,
    );
    return `<p>Page ${page}</p>${links.join(' ')} ${page + 1 < pages ? `<a class="next" href="?page=${page + 1}">Next</a>` : ''}`;
  };
}

/** A host for calling the runner itself, as a Lambda function does. */
export function hostIn(folder) {
  const [work, cache, output] = ['work', 'cache', 'output'].map(
    (name) => new FileObjects(join(folder, name)),
  );
  const network = networkSettings.parse({ network: 'loopback', delay: 0 });
  return {
    clock: systemClock,
    work,
    cache,
    output,
    network,
    extensions: extensionsOf(),
    save: async (key) => key,
    secret: () => undefined,
  };
}
