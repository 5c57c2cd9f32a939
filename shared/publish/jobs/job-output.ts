import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import pMap from 'p-map';
import { describeFile } from '../../collection/digests.ts';
import type { CollectionFile } from '../../schema/manifest.ts';
import { type Column, TABLES, type Table } from '../../schema/tables.ts';
import type { Columns, Relation, Relations, Statement } from '../engine/relation.ts';
import type { ScratchDatabase } from '../engine/scratch-database.ts';
import type { PublishTask } from '../publish-task.ts';
import { RowFile } from './row-file.ts';

const ROW_GROUP_BYTES = 16 << 20;
const ROW_GROUP_ROWS = 122_880;
const LIST_FORMAT = "FORMAT csv, DELIMITER '\t', QUOTE '', ESCAPE '', HEADER false";

/** Where a job's files go in the collection. */
export interface Placement {
  /** As in `part-00000`. */
  part: string;
  stagedIn: string;
}

/** The shards of tables and the relations that a job writes. DuckDB and zlib write them while the job goes on. */
export class JobOutput {
  readonly task: PublishTask;
  readonly database: ScratchDatabase;
  readonly placement: Placement;
  /** Whole only once the database's background work is done. */
  readonly files: CollectionFile[] = [];
  readonly #relations: [name: string, writing: Promise<Relation>][] = [];

  constructor(task: PublishTask, database: ScratchDatabase, placement: Placement) {
    this.task = task;
    this.database = database;
    this.placement = placement;
  }

  rowFile(columns: Columns): RowFile {
    return new RowFile(this.database.newPath(), columns);
  }

  addRelation(name: string, statement: Statement): void {
    const writing = this.database.materialize(statement);
    this.database.inBackground(writing);
    this.#relations.push([name, writing]);
  }

  /** The rows have the table's `plainColumns`. */
  addShard(table: Table, rows: RowFile | Statement): void {
    // Only running text, which comes in row files, is much smaller for a slower level.
    const [groupRows, level] =
      rows instanceof RowFile ? [Math.ceil(ROW_GROUP_BYTES / rows.meanRowBytes), 3] : [ROW_GROUP_ROWS, 1];
    const parquet = `FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL ${level}, ROW_GROUP_SIZE ${Math.min(groupRows, ROW_GROUP_ROWS)}`;
    const isList = table.format === 'tsv';
    const { select, inputs } = rows instanceof RowFile ? rows.close() : rows;
    const values = table.columns.map((column) => `${publishedValue(table, column)} AS "${column.name}"`);
    const statement = { select: `SELECT ${values.join(', ')} FROM (${select})`, inputs };
    const write = async (written: string): Promise<void> => {
      const count = await this.database.writeFile(statement, written, isList ? LIST_FORMAT : parquet);
      const path = isList ? await gzipped(written) : written;
      const key = `${table.folder}/${this.placement.part}.${isList ? 'tsv.gz' : 'parquet'}`;
      const [file] = await Promise.all([
        describeFile(key, createReadStream(path)),
        this.task.collection.upload(this.placement.stagedIn + key, path),
      ]);
      this.files.push({ ...file, rows: count });
    };
    this.database.inBackground(write(this.database.newPath()));
  }

  async relations(): Promise<Relations> {
    return Object.fromEntries(await pMap(this.#relations, async ([name, writing]) => [name, await writing]));
  }
}

/** A table's columns as jobs and relations hold them: times in milliseconds, and lists of words joined by spaces. */
export function plainColumns(table: Table): Columns {
  return table.columns.map((column) => {
    const type = isJoined(table, column) ? 'string' : column.type;
    return { name: column.name, type: type === 'timestamp' ? 'bigint' : type };
  });
}

/** The items of an extractor's list may hold spaces. */
function isJoined(table: Table, { type }: Column): boolean {
  return type === 'array<string>' && (table === TABLES.documents || table === TABLES.tokenized);
}

function publishedValue(table: Table, column: Column): string {
  const value = `"${column.name}"`;
  if (isJoined(table, column)) return `if(${value} = '', [], string_split(${value}, ' '))`;
  return column.type === 'timestamp' ? `epoch_ms(${value})::TIMESTAMP_MS` : value;
}

/** Several times as fast as DuckDB's own gzip. */
async function gzipped(path: string): Promise<string> {
  const gzip = createGzip({ level: 2, chunkSize: 1 << 18 });
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), gzip, createWriteStream(`${path}.gz`));
  return `${path}.gz`;
}
