import { hash, randomUUID } from 'node:crypto';
import { StartQueryExecutionCommand } from '@aws-sdk/client-athena';
import pMap from 'p-map';
import { noRows } from '../../publish/engine/relation.ts';
import type { Unload, UnloadState, Warehouse } from '../../publish/engine/warehouse.ts';
import { athena, hasEnded, pollQuery } from '../../storage/aws/athena.ts';
import { createListedTable, deleteTables } from '../../storage/aws/glue.ts';
import { FOLDERS, publishingNames } from '../../storage/aws/resources.ts';
import type { StoredObject } from '../../storage/interfaces.ts';
import type { AwsPlatform } from './aws-platform.ts';

const WAIT_MS = 60_000;

/** Runs a crawl's large statements of publishing, one at a time, in a workgroup that has no scan limit. */
export class AthenaWarehouse implements Warehouse {
  readonly #platform: AwsPlatform;
  readonly #names: { database: string; workgroup: string };
  readonly #bucketUrl: string;
  readonly #workFolder: string;
  readonly #tablePrefix: string;

  constructor(platform: AwsPlatform, crawl: string) {
    this.#platform = platform;
    this.#names = publishingNames(platform.resources);
    this.#bucketUrl = `s3://${platform.resources.bucket}/`;
    this.#workFolder = `${FOLDERS.work}${crawl}/`;
    this.#tablePrefix = `c${hash('sha256', crawl).slice(0, 16)}_`;
  }

  async start({ select, inputs, prefix, isPartitioned }: Unload): Promise<string> {
    const { database, workgroup } = this.#names;
    const workUrl = this.#bucketUrl + this.#workFolder;
    const attempt = randomUUID().slice(0, 8);
    // A table lists its files, since their folders also hold those of attempts that failed.
    const definitions = await pMap(Object.entries(inputs), async ([name, { files, columns }]) => {
      if (files.length === 0) return `${name} AS (${noRows(columns)})`;
      const [table, folder] = [`${this.#tablePrefix}${attempt}_${name}`, `${prefix}inputs/${name}/`];
      const list = files.map(({ key }) => `${workUrl}${key}\n`).join('');
      await this.#platform.objects(this.#workFolder).put(`${folder}symlink.txt`, Buffer.from(list));
      await createListedTable(database, table, columns, workUrl + folder);
      return `${name} AS (SELECT * FROM ${table})`;
    });
    const partitions = isPartitioned ? ", partitioned_by = ARRAY['part']" : '';
    const { QueryExecutionId = '' } = await athena().send(
      new StartQueryExecutionCommand({
        QueryString: `UNLOAD (WITH ${definitions.join(', ')} ${select})
          TO '${workUrl}${prefix}rows/' WITH (format = 'PARQUET', compression = 'SNAPPY'${partitions})`,
        WorkGroup: workgroup,
        QueryExecutionContext: { Database: database },
      }),
    );
    return QueryExecutionId;
  }

  async wait(id: string, prefix: string): Promise<UnloadState> {
    const execution = await pollQuery(id, { mostMs: WAIT_MS });
    if (!hasEnded(execution)) return { state: 'running' };
    await deleteTables(this.#names.database, this.#tablePrefix);
    const { Status = {}, Statistics = {} } = execution;
    const scannedBytes = Statistics.DataScannedInBytes ?? 0;
    if (Status.State === 'SUCCEEDED') {
      return {
        state: 'done',
        scannedBytes,
        files: await this.#filesOf(`${prefix}rows/`, Statistics.DataManifestLocation),
      };
    }
    const isRetryable = Status.State === 'FAILED' && Status.AthenaError?.Retryable === true;
    return {
      state: 'failed',
      scannedBytes,
      isRetryable,
      reason: `Athena: ${Status.StateChangeReason ?? Status.State}`,
    };
  }

  /** Those that the statement's manifest lists. A statement that wrote no row may have no manifest. */
  async #filesOf(folder: string, manifestUrl = ''): Promise<StoredObject[]> {
    const found = await Array.fromAsync(this.#platform.objects(this.#workFolder).list(folder));
    if (found.length === 0) return [];
    if (!manifestUrl.startsWith(this.#bucketUrl))
      throw new Error(`Athena did not list what it wrote to ${folder}.`);
    const manifest = await this.#platform.objects('').get(manifestUrl.slice(this.#bucketUrl.length));
    const urls = new Set(Buffer.from(manifest).toString().match(/\S+/g));
    const listed = found.filter(({ key }) => urls.has(this.#bucketUrl + this.#workFolder + key));
    if (listed.length < urls.size) throw new Error(`Some files that Athena wrote to ${folder} are missing.`);
    return listed;
  }
}
