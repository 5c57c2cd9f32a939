import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { breadthFirstOverHttp } from '../../harness/http-crawler.ts';
import { html } from '../discovery/webs.ts';

test("the benchmark's breadth-first crawler takes pages first in, first out, and each robots.txt once", async () => {
  const requests = [];
  await using server = createServer(({ headers, url }, response) => {
    requests.push(headers.host[0] + url);
    response.end(html('', url === '/' ? ['/1', `http://b.localhost:${port}/`, '/2'] : ['/', '/deep']));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await breadthFirstOverHttp([`http://a.localhost:${port}/`], 6);
  expect(requests).toEqual(['a/robots.txt', 'a/', 'a/1', 'b/robots.txt', 'b/', 'a/2', 'a/deep', 'b/1']);
});
