import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { messageOf } from '../errors.ts';

/** Without the checksum, a changed bit may decompress to other text. */
const PARAMETERS = { [constants.ZSTD_c_compressionLevel]: 1, [constants.ZSTD_c_checksumFlag]: 1 };

/** For work objects, which are written once and read once. */
export function compress(text: string | Uint8Array): Buffer {
  return zstdCompressSync(text, { params: PARAMETERS });
}

/** For those that stay after publishing. */
export function compressToKeep(bytes: Uint8Array): Buffer {
  return zstdCompressSync(bytes, { params: { ...PARAMETERS, [constants.ZSTD_c_compressionLevel]: 3 } });
}

export function decompress(bytes: Uint8Array, size = 1 << 16): Buffer {
  try {
    return zstdDecompressSync(bytes, { chunkSize: size + 64 });
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z')) throw error;
    throw new Error(`The crawl's stored work is damaged: ${messageOf(error)}`, { cause: error });
  }
}

export function compressJson(value: unknown): Buffer {
  return compress(JSON.stringify(value));
}

export function decompressJson<T>(bytes: Uint8Array): T {
  return JSON.parse(decompress(bytes).toString());
}
