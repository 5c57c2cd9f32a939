/** A Bloom filter. It is stored, so its hashing must never change. */
import { crc32 } from 'node:zlib';

/** With these, fewer than one in a hundred absent keys pass. */
const BITS_PER_KEY = 10;
const PROBES = 7;

export function hashKey(key: string): number {
  return crc32(key);
}

export function filterOf(hashes: number[]): Uint8Array {
  const filter = new Uint8Array(Math.ceil((hashes.length * BITS_PER_KEY) / 8));
  for (const hash of hashes) {
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = bitOf(filter, hash, probe);
      (filter[bit >>> 3] as number) |= 1 << (bit & 7);
    }
  }
  return filter;
}

export function mayHold(filter: Uint8Array, hash: number): boolean {
  for (let probe = 0; probe < PROBES; probe++) {
    const bit = bitOf(filter, hash, probe);
    if (((filter[bit >>> 3] as number) & (1 << (bit & 7))) === 0) return false;
  }
  return true;
}

function bitOf(filter: Uint8Array, hash: number, probe: number): number {
  const mixed = Math.imul(hash + Math.imul(probe, 0x9e3779b1), 0x85ebca6b);
  return (Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 1) % (filter.length * 8);
}
