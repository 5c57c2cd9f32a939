import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { type Call, type Reply, readCall } from './calls.ts';

/** Answers a call, or passes it on to an emulator with `forward`. Without a reply the connection is cut. */
export type Route = (call: Call, forward: (endpoint: string) => Promise<Reply>) => Promise<Reply | undefined>;

/** The one endpoint that every client is given. */
export async function startGateway(route: Route, onError: (error: unknown) => void): Promise<Server> {
  const server = createServer({ keepAliveTimeout: 600_000 }, async (incoming, response) => {
    // The functions' clocks are put forward. Told the real time, the SDK would blame each error on that, and retry it.
    response.sendDate = false;
    // A killed worker leaves its requests unfinished.
    const body = await buffer(incoming).catch(() => undefined);
    try {
      const reply =
        body && (await route(readCall(incoming, body), (endpoint) => forward(incoming, body, endpoint)));
      if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
      else response.destroy();
    } catch (error) {
      onError(error);
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

async function forward(incoming: IncomingMessage, body: Buffer, endpoint: string): Promise<Reply> {
  const { host: _host, expect: _expect, 'transfer-encoding': _framing, ...headers } = incoming.headers;
  const outgoing = request(endpoint, { method: incoming.method, path: incoming.url, headers }).end(body);
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
  const {
    connection: _connection,
    date: _date,
    'keep-alive': _keepAlive,
    ...replyHeaders
  } = response.headers;
  return { status: response.statusCode ?? 500, headers: replyHeaders, body: await buffer(response) };
}
