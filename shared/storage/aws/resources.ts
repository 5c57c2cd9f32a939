/** What the CDK app, the functions and the command line must agree on. */
import { z } from 'zod';
import { InputError } from '../../errors.ts';

/** The folders of the stack's bucket. */
export const FOLDERS = {
  seeds: 'seeds/',
  queries: 'queries/',
  receipts: 'receipts/',
  errors: 'errors/',
  collections: 'collections/',
  archives: 'archives/',
  results: 'results/',
  work: 'work/',
  secrets: 'secrets/',
  templates: 'templates/',
  queryWork: 'query-work/',
  pageCache: 'page-cache/',
  transfers: 'transfers/',
  athena: 'athena/',
} as const;

/** Where, under `seeds/` and `queries/`, the command line drops its files. */
export const SUBMITTED = 'submitted/';

/** A job in a folder `reopen/ID/` under `seeds/` goes on with that crawl. */
export const REOPEN = 'reopen/';
/** A file under `seeds/` whose name ends so asks for a build. */
export const BUILD_SUFFIX = '.build.json';

/** The stack output that holds `Resources` as JSON. */
export const RESOURCES_OUTPUT = 'SitefoldResources';
export const RESOURCES_VERSION = 1;

export const METRIC_NAMESPACE = 'Sitefold';
export type MetricName =
  'TaskErrors' | 'Urls' | 'Documents' | 'RefusedDrops' | 'StalledCrawls' | 'BrowserFailures';

export const MB_PER_CORE = 1769;
export const WORKER_TIMEOUT_SECONDS = 900;
/** A query's chain of actions may take ten minutes. */
export const RENDER_TIMEOUT_SECONDS = 630;
/** A turn stops starting fetches early enough for its last render and its commit. */
export const TURN_SECONDS = 300;
/** A query's slice drops what is under way, and needs only time for a checkpoint. */
export const SLICE_SECONDS = 780;
export const LEASE_SECONDS = WORKER_TIMEOUT_SECONDS + 30;

const resourcesSchema = z.object({
  version: z.literal(RESOURCES_VERSION),
  bucket: z.string(),
  stateTable: z.string(),
  templateTable: z.string(),
  queues: z.object({ tick: z.string(), crawl: z.string(), publish: z.string(), query: z.string() }),
  database: z.string(),
  resultDatabase: z.string(),
  workgroup: z.string(),
  renderMemoryMb: z.number(),
});

export type Resources = z.infer<typeof resourcesSchema>;

export function parseResources(json: string): Resources {
  const resources = JSON.parse(json);
  if (resources.version > RESOURCES_VERSION) {
    throw new InputError('The stack is newer than this Sitefold. Update Sitefold to use it.');
  }
  return resourcesSchema.parse(resources);
}

/** The Glue database and the Athena workgroup that publishing has to itself. */
export function publishingNames({ database, workgroup }: Pick<Resources, 'database' | 'workgroup'>): {
  database: string;
  workgroup: string;
} {
  return { database: `${database}_publishing`, workgroup: `${workgroup}-publishing` };
}

export const PARQUET_SERDE = 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe';

/** The Glue table parameter that names the table's folder within a collection. */
export const FOLDER_PARAMETER = 'sitefold.folder';

export const TEXT_FILES = {
  inputFormat: 'org.apache.hadoop.mapred.TextInputFormat',
  outputFormat: 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat',
} as const;
