import type { LookupAddress } from 'node:dns';
import * as dns from 'node:dns/promises';

/** Rejects with the `code` of Node's `dns` errors. */
export type Resolver = (hostname: string) => Promise<string[]>;

export interface NameService extends Pick<dns.Resolver, 'resolve4' | 'resolve6'> {
  lookup(hostname: string, options: { all: true }): Promise<LookupAddress[]>;
}

export async function systemResolver(hostname: string, names: NameService = dns): Promise<string[]> {
  try {
    return (await names.lookup(hostname, { all: true })).map(({ address }) => address);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EBUSY') throw error;
    // On Lambda this can mean a name that does not exist, or a lack of file descriptors. The DNS server knows which.
    return names
      .resolve4(hostname)
      .catch((failure) => (failure.code === 'ENODATA' ? names.resolve6(hostname) : Promise.reject(failure)));
  }
}
