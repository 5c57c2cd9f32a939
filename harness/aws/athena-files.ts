/** How Athena reads and writes S3, with the rights that it needs of its caller. */
import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { type Clients, createClients } from '../../shared/storage/aws/clients.ts';
import { S3Objects } from '../../shared/storage/aws/s3-objects.ts';
import type { Right } from './calls.ts';
import { arnOf, type Json } from './template.ts';

type May = (rights: Right[]) => boolean;

const UNLOAD =
  /^UNLOAD \((?<select>.*)\)\s+TO '(?<target>s3:[^']+\/)' WITH \(format = 'PARQUET'(?<options>[^()]*)\)$/s;
const MOST_PARTITIONS = 100;

export function s3Arn(url: string): string {
  return arnOf('s3', url.slice('s3://'.length));
}

let clients: Clients | undefined;

export function objectsAt(url: string): S3Objects {
  const { host, pathname } = new URL(url);
  clients ??= createClients();
  return new S3Objects(clients.s3, host, pathname.slice(1));
}

/** The URLs of a table's or a partition's files. */
export async function filesAt({ Location, InputFormat }: Json, may: May): Promise<string[]> {
  const keys = await Array.fromAsync(objectsAt(Location).list(''), ({ key }) => key);
  const found = keys.filter((key) => !/^[._]/.test(basename(key))).map((key) => Location + key);
  const read = async (url: string): Promise<string[]> =>
    Buffer.from(await objectsAt(url).get(''))
      .toString()
      .match(/.+/g) ?? [];
  const urls = InputFormat.endsWith('SymlinkTextInputFormat')
    ? (await Promise.all(found.map(read))).flat()
    : found;
  may([...found, ...urls].map((url) => ['s3:GetObject', s3Arn(url)]));
  return urls;
}

/**
 * Gives the statement's `Statistics`. As from Athena, the rows come in no order, in files with no extension, and no
 * rows give no file. It also leaves a file that its manifest does not list.
 */
export async function unload(
  connection: DuckDBConnection,
  sql: string,
  { folder, OutputLocation, may }: { folder: string; OutputLocation: string; may: May },
): Promise<Json> {
  const { select, target = '', options = '' } = UNLOAD.exec(sql)?.groups ?? {};
  if (!select) throw new Error('The UNLOAD is not well formed.');
  for await (const _ of objectsAt(target).list('')) throw new Error(`HIVE_PATH_ALREADY_EXISTS: ${target}`);
  const DataScannedInBytes = readdirSync(folder).reduce(
    (sum, name) => sum + statSync(join(folder, name)).size,
    0,
  );
  const isPartitioned = options.includes("partitioned_by = ARRAY['part']");
  const layout = isPartitioned ? 'PARTITION_BY (part)' : 'PER_THREAD_OUTPUT';
  const output = join(folder, 'output');
  const { rowsChanged } = await connection.run(
    `COPY (FROM (${select}) ORDER BY random()) TO '${output}' (FORMAT parquet, ${layout})`,
  );
  if (rowsChanged === 0) return { DataScannedInBytes };
  if (readdirSync(output).length > MOST_PARTITIONS) throw new Error('HIVE_TOO_MANY_OPEN_PARTITIONS');

  const written = readdirSync(output, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.parquet'),
  );
  const urls = written.map((path) => target + path.replace(basename(path), randomUUID()));
  const DataManifestLocation = `${OutputLocation}${randomUUID()}-manifest.csv`;
  may([...urls, DataManifestLocation].map((url) => ['s3:PutObject', s3Arn(url)]));
  await Promise.all([
    ...urls.map((url, at) => objectsAt(url).upload('', join(output, written[at] as string))),
    objectsAt(`${urls[0]}-abandoned`).upload('', join(output, written[0] as string)),
    objectsAt(DataManifestLocation).put('', Buffer.from(`${urls.join('\n')}\n`)),
  ]);
  return { DataScannedInBytes, DataManifestLocation };
}
