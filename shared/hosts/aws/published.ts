import { readCrawl } from '../../crawl/protocol/crawl-state.ts';
import { InputError } from '../../errors.ts';
import { type Manifest, readManifest } from '../../schema/manifest.ts';
import { MissingObjectError } from '../../storage/interfaces.ts';
import type { AwsPlatform } from './aws-platform.ts';

/** The manifest of one of the stack's crawls, or an error that says why there is none. */
export async function requirePublished(platform: AwsPlatform, crawl: string): Promise<Manifest> {
  const collection = platform.collection(crawl);
  const record = (await readCrawl(platform.records, crawl))?.value;
  if (!record) throw new InputError(`The stack has no crawl named ${crawl}.`);
  return readManifest(collection).catch((error) => {
    if (!(error instanceof MissingObjectError)) throw error;
    if (record.kind !== 'end') throw new InputError(`The crawl ${crawl} is not published yet.`);
    throw new InputError(`The crawl ${crawl} has no collection: it failed, or its files were deleted.`);
  });
}
