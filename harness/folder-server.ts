import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, normalize } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';

export interface FolderServer extends Disposable {
  port: number;
  /** The paths asked for, in order. */
  requests: string[];
}

export interface FolderServerOptions {
  port?: number;
  /** Changes a page's markup, which is given as Latin-1 so that its bytes survive. */
  rewrite?(html: string, port: number): string;
}

/** No charset is named, so a page's own declaration decides. */
const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.htm': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.txt': 'text/plain',
  '.svg': 'image/svg+xml',
  '.xml': 'application/xml',
};

/** Serves static files on loopback, for the tour and the benchmarks. */
export async function serveFolder(
  root: string | ((request: IncomingMessage) => string),
  { port: wanted = 0, rewrite }: FolderServerOptions = {},
): Promise<FolderServer> {
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    // A request to a proxy names the site too.
    const [path = '/'] = (request.url ?? '/').replace(/^http:\/\/[^/]+/, '').split('?');
    requests.push(request.url ?? '/');
    const name = normalize(percentDecode(path.endsWith('/') ? `${path}index.html` : path));
    const body = await readFile(join(typeof root === 'string' ? root : root(request), name)).catch(
      () => undefined,
    );
    const type = body ? (MEDIA_TYPES[extname(name)] ?? 'application/octet-stream') : 'text/plain';
    response.statusCode = body ? 200 : 404;
    response.setHeader('content-type', type);
    if (body && rewrite && type === 'text/html')
      response.end(rewrite(body.toString('latin1'), port), 'latin1');
    else response.end(body ?? 'Not found');
  });
  await once(server.listen(wanted, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    requests,
    [Symbol.dispose]: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}
