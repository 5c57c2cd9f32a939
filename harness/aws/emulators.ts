import { once } from 'node:events';
import type { Server } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { buildApp } from 'fauxqs';

export interface Emulators {
  endpoints: Record<'s3' | 'sqs' | 'dynamodb', string>;
  close(): Promise<void>;
}

/** fauxqs and dynalite on loopback, unless SITEFOLD_TEST_AWS_URL names one server that does it all. */
export async function startEmulators(): Promise<Emulators> {
  const given = process.env.SITEFOLD_TEST_AWS_URL;
  if (given) return { endpoints: { s3: given, sqs: given, dynamodb: given }, close: async () => {} };

  // `startFauxqs` would listen on every interface.
  const fauxqs = buildApp({ logger: false });
  const url = await fauxqs.listen({ host: '127.0.0.1', port: 0 });
  const dynalite: Server = createRequire(import.meta.url)('dynalite')({ createTableMs: 0 });
  await once(dynalite.listen(0, '127.0.0.1'), 'listening');
  return {
    endpoints: { s3: url, sqs: url, dynamodb: urlOf(dynalite) },
    close: async () => {
      for (const server of [fauxqs.server, dynalite]) server.closeAllConnections();
      await Promise.all([fauxqs.close(), new Promise((resolve) => dynalite.close(resolve))]);
    },
  };
}

export function urlOf(server: Server): string {
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
