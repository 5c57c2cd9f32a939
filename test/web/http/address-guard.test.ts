import { expect, test } from 'vitest';
import { serve } from '../../support/servers.ts';
import { fakeNetwork, testFetcher } from '../wire.ts';

/** Every address here is made up: the fake network dials only the test's own server. */
async function guarded(options, names) {
  const network = fakeNetwork((await serve((_, response) => response.end('ok'))).port, names);
  const fetcher = testFetcher({ ...network, ...options });
  const outcome = async (host) => {
    const result = await fetcher.fetch({ url: `http://${host}/` });
    return result.reason ?? 'fetched';
  };
  return { ...network, outcome };
}

const PUBLIC = '93.184.216.34';

test.each([
  ...['127.0.0.1', '2130706433', '0x7f.1', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.0.1', '100.64.0.1'],
  ...['169.254.1.1', '198.18.0.1', '192.0.0.8', '224.0.0.1', '240.0.0.1', '255.255.255.255'],
  ...['[::1]', '[::]', '[fd00::1]', '[fe80::1]', '[fec0::1]', '[ff02::1]', 'localhost', 'a.localhost.'],
  ...['[::ffff:10.0.0.1]', '[::10.0.0.1]', '[::ffff:0:10.0.0.1]', '[64:ff9b::10.0.0.1]', '[64:ff9b:1::1]'],
  ...['[2002:a00:1::]', '[2001:0:a00:1::]'],
])('the public network refuses %s without dialling', async (host) => {
  const { outcome, dialled, lookups } = await guarded({ network: 'public' });
  expect([await outcome(host), dialled, lookups]).toEqual(['address_refused', [], []]);
});

test.each([PUBLIC, '[2606:2800:220:1::1]', `[::ffff:${PUBLIC}]`, `[64:ff9b::${PUBLIC}]`])(
  'the public network allows %s',
  async (host) => expect(await (await guarded({ network: 'public' })).outcome(host)).toBe('fetched'),
);

test('a name is refused if any of its addresses is, and otherwise dialled at the checked address', async () => {
  const names = {
    'mixed.test': [PUBLIC, '::ffff:10.0.0.1'],
    'zoned.test': ['fe80::1%eth0'],
    'good.test': [PUBLIC],
  };
  const { outcome, dialled } = await guarded({ network: 'public' }, names);
  expect(await Promise.all(Object.keys(names).map(outcome))).toEqual([
    'address_refused',
    'address_refused',
    'fetched',
  ]);
  expect(dialled).toEqual([PUBLIC]);
});

test("a seed's own host and port may be private, and no other port of it", async () => {
  const names = { 'wiki.test': ['10.0.0.5'], 'listed.test': ['169.254.1.1'] };
  const trustedSites = ['http://wiki.test:8080/start', '127.0.0.1:3000', 'http://listed.test'];
  const { outcome } = await guarded({ network: 'public', trustedSites }, names);
  for (const host of ['wiki.test:8080', '127.0.0.1:3000']) expect(await outcome(host)).toBe('fetched');
  for (const host of ['wiki.test', '10.0.0.5:8080', '127.0.0.1:3001', 'listed.test']) {
    expect(await outcome(host)).toBe('address_refused');
  }
});

test('the loopback network looks no name up, not even that of a seed', async () => {
  const options = { network: 'loopback', trustedSites: ['http://seed.test'] };
  const { outcome, lookups } = await guarded(options, { 'seed.test': ['127.0.0.1'] });
  for (const host of ['a.b.localhost', '127.9.9.9', '[::1]']) expect(await outcome(host)).toBe('fetched');
  for (const host of ['seed.test', 'localhost.test', PUBLIC, '10.0.0.1'])
    expect(await outcome(host)).toBe('address_refused');
  expect(lookups).toEqual([]);
});

test('the next address is tried when one fails', async () => {
  const network = fakeNetwork((await serve((_, response) => response.end())).port, {
    'a.test': ['10.0.0.1', '10.0.0.2'],
  });
  const connector = (address) =>
    address === '10.0.0.1' ? Promise.reject(new Error('down')) : network.connector(address);
  const { exchange } = await testFetcher({ ...network, connector, network: 'any' }).fetch({
    url: 'http://a.test/',
  });
  expect(exchange.address).toBe('10.0.0.2');
});
