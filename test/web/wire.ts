import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import * as fc from 'fast-check';
import { onTestFinished } from 'vitest';
import { createFetcher } from '../../shared/web/http/fetcher.ts';

export const bytesOf = (text) => Buffer.from(text, 'latin1');
export const textOf = (bytes) => Buffer.from(bytes).toString('latin1');

/** FUZZ_SEED and FUZZ_RUNS give a longer run, on other inputs. */
export const fuzzing = {
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 200),
};

/** Text made of a format's own tokens and stray bytes, which reaches further into a parser than noise does. */
export function soup(tokens) {
  const stray = fc.uint8Array({ maxLength: 3 }).map(textOf);
  const token = fc.oneof({ arbitrary: fc.constantFrom(...tokens), weight: 8 }, stray);
  return fc.array(token, { maxLength: 40, size: 'max' }).map((parts) => parts.join(''));
}

export function inPieces(bytes, size) {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
}

export function testFetcher(options = {}) {
  const fetcher = createFetcher({
    network: 'loopback',
    fetchTimeout: 30_000,
    maxBodyBytes: 1 << 20,
    ...options,
  });
  onTestFinished(() => fetcher.close());
  return fetcher;
}

/** Starts any TCP server on loopback for the running test, and keeps its connections. */
export async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return { origin: `http://127.0.0.1:${port}`, port, sockets };
}

export function serveRaw(onRequest) {
  return listen(createServer((socket) => socket.on('data', (request) => onRequest(socket, textOf(request)))));
}

/** Fetches from a server that sends these bytes and closes. */
export async function fetchRaw(answer, request = {}) {
  const { origin } = await serveRaw((socket) => socket.end(answer, 'latin1'));
  return testFetcher().fetch({ url: `${origin}/`, ...request });
}

/** A made-up network. Whatever address is dialled, the connection goes to `port` on loopback. */
export function fakeNetwork(port, names = {}) {
  const [lookups, dialled] = [[], []];
  return {
    lookups,
    dialled,
    async resolver(name) {
      lookups.push(name);
      return names[name] ?? [];
    },
    async connector(address) {
      dialled.push(address);
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect');
      return socket;
    },
  };
}
