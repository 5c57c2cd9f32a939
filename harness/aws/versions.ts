/** Versions for dropped files, which fauxqs lacks: an event names one, and it can be read after its key is replaced. */
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { type Call, errorReply, type Reply } from './calls.ts';
import type { Json } from './template.ts';

export class Versions {
  /** `BUCKET/FOLDER/`, for each folder of a versioned bucket that announces its files. */
  readonly folders: string[] = [];
  readonly #s3: S3Client;
  /** By path and ETag. */
  readonly #bodies = new Map<string, Uint8Array>();
  readonly #etags = new Map<string, string>();

  constructor(endpoint: string) {
    this.#s3 = new S3Client({ endpoint });
  }

  async answer(call: Call, forward: () => Promise<Reply>): Promise<Reply> {
    const path = decodeURIComponent(call.url.pathname).slice(1);
    const { searchParams } = call.url;
    if (call.operation === 'GetObjectVersion') {
      const body = this.#bodies.get(`${path}\n${this.#etags.get(searchParams.get('versionId') ?? '')}`);
      if (!body) return errorReply(call, 404, 'NoSuchVersion', 'There is no such version.');
      return { status: 200, headers: { 'content-length': String(body.length) }, body: Buffer.from(body) };
    }
    const reply = await forward();
    const isWhole =
      call.operation === 'PutObject' && !searchParams.has('uploads') && !searchParams.has('partNumber');
    if (isWhole && reply.status === 200 && this.#isVersioned(path)) await this.#keep(path);
    return reply;
  }

  /** A message's body, with a version in each record of an S3 event. */
  inEvent(body: string): string {
    const event: Json = JSON.parse(body);
    for (const { s3 } of event.Records ?? []) {
      if (!this.#isVersioned(`${s3.bucket.name}/${s3.object.key}`)) continue;
      s3.object.versionId = `v.${s3.object.sequencer}`;
      this.#etags.set(s3.object.versionId, s3.object.eTag);
    }
    return JSON.stringify(event);
  }

  #isVersioned(path: string): boolean {
    return this.folders.some((folder) => path.startsWith(folder));
  }

  async #keep(path: string): Promise<void> {
    const [Bucket, ...key] = path.split('/');
    const { Body, ETag = '' } = await this.#s3.send(new GetObjectCommand({ Bucket, Key: key.join('/') }));
    this.#bodies.set(
      `${path}\n${ETag.replaceAll('"', '')}`,
      (await Body?.transformToByteArray()) as Uint8Array,
    );
  }
}
