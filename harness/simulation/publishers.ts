/** Two ways to publish a simulated crawl, each with the lines by which two runs are compared. */
import assert from 'node:assert';
import { hash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import type { PublishTask, PublishTaskResult } from '../../shared/publish/publish-task.ts';
import { MANIFEST_KEY, type Manifest } from '../../shared/schema/manifest.ts';
import {
  decodeBlock,
  decodeTexts,
  type PackRows,
  readPackRows,
  type StoredContent,
} from '../../shared/schema/pack.ts';
import { MissingObjectError, type ObjectStore } from '../../shared/storage/interfaces.ts';
import { siteOf } from '../../shared/web/urls.ts';
import { decodeRecord } from '../../shared/web/warc/warc.ts';
import type { Objects } from './memory-stores.ts';
import { LONE_SITE } from './small-web.ts';

interface Publisher {
  publish(task: PublishTask): Promise<PublishTaskResult>;
  output(collection: Objects): string[];
}

const PARTS = ['document', 'fetch'];
/** So small that most stages take several tasks, and some several waves. */
const SHARD_LIMITS = { packBytes: 12_000, pageBytes: 100_000, rows: 60, wave: 3 };

export const realPublisher: Publisher = {
  publish: async (task) =>
    (await import('../../shared/publish/publish.ts')).runPublishTask(task, SHARD_LIMITS),
  output(collection): string[] {
    const { files, counts, limitsReached }: Manifest = JSON.parse(textOf(collection, MANIFEST_KEY));
    const lines = [JSON.stringify([counts.documents, counts.links, limitsReached])];
    for (const { path, sha256 } of files) {
      const bytes = collection.get(path) ?? assert.fail(`${path} is missing`);
      assert.equal(hash('sha256', bytes), sha256, `${path} is not as the manifest says`);
      const list = /^lists\/([^/]+)/.exec(path)?.[1];
      if (!list) continue;
      const rows = gunzipSync(bytes).toString().split('\n').filter(Boolean);
      lines.push(...rows.map((row) => `${list} ${row}`));
    }
    return lines;
  },
};

/** Three steps like the real ones: read the packs, write a part in each of two tasks, write the manifest. */
export const lightPublisher: Publisher = {
  async publish(task): Promise<PublishTaskResult> {
    const { step, index, work, collection, prefix } = task;
    if (step.stage === 'plan') {
      await collection.delete([MANIFEST_KEY]);
      await work.put(`${prefix}lines`, Buffer.from((await describeCrawl(task)).join('\n')));
      return { output: `${prefix}lines`, next: { stage: 'parts', tasks: PARTS.length } };
    }
    if (step.stage === 'parts') {
      const [key] = (await task.outputs('plan')) as [string];
      const lines = Buffer.from(await work.get(key)).toString();
      const part = lines.split('\n').filter((line) => line.startsWith('fetch') === (index === 1));
      await collection.put(`${PARTS[index]}`, Buffer.from(part.join('\n')));
      return { output: PARTS[index], next: { stage: 'manifest', tasks: 1 } };
    }
    await collection.put(MANIFEST_KEY, Buffer.from(JSON.stringify(await task.outputs('parts'))));
    return { output: null, next: null };
  },
  output: (collection) =>
    (JSON.parse(textOf(collection, MANIFEST_KEY)) as string[]).flatMap((part) =>
      textOf(collection, part).split('\n'),
    ),
};

async function describeCrawl({ crawled, work, collection }: PublishTask): Promise<string[]> {
  const { packs, archives, limitsReached } = await crawled();
  const all = await Promise.all(packs.map((pack) => readPackRows(work, pack)));
  const documents = all.flatMap((rows) => rows.documents);
  const templates = all.flatMap((rows) => rows.templates);
  const fetches = new Map(all.flatMap((rows) => rows.fetches).map((row) => [row.url, row]));
  const lines = [`limits ${limitsReached}`, ...disorders({ documents, templates })];
  for (const { url, outcome, status, detail } of fetches.values()) {
    lines.push(`fetch ${url} ${outcome} ${status ?? ''} ${detail ?? ''}`.trim());
  }
  const describe = async (head: PackRows['documents'][number]): Promise<string> => {
    const { url, warc, content, texts, contentDigest, sequence, depth, layout, templateId } = head;
    const record = await collection.get(warc.key, warc);
    const analysis = decodeBlock(await work.get(content.key, content))[content.line ?? 0] as Buffer;
    const { links }: StoredContent = JSON.parse(String(analysis));
    const text = await work.get(texts?.key ?? '', texts).then(
      (bytes) => String(decodeTexts(bytes)[2]),
      (error) =>
        error instanceof MissingObjectError ? publishedText(collection, url) : Promise.reject(error),
    );
    const archived = decodeRecord(record).url === url && archives.some(({ key }) => key === warc.key);
    const place = siteOf(url) === LONE_SITE ? [sequence, depth, layout, templateId] : [];
    return `document ${url} ${JSON.stringify([archived, contentDigest, text, links, ...place])}`;
  };
  return [...lines, ...(await Promise.all(documents.map(describe)))].sort();
}

/** As for the real publisher, a text that has been swept must be in the collection. */
async function publishedText(collection: ObjectStore, url: string): Promise<string> {
  const start = `document ${url} `;
  const lines = Buffer.from(await collection.get('document'))
    .toString()
    .split('\n');
  const line = lines.find((one) => one.startsWith(start)) ?? assert.fail(`The text of ${url} is lost`);
  return JSON.parse(line.slice(start.length))[2];
}

/** Whatever a site's order was, it has no gap, and each page's template was founded no later than the page. */
function* disorders({ documents, templates }: Pick<PackRows, 'documents' | 'templates'>): Iterable<string> {
  for (const pages of Map.groupBy(documents, ({ url }) => siteOf(url)).values()) {
    const ordered = pages.toSorted((a, b) => a.sequence - b.sequence);
    for (const [index, { url, sequence, templateId }] of ordered.entries()) {
      const founders = templates.filter(({ id }) => id === templateId);
      const founded = ordered.slice(0, index + 1).some((page) => page.url === founders[0]?.founderUrl);
      if (sequence !== index + 1 || founders.length !== 1 || !founded) yield `disorder ${url}`;
    }
  }
}

function textOf(collection: Objects, key: string): string {
  return Buffer.from(collection.get(key) ?? assert.fail(`${key} is missing`)).toString();
}
