/** A dropped file that asks for a collection from archives, as `sitefold build --stack` does. */
import { z } from 'zod';
import { buildSettings, IMPORT_PART_BYTES, isWarcName } from '../../crawl/import/build-settings.ts';
import type { CrawlStart } from '../../crawl/protocol/start.ts';
import { InputError, messageOf } from '../../errors.ts';
import { MOST_LANES, settingsSchema, validate } from '../../schema/settings.ts';
import { FOLDERS } from '../../storage/aws/resources.ts';
import { userText } from '../../web/user-text.ts';
import type { AwsPlatform } from './aws-platform.ts';
import type { JobPolicy } from './job-policy.ts';
import { archivesOf, requirePublished } from './published.ts';
import { openBucket, parseS3Url, requireReadable } from './readable-buckets.ts';

type Archives = NonNullable<CrawlStart['archives']>;

const MOST_GIB = 200;
const MOST_FILES = 20_000;
/** A plan names what each part of each archive holds for each lane, and must fit in the tick's memory. */
const MOST_BUNDLES = MOST_LANES ** 2;

const fileSchema = z.looseObject({ archives: z.array(z.string()).min(1).max(MOST_FILES) });

export async function readBuildJob(
  platform: AwsPlatform,
  policy: JobPolicy,
  name: string,
  bytes: Uint8Array,
): Promise<CrawlStart> {
  const { archives: sources, ...given } = validate(fileSchema, parseJson(name, bytes), name);
  const readable = [...policy.readable, `${platform.resources.bucket}/${FOLDERS.archives}`];
  const archives: Archives = [];
  let earlier: Record<string, unknown> | undefined;
  for (const source of sources) {
    const place = parseS3Url(source);
    if (place) {
      archives.push(...(await archivesAt(readable, place.bucket, place.key)));
    } else {
      const manifest = await requirePublished(platform, source);
      archives.push(...archivesOf(source, manifest));
      earlier ??= { ...manifest.settings, lanes: undefined, extractors: undefined };
    }
    if (archives.length > MOST_FILES) throw tooLarge(`${MOST_FILES.toLocaleString('en')} files`);
  }
  const size = archives.reduce((sum, { size }) => sum + size, 0);
  if (size === 0) throw new InputError('There is no archive to build from, or only empty ones.');
  if (size > MOST_GIB * 2 ** 30) throw tooLarge(`${MOST_GIB} GiB`);
  const settings = validate(
    settingsSchema,
    { ...buildSettings(earlier, given), network: policy.network },
    name,
  );
  const mostLanes = Math.min(MOST_LANES, Math.floor(MOST_BUNDLES / Math.ceil(size / IMPORT_PART_BYTES)));
  if ((settings.lanes ?? 1) > mostLanes)
    throw new InputError(`lanes: a build of this size can have at most ${mostLanes}`);
  return { seeds: [], settings, archives, defaultLanes: Math.min(policy.concurrency, mostLanes) };
}

/** The object with this key, or else the WARC files in the folder of this name. */
async function archivesAt(readable: string[], bucket: string, key: string): Promise<Archives> {
  const folder = key.replace(/(?<=[^/])$/, '/');
  requireReadable(readable, bucket, folder);
  const location = `s3://${bucket}`;
  const found: Archives = [];
  try {
    for await (const object of openBucket(bucket).list(key)) {
      if (object.key === key && key !== folder) return [{ location, ...object }];
      if (object.key.startsWith(folder) && isWarcName(object.key)) found.push({ location, ...object });
      if (found.length > MOST_FILES) break;
    }
  } catch (error) {
    if (!['AccessDenied', 'NoSuchBucket'].includes((error as Error).name)) throw error;
    throw new InputError(`${location} cannot be listed: ${messageOf(error)}`);
  }
  if (found.length === 0)
    throw new InputError(`${location}/${key} is no file, and no folder of .warc or .warc.gz files.`);
  return found;
}

function parseJson(name: string, bytes: Uint8Array): unknown {
  try {
    return JSON.parse(userText(bytes));
  } catch (error) {
    throw new InputError(`${name}: not JSON: ${messageOf(error)}`);
  }
}

function tooLarge(limit: string): InputError {
  return new InputError(`One build reads at most ${limit}. Split the archives into several builds.`);
}
