import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { AddressGuard } from '../../../shared/web/http/address-guard.ts';
import { systemResolver } from '../../../shared/web/http/system-resolver.ts';

const [NO_ERROR, SERVER_FAILURE, NO_SUCH_DOMAIN] = [0, 2, 3];
/** For the name in the question: an A record that holds 192.0.2.7 for a minute. */
const RECORD = Buffer.from('c00c000100010000003c0004c0000207', 'hex');

/** A system whose `getaddrinfo` fails with the code, and whose DNS server gives every question the same answer. */
async function resolveWith(code, responseCode, records = []) {
  const server = createSocket('udp4').on('message', (query, { port, address }) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const head = Buffer.from([
      query[0],
      query[1],
      0x81,
      0x80 | responseCode,
      0,
      1,
      0,
      records.length,
      0,
      0,
      0,
      0,
    ]);
    server.send(Buffer.concat([head, question, ...records]), port, address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const names = new Resolver({ tries: 1 });
  names.setServers([`127.0.0.1:${server.address().port}`]);
  names.lookup = () => Promise.reject(Object.assign(new Error(`getaddrinfo ${code}`), { code }));
  const guard = new AddressGuard({ network: 'any', resolver: (host) => systemResolver(host, names) });
  return guard.resolve({ host: 'name.test', port: 80 }).catch(({ reason }) => reason);
}

test.each([
  ['ENOTFOUND', 'is not asked', SERVER_FAILURE, [], 'unknown_host'],
  ['EAI_AGAIN', 'is not asked', NO_SUCH_DOMAIN, [], 'network'],
  ['EBUSY', 'knows no such name', NO_SUCH_DOMAIN, [], 'unknown_host'],
  ['EBUSY', 'knows a name with no address', NO_ERROR, [], 'unknown_host'],
  ['EBUSY', 'fails too', SERVER_FAILURE, [], 'network'],
  ['EBUSY', 'has the address', NO_ERROR, [RECORD], ['192.0.2.7']],
])('a look-up fails with %s, and the DNS server %s', async (code, _server, responseCode, records, result) => {
  expect(await resolveWith(code, responseCode, records)).toEqual(result);
});
