/** From a crawl's packs to its collection. The statements are in `sql/`, and the work on one shard in `jobs/`. */
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { formatId } from '../schema/keys.ts';
import { filesOf, isPublished, MANIFEST_KEY, readManifest, STAGED_FOLDER } from '../schema/manifest.ts';
import { handedOver, JOBS_STAGE, Journal, Suspension } from './engine/journal.ts';
import type { Relation } from './engine/relation.ts';
import { ScratchDatabase } from './engine/scratch-database.ts';
import { SqlRunner } from './engine/sql-runner.ts';
import { finishCollection } from './finish.ts';
import { type Job, runJob } from './jobs/jobs.ts';
import { PACKED } from './jobs/packs.ts';
import { lostTexts, PUBLISHED, TEXT_TABLES } from './jobs/published.ts';
import { batchesOf, type Limits, limitsFor } from './limits.ts';
import { type Planner, runJobs } from './planner.ts';
import {
  type Crawled,
  FIRST_PUBLISH_STEP,
  type PublishTask,
  type PublishTaskResult,
} from './publish-task.ts';
import { FIND_DUPLICATES } from './sql/duplicates.ts';
import { cutInlinks, DEGREES, IN_SHARD, INLINKS, LINKS, OUT_SHARD } from './sql/links.ts';
import { LARGEST_NUMBER, NAMES, numberPages, PAGE_SHARDS } from './sql/numbering.ts';
import { PAGE_GRAPHS, PAGERANKS, SITE_GRAPH, SITES } from './sql/ranks.ts';
import { type ShardSelects, shardsBySite } from './sql/shards.ts';
import { BY_SITE, CHANGES, DOCUMENT_SHARD, DOCUMENTS, TEMPLATES } from './sql/tables.ts';
import { CHAINED_ALIASES, DECIDE_URLS, FOLLOW_ALIASES, REDIRECT_ROUNDS } from './sql/urls.ts';

async function publish(planner: Planner, crawled: Crawled): Promise<void> {
  await readCrawl(planner, crawled);
  await readEarlier(planner);
  await restoreTexts(planner, crawled);
  await decideUrls(planner);
  await writePages(planner);
  await writeLinks(planner);
  await rankGraphs(planner);
  await writeTables(planner);
  await finishCollection(planner, crawled);
}

/** Runs one task: the planner, as far as it gets without other tasks, or one of its jobs. */
export async function runPublishTask(
  task: PublishTask,
  limits?: Partial<Limits>,
): Promise<PublishTaskResult> {
  await using database = new ScratchDatabase(task.work, task.prefix);
  if (task.step.stage === JOBS_STAGE) {
    const job = (await handedOver(task, 'jobs'))?.[task.index] as Job | undefined;
    const output = job ? await runJob(task, database, job) : null;
    await database.store();
    return { output, next: FIRST_PUBLISH_STEP };
  }
  const journal = await Journal.open(task);
  try {
    const { crawled, stagedIn, ...setup } = await journal.once(async () => {
      const crawled = await task.crawled();
      const stagedIn = (await isPublished(task.collection)) ? `${STAGED_FOLDER}/${randomUUID()}/` : '';
      return { crawled, limits: { ...limitsFor(crawled.packs), ...limits }, stagedIn };
    });
    const engines = { task, journal, database, ...setup };
    await publish({ ...engines, sql: new SqlRunner(engines), stagedIn, files: [] }, crawled);
    return { output: null, next: null };
  } catch (error) {
    if (!(error instanceof Suspension)) throw error;
    await database.store();
    return await journal.handOver(task, error);
  }
}

async function readCrawl(planner: Planner, { packs }: Crawled): Promise<void> {
  // A relation that no job writes has no rows.
  for (const [name, columns] of Object.entries({ ...PACKED, ...PUBLISHED }))
    planner.sql.relations[name] = { files: [], columns };
  const batches = batchesOf(packs, ({ rows }) => rows.size, planner.limits.packBytes);
  await runJobs(planner, 'readPacks', [...batches.entries()]);
}

async function readEarlier(planner: Planner): Promise<void> {
  const { earlier } = planner.task;
  if (!earlier) return;
  const [documents, cooked] = await planner.journal.once(async () => {
    const manifest = await readManifest(earlier);
    // Markdown has had images for as long as collections have had blocks.
    const hasMedia = filesOf(manifest, 'blocks').length > 0;
    const texts = filesOf(manifest, 'cooked').map((file) => ({ ...file, hasMedia }));
    return [filesOf(manifest, 'documents'), texts] as const;
  });
  await runJobs(planner, 'readEarlier', documents);
  await runJobs(planner, 'readEarlierLines', cooked);
}

/** An earlier publish of this crawl has swept the packs' texts, and its collection has them. */
async function restoreTexts(planner: Planner, { packs }: Crawled): Promise<void> {
  const { work, collection } = planner.task;
  const shards = await planner.journal.once(async () => {
    const swept = new Set(packs.flatMap(({ texts }) => texts ?? []));
    for (const folder of new Set([...swept].map((key) => key.slice(0, key.indexOf('/') + 1))))
      for await (const { key } of work.list(folder)) swept.delete(key);
    if (swept.size === 0) return [];
    if (!planner.stagedIn) throw lostTexts(MANIFEST_KEY);
    const manifest = await readManifest(collection);
    const files = TEXT_TABLES.flatMap((table) => filesOf(manifest, table));
    return [...Map.groupBy(files, ({ path }) => basename(path)).values()];
  });
  await runJobs(planner, 'restoreTexts', shards);
}

async function decideUrls({ sql }: Planner): Promise<void> {
  await sql.define(DECIDE_URLS);
  for (let round = 0; round < REDIRECT_ROUNDS; round++) {
    const [found] = await sql.rows<{ chained: number }>(CHAINED_ALIASES);
    if (found?.chained === 0) break;
    await sql.define(FOLLOW_ALIASES);
  }
}

async function writePages(planner: Planner): Promise<void> {
  const { sql, limits } = planner;
  await sql.define(numberPages(limits.pageBytes));
  const [found] = await sql.rows<{ largest: number | null }>(LARGEST_NUMBER);
  // It throws where SQL has cut an ID short.
  formatId(found?.largest ?? 0);
  await runJobs(planner, 'writePages', await sql.shards(PAGE_SHARDS));
}

async function writeLinks(planner: Planner): Promise<void> {
  const { sql, limits } = planner;
  await sql.define({ names: NAMES });
  await writeShards(planner, await sql.shards(LINKS, 'links'), OUT_SHARD);
  const whole = sql.asOneShard('links');
  if (!whole) await sql.define({ cuts: cutInlinks(limits.rows) });
  await writeShards(planner, whole ?? (await sql.shards(INLINKS)), IN_SHARD);
}

async function rankGraphs(planner: Planner): Promise<void> {
  const mostSteps = planner.limits.rankSteps;
  for (const [into, select] of Object.entries({ page_ranks: PAGE_GRAPHS, site_ranks: SITE_GRAPH })) {
    const graphs = (await planner.sql.shards(select)).map((edges) => ({ edges, into, mostSteps }));
    await runJobs(planner, 'rankGraph', graphs);
  }
}

async function writeTables(planner: Planner): Promise<void> {
  const { sql, limits, task } = planner;
  await sql.define({ degrees: DEGREES, pageranks: PAGERANKS, ...FIND_DUPLICATES });
  await writeShards(planner, await sql.shards(DOCUMENTS, 'documents'), DOCUMENT_SHARD);
  const changes = task.earlier ? CHANGES : `${CHANGES} WHERE false`;
  await sql.define({ sites: SITES, templates: TEMPLATES, changes });
  for (const [relation, tables] of Object.entries(BY_SITE)) {
    const shards = sql.asOneShard(relation) ?? (await sql.shards(shardsBySite(relation, limits.rows)));
    await writeShards(planner, shards, { tables });
  }
}

function writeShards(planner: Planner, shards: Relation[], selects: ShardSelects): Promise<void> {
  const inputs = shards.map((shard) => ({ shard, ...selects }));
  return runJobs(planner, 'writeShard', inputs);
}
