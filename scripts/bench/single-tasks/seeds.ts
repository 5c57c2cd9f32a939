/** A long list of seeds, on its way from a dropped file into the lanes. */
import { appendFileSync, createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { S3Client } from '@aws-sdk/client-s3';
import { runCrawlMessage } from '../../../shared/crawl/crawl-task.ts';
import { readCrawl } from '../../../shared/crawl/protocol/crawl-state.ts';
import type { CrawlPlatform } from '../../../shared/crawl/protocol/platform.ts';
import { startCrawl } from '../../../shared/crawl/protocol/start.ts';
import { tick } from '../../../shared/crawl/protocol/tick.ts';
import type { AwsPlatform } from '../../../shared/hosts/aws/aws-platform.ts';
import type { JobPolicy } from '../../../shared/hosts/aws/job-policy.ts';
import { startDroppedCrawl } from '../../../shared/hosts/aws/seed-drop.ts';
import { LOCAL_CRAWL, openFolder, prepareFolder } from '../../../shared/hosts/local/folder-platform.ts';
import { settingsSchema } from '../../../shared/schema/settings.ts';
import type { ObjectStore } from '../../../shared/storage/interfaces.ts';
import { createTempFolder } from '../../../shared/storage/temp-folders.ts';
import { megabytes, timed } from './figures.ts';

/** In no order, as in a list by rank. */
const urlOf = (at: number): string => `http://www.site${crc32(String(at)).toString(36)}.co.jp/`;

/** A file's extension, and its line of a given number. One letter past Latin-1 doubles a text's size in memory. */
const SHAPES: Record<string, [extension: string, line: (at: number, lines: number) => string]> = {
  list: ['txt', (at) => `${urlOf(at)}\n`],
  csv: ['csv', (at) => (at === 0 ? '名前,url\n' : `"Site ${at}",${urlOf(at)}\n`)],
  jsonl: ['jsonl', (at) => `{"url": "${urlOf(at)}"}\n`],
  json: ['json', (at, lines) => `${at === 0 ? '[' : ','}"${urlOf(at)}"${at === lines - 1 ? ']' : ''}\n`],
  yaml: ['yaml', (at) => `- ${urlOf(at)}\n`],
  short: ['txt', (at) => `${at.toString(36)}.jp\n`],
  full: ['csv', (at) => (at === 0 ? '名前,url\n' : `,${urlOf(at)}articles/a1.html\n`)],
  long: ['txt', (at) => `${urlOf(at)}${at === 0 ? '頁' : ''}${'a'.repeat(7900)}\n`],
  bad: ['txt', (at) => `${at}.not-a-seed and-some other-words\n`],
  'bad-jsonl': ['jsonl', (at) => `{"url": "${urlOf(at)}\n`],
  ragged: ['csv', (at) => (at === 0 ? '名前,url\n' : `,${urlOf(at)}${','.repeat(at % 16)}\n`)],
  commas: ['csv', (at) => (at === 0 ? '名前,url\n' : `,a.jp${','.repeat(999_000)}\n`)],
  'short-yaml': ['yaml', () => '-\n'],
  'bad-yaml': ['yaml', () => ']'],
  'keys-yaml': ['yaml', (at) => `${at.toString(36)}_:\n`],
};

/** The path of a dropped file, with the real S3 client reading from a file, and a folder for the state. */
export async function startDrop(lines: number, shape = 'list'): Promise<void> {
  const [extension, lineAt] = SHAPES[shape] ?? [];
  if (!lineAt) throw new Error(`The shapes are ${Object.keys(SHAPES).join(', ')}.`);
  using scratch = createTempFolder('bench');
  prepareFolder(scratch.path);
  using folder = openFolder(scratch.path);
  const path = join(scratch.path, 'dropped');
  for (let [at, text] = [0, '']; at < lines; text = '') {
    while (at < lines && text.length < 1e6) text += lineAt(at++, lines);
    appendFileSync(path, text);
  }
  const s3 = new S3Client({
    region: 'us-east-1',
    credentials: { accessKeyId: 'none', secretAccessKey: 'none' },
    requestHandler: {
      handle: async () => ({ response: { statusCode: 200, headers: {}, body: createReadStream(path) } }),
    },
  });
  let answer = '';
  const objects = (): Partial<ObjectStore> => ({
    async put(_key, body): Promise<void> {
      answer = Buffer.from(body).toString().replace(/\s+/g, ' ').slice(0, 120);
    },
    async delete(): Promise<void> {},
  });
  const platform = { ...folder, objects, clients: { s3 }, resources: { bucket: 'bucket' } };
  const drop = { id: LOCAL_CRAWL, key: `seeds/seeds.${extension}`, size: statSync(path).size };
  await timed(async () => {
    await startDroppedCrawl(platform as unknown as AwsPlatform, { network: 'public' } as JobPolicy, drop);
    return `${answer}\na start with ${lines} lines of the shape ${shape}, ${megabytes(drop.size)}`;
  });
}

/** The first lane's turns until it has all of its seeds. It is allowed no page, so nothing is fetched. */
export async function readInboxes(count: number, lanes: number): Promise<void> {
  using scratch = createTempFolder('bench');
  prepareFolder(scratch.path);
  using folder = openFolder(scratch.path);
  const seeds = Array.from({ length: count }, (_, at) => urlOf(at));
  await startCrawl(folder, LOCAL_CRAWL, {
    seeds: seeds.splice(0),
    settings: { ...settingsSchema.parse({ lanes }), maxPages: 0 },
  });
  const platform = {
    ...folder,
    turnMs: 300_000,
    fetcherOptions: async () => ({}),
    fetcher: () => ({ close: async () => undefined }),
    renderer: () => ({}),
  } as unknown as CrawlPlatform;
  for (;;) {
    const record = (await readCrawl(folder.records, LOCAL_CRAWL))?.value;
    if (record?.kind !== 'round') return;
    await timed(async () => {
      await runCrawlMessage(platform, { kind: 'crawl', crawl: LOCAL_CRAWL, step: record.step, task: 0 });
      return `turn ${record.step}`;
    });
    if (lanes > 1) return;
    await tick(folder, LOCAL_CRAWL);
  }
}
