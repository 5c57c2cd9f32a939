/** Real CGI applications on loopback. */
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';

export const OMEGA = '/usr/lib/cgi-bin/omega/omega';
const run = promisify(execFile);

/** Indexes the pages as `/pages/…`, which is not served, and returns the environment that Omega needs. */
export function indexWithOmega(folder: string, pages: string): Record<string, string> {
  execFileSync('omindex', ['--db', join(folder, 'default'), '--url', '/pages/', pages], { stdio: 'ignore' });
  const environment = { OMEGA_CONFIG_FILE: join(folder, 'omega.conf') };
  writeFileSync(
    environment.OMEGA_CONFIG_FILE,
    `database_dir ${folder}\ntemplate_dir /usr/share/xapian-omega/templates\nlog_dir ${folder}\n`,
  );
  return environment;
}

export async function serveCgi(
  cgi: [program: string, ...args: string[]],
  environment: Record<string, string>,
): Promise<{ origin: string; requests: string[]; close(): void }> {
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const [path = '', query = ''] = (request.url ?? '').split('?');
    requests.push(`${request.method} ${request.url}`);
    if (path === '/robots.txt' || path.startsWith('/.well-known') || path.startsWith('/pages/'))
      return void response.writeHead(404).end();
    const env = {
      ...environment,
      PATH: process.env.PATH,
      GATEWAY_INTERFACE: 'CGI/1.1',
      REQUEST_METHOD: 'GET',
      REQUEST_URI: request.url,
      SCRIPT_NAME: '',
      PATH_INFO: path,
      QUERY_STRING: query,
      HTTP_HOST: request.headers.host,
      HTTP_USER_AGENT: request.headers['user-agent'],
      REMOTE_ADDR: '127.0.0.1',
    };
    const { stdout } = await run(cgi[0], cgi.slice(1), { env, encoding: 'latin1', maxBuffer: 1 << 26 });
    const [, head = '', body = ''] = /^(.*?)\r?\n\r?\n(.*)$/s.exec(stdout) ?? [];
    const { status = '200', ...headers } = Object.fromEntries(
      Array.from(head.matchAll(/^([\w-]+): *(.*)$/gm), ([, key = '', value]) => [key.toLowerCase(), value]),
    );
    response.writeHead(Number.parseInt(status, 10), headers).end(body, 'latin1');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { origin: `http://127.0.0.1:${port}`, requests, close: () => server.close() };
}
