import { appendFileSync, createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { sqlColumns, sqlPath, sqlText } from '../../collection/database.ts';
import { describeFile } from '../../collection/digests.ts';
import type { CollectionFile } from '../../schema/manifest.ts';
import { type Column, TABLES, type Table } from '../../schema/tables.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import type { ScratchDatabase } from './scratch-database.ts';

const BUFFER_BYTES = 1 << 20;
const ROW_GROUP_BYTES = 16 << 20;

/** The types that the scratch file holds in a cheaper form, with the SQL that turns them back. */
const STAGED: Partial<Record<Column['type'], { type: Column['type']; convert(value: string): string }>> = {
  timestamp: { type: 'bigint', convert: (value) => `epoch_ms(${value})::TIMESTAMP_MS` },
  'array<string>': {
    type: 'string',
    convert: (value) => `if(${value} = '', [], string_split(${value}, ' '))`,
  },
};

/** One shard of a table or a list. Its rows pass through a scratch file, not through memory. */
export class PartWriter<Row extends object> {
  readonly #table: Table;
  readonly #scratch: ScratchDatabase;
  readonly #path: string;
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  #filled = 0;
  #rows = 0;
  #bytes = 0;
  #longest = 0;

  constructor(table: Table, scratch: ScratchDatabase) {
    this.#table = table;
    this.#scratch = scratch;
    this.#path = scratch.newPath();
  }

  add(row: Row): void {
    const json = JSON.stringify(row);
    // A script can leave half a surrogate pair in a page, and UTF-8 has no place for it.
    this.addLine(json.includes('\\ud') ? JSON.stringify(row, wellFormed) : json);
  }

  /** A row of a document's ID and one value that is JSON already. */
  addEncoded(docId: string, column: keyof Row & string, json: Uint8Array): void {
    this.#addRow(`{"doc_id":"${docId}","${column}":`, json, '}\n');
  }

  /** For lists. */
  addLine(line: string): void {
    this.#addRow(`${line}\n`);
  }

  async publish(collection: ObjectStore, part: string): Promise<CollectionFile> {
    this.#flush();
    const isList = this.#table.format === 'tsv';
    const key = `${this.#table.folder}/${part}.${isList ? 'tsv.gz' : 'parquet'}`;
    const finished = this.#scratch.newPath();
    if (isList) await writeGzip(this.#path, finished);
    else await this.#scratch.query(this.#parquetStatement(finished));
    const [file] = await Promise.all([
      describeFile(key, createReadStream(finished)),
      collection.upload(key, finished),
    ]);
    await Promise.all([rm(this.#path), rm(finished)]);
    return { ...file, rows: this.#rows };
  }

  #addRow(...pieces: (string | Uint8Array)[]): void {
    const before = this.#bytes;
    for (const piece of pieces) this.#bytes += this.#write(piece);
    this.#longest = Math.max(this.#longest, this.#bytes - before);
    this.#rows++;
  }

  #write(piece: string | Uint8Array): number {
    const most = typeof piece === 'string' ? 3 * piece.length : piece.length;
    if (this.#filled + most > BUFFER_BYTES) this.#flush();
    if (most > BUFFER_BYTES) {
      appendFileSync(this.#path, piece);
      return Buffer.byteLength(piece);
    }
    if (typeof piece !== 'string') this.#buffer.set(piece, this.#filled);
    const written = typeof piece === 'string' ? this.#buffer.write(piece, this.#filled) : piece.length;
    this.#filled += written;
    return written;
  }

  #flush(): void {
    appendFileSync(this.#path, this.#buffer.subarray(0, this.#filled));
    this.#filled = 0;
  }

  #parquetStatement(target: string): string {
    const { columns } = this.#table;
    // An extractor's lists are arrays, since their items may hold spaces.
    const forms: typeof STAGED =
      this.#table === TABLES.documents || this.#table === TABLES.tokenized
        ? STAGED
        : { timestamp: STAGED.timestamp };
    const values = columns.map(
      ({ name, type }) => `${forms[type]?.convert(`"${name}"`) ?? `"${name}"`} AS "${name}"`,
    );
    const staged = columns.map(({ name, type }) => ({ name, type: forms[type]?.type ?? type }));
    const groupRows = Math.min(122_880, Math.ceil((ROW_GROUP_BYTES * (this.#rows + 1)) / (this.#bytes + 1)));
    return `COPY (
      SELECT ${values.join(', ')} FROM read_json(${sqlPath(this.#path)}, format = 'newline_delimited',
        columns = ${sqlColumns(staged)}, maximum_object_size = ${Math.max(1 << 20, this.#longest + 1)})
    ) TO ${sqlText(target)} (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE ${groupRows})`;
  }
}

function writeGzip(source: string, target: string): Promise<void> {
  const gzip = createGzip({ level: 4, chunkSize: 1 << 18 });
  return pipeline(createReadStream(source, { highWaterMark: 1 << 20 }), gzip, createWriteStream(target));
}

function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}
