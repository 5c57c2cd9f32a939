import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  paginateListObjectsV2,
  type S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { type ByteRange, MissingObjectError, type ObjectStore, type StoredObject } from '../interfaces.ts';
import { ifNamed } from './clients.ts';

const KEYS_PER_DELETE = 1000;
const PART_BYTES = 8 << 20;
const MOST_FRUITLESS_READS = 3;

/** Objects under one prefix of a bucket. */
export class S3Objects implements ObjectStore {
  readonly #client: S3Client;
  readonly #bucket: string;
  readonly #prefix: string;

  constructor(client: S3Client, bucket: string, prefix: string) {
    this.#client = client;
    this.#bucket = bucket;
    this.#prefix = prefix;
  }

  put(key: string, body: Uint8Array): Promise<void> {
    return this.#write(key, body);
  }

  async get(key: string, range?: ByteRange): Promise<Uint8Array> {
    if (!range) return buffer(this.stream(key));
    // HTTP has no empty range, and refuses one that starts past the end.
    const last = range.offset + Math.max(range.length, 1) - 1;
    const bytes = await buffer(this.#read(key, range.offset, last)).catch(
      ifNamed(['InvalidRange'], Buffer.alloc(0)),
    );
    return bytes.subarray(0, range.length);
  }

  stream(key: string): AsyncIterable<Uint8Array> {
    return this.#read(key, 0);
  }

  upload(key: string, path: string): Promise<void> {
    return this.#write(key, createReadStream(path, { highWaterMark: 1 << 20 }));
  }

  async download(key: string, path: string): Promise<void> {
    const draft = `${path}.${randomUUID()}.draft`;
    await mkdir(dirname(path), { recursive: true });
    try {
      await pipeline(this.stream(key), createWriteStream(draft));
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
  }

  async *list(prefix: string): AsyncIterable<StoredObject> {
    const input = { Bucket: this.#bucket, Prefix: this.#prefix + prefix };
    for await (const page of paginateListObjectsV2({ client: this.#client }, input)) {
      for (const { Key = '', Size = 0 } of page.Contents ?? []) {
        yield { key: Key.slice(this.#prefix.length), size: Size };
      }
    }
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (let start = 0; start < keys.length; start += KEYS_PER_DELETE) {
      const Objects = keys.slice(start, start + KEYS_PER_DELETE).map((key) => ({ Key: this.#prefix + key }));
      const { Errors: [error] = [] } = await this.#client.send(
        new DeleteObjectsCommand({ Bucket: this.#bucket, Delete: { Objects, Quiet: true } }),
      );
      if (error) throw new Error(`S3 did not delete ${error.Key}: ${error.Message ?? error.Code}`);
    }
  }

  /** A large body goes in parts, each of which is retried alone. */
  async #write(key: string, body: Uint8Array | Readable): Promise<void> {
    const params = { ...this.#address(key), Body: body };
    await new Upload({ client: this.#client, params, partSize: PART_BYTES }).done();
  }

  /** The SDK retries a request, but not a body that breaks off or falls silent. This asks for the rest of it. */
  async *#read(key: string, first: number, last?: number): AsyncIterable<Uint8Array> {
    let [next, fruitless] = [first, 0];
    for (let IfMatch: string | undefined; ; ) {
      const Range = next > 0 || last !== undefined ? `bytes=${next}-${last ?? ''}` : undefined;
      const reply = await this.#client
        .send(new GetObjectCommand({ ...this.#address(key), Range, IfMatch }))
        .catch(ifNamed(['NoSuchKey'], null));
      if (!reply) throw new MissingObjectError(key);
      IfMatch = reply.ETag;
      const [from, end] = [next, next + Number(reply.ContentLength)];
      try {
        for await (const chunk of reply.Body as Readable) {
          next += chunk.length;
          yield chunk;
        }
        return;
      } catch (error) {
        fruitless = next > from ? 0 : fruitless + 1;
        // With every byte read, the fault is a checksum's.
        if (next === end || fruitless === MOST_FRUITLESS_READS) throw error;
      }
    }
  }

  #address(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.#bucket, Key: this.#prefix + key };
  }
}
