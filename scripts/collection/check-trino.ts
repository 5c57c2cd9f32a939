/**
 * Publishes one made-up crawl twice, with every statement in DuckDB and then in a real Trino server, and compares the
 * collections. Trino is the engine of Athena.
 *
 *   micromamba create -y -p /tmp/trino -c conda-forge trino-server
 *   node scripts/collection/check-trino.ts /tmp/trino [LINKS]
 */
import { join, resolve } from 'node:path';
import { type Publish, runPublishSteps } from '../../harness/publish-steps.ts';
import { loadContents } from '../../shared/publish/jobs/pack-contents.ts';
import { Spool } from '../../shared/publish/jobs/spool.ts';
import { readManifest } from '../../shared/schema/manifest.ts';
import {
  encodeContent,
  type Pack,
  type PackedDocument,
  PackWriter,
  readPackRows,
} from '../../shared/schema/pack.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { createTempFolder } from '../../shared/storage/temp-folders.ts';
import { siteOf } from '../../shared/web/urls.ts';
import { differences } from '../bench/differences.ts';
import { writeLinkedPacks } from '../bench/linked-packs.ts';
import { TrinoWarehouse } from './trino-warehouse.ts';

const [environment, links = '1000000'] = process.argv.slice(2);
if (!environment) throw new Error('Give the conda environment that holds trino-server.');
using scratch = createTempFolder('trino');
const work = new FileObjects(join(scratch.path, 'work'));

/** Gives every statement rows to work on: copies, index pages, chains of redirects, errors, traps and templates. */
async function writeOddities(documents: PackedDocument[]): Promise<Pack> {
  const pack = new PackWriter();
  using spool = new Spool(join(scratch.path, 'spool'));
  const decode = await loadContents(work, documents, spool);
  for (const [at, head] of documents.slice(0, 300).entries()) {
    const { url, warc } = head;
    const page = decode(head).analysis();
    const canonicalUrl = at % 5 ? `https://copies.example/${at}.PDF?a=b/c` : url;
    const metadata = { ...page.metadata, canonicalUrl, embeds: ['video/mp4', 'video/mp4'] };
    const bytes = encodeContent({ ...page, metadata, html: '', tokens: [], links: [] });
    const contentDigest = at % 2 ? head.contentDigest : `other:${at}`;
    for (const copy of [
      `http://[::1]:81/${at}/`,
      `http://[::1]:81/${at}/index.html`,
      `https://copies.example/${at}.PDF?a=b/c`,
    ]) {
      pack.addDocument(
        {
          ...head,
          url: copy,
          contentDigest,
          templateId: 't',
          auditAgreement: 1 / (at + 1),
          optOuts: ['noai', 'tdm'],
        },
        bytes,
      );
      pack.addFetch({ url: copy, outcome: 'ok', status: 200, at });
    }
    if (at % 3 === 0) {
      pack.addFetch({ url, outcome: 'soft_404', status: 200, target: `${url}?1`, at });
      for (const hop of [1, 2, 3]) {
        const target = hop < 3 ? `${url}?${hop + 1}` : `https://copies.example/${at}.PDF?a=b/c`;
        pack.addFetch({ url: `${url}?${hop}`, outcome: 'redirect', status: 301, target, at });
      }
    }
    pack.addFetch({ url: `${url}?trap`, outcome: 'trap', detail: `型${at % 7}`, at });
    pack.addFetch({ url: `${url}?gone`, outcome: 'http_error', status: 404, at });
    pack.addStylesheet({ url: `${url}.css`, warc });
    pack.addTemplate({
      id: 't',
      site: at % 2 ? siteOf(url) : 'https://copies.example',
      founderUrl: url,
      inherited: at % 3 === 0,
      warc,
    });
  }
  return pack.write(work, 'packs/oddities-');
}

function publishOf(name: string, packs: Pack[]): Publish {
  return {
    crawl: 'check',
    settings: settingsSchema.parse({}),
    work,
    collection: new FileObjects(join(scratch.path, name)),
    earlier: name === 'earlier' ? undefined : new FileObjects(join(scratch.path, 'earlier')),
    crawled: async () => ({ packs, archives: [], startedAt: 0, endedAt: 0, limitsReached: [], counts: {} }),
  };
}

const linked = await writeLinkedPacks(work, Number(links), { isOneSite: false, words: 12 });
const packs = [...linked, await writeOddities((await readPackRows(work, linked[0] as Pack)).documents)];
await using warehouse = await TrinoWarehouse.start(
  resolve(environment),
  join(scratch.path, 'server'),
  join(scratch.path, 'work'),
);
await runPublishSteps(publishOf('earlier', linked.slice(0, 1)));
// Small enough that the most linked page spans shards, and that rows are dealt into shards in two rounds.
const limits = { statementBytes: 0, rows: Math.ceil(Number(links) / 12), partitions: 8 };
await runPublishSteps({ ...publishOf('trino', packs), warehouse }, { limits });
await runPublishSteps(publishOf('duckdb', packs));

const found = await differences(join(scratch.path, 'trino'), join(scratch.path, 'duckdb'));
const { counts } = await readManifest(new FileObjects(join(scratch.path, 'trino')));
console.log(`Trino ran ${warehouse.statements} statements, and published ${JSON.stringify(counts)}`);
console.log(
  found.length > 0
    ? `These differ from DuckDB's: ${found.join(', ')}.`
    : "Every row and figure equals DuckDB's.",
);
process.exitCode = found.length > 0 ? 1 : 0;
