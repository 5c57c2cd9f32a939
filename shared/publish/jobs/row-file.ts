import { appendFileSync } from 'node:fs';
import { sqlColumns, sqlPath, sqlText } from '../../collection/database.ts';
import type { Columns } from '../engine/relation.ts';

const BUFFER_BYTES = 1 << 20;
/** Next to no text has it, so next to none needs escaping. */
const QUOTE = '\x02';

/** Rows on their way from JavaScript to DuckDB. They pass through a scratch file, not through memory. */
export class RowFile {
  readonly path: string;
  readonly #columns: Columns;
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  #format: 'json' | 'tsv' = 'json';
  #filled = 0;
  #rows = 0;
  #bytes = 0;
  #longest = 0;

  constructor(path: string, columns: Columns) {
    this.path = path;
    this.#columns = columns;
  }

  get meanRowBytes(): number {
    return (this.#bytes + 1) / (this.#rows + 1);
  }

  add(row: object): void {
    const json = JSON.stringify(row);
    // A script can leave half a surrogate pair in a page, and UTF-8 has no place for it.
    this.#addRow(`${json.includes('\\ud') ? JSON.stringify(row, wellFormed) : json}\n`);
  }

  /** A row of a document's ID and a text, which is copied as it is. */
  addText(docId: string, text: string | Buffer): void {
    this.#format = 'tsv';
    const quoted = text.includes(QUOTE) ? text.toString().replaceAll(QUOTE, QUOTE + QUOTE) : text;
    this.#addRow(`${docId}\t${QUOTE}`, quoted, `${QUOTE}\n`);
  }

  /** In place of `add`, where rows are very many: the values with tabs between, and none of them null. */
  addLine(line: string): void {
    this.#format = 'tsv';
    this.#addRow(`${line}\n`);
  }

  /** Gives the SELECT that reads the rows. */
  close(): string {
    this.#flush();
    const source = `${sqlPath(this.path)}, columns = ${sqlColumns(this.#columns)}, hive_partitioning = false`;
    const longest = Math.max(1 << 20, this.#longest + 1);
    if (this.#format === 'json') {
      return `FROM read_json(${source}, format = 'newline_delimited', maximum_object_size = ${longest})`;
    }
    return `FROM read_csv(${source}, delim = '\t', quote = '${QUOTE}', escape = '${QUOTE}', new_line = '\\n',
      header = false, auto_detect = false, max_line_size = ${longest}, buffer_size = ${2 * longest}, force_not_null = [${this.#columns.map(({ name }) => sqlText(name)).join(', ')}])`;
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
      appendFileSync(this.path, piece);
      return Buffer.byteLength(piece);
    }
    if (typeof piece !== 'string') this.#buffer.set(piece, this.#filled);
    const written = typeof piece === 'string' ? this.#buffer.write(piece, this.#filled) : piece.length;
    this.#filled += written;
    return written;
  }

  #flush(): void {
    appendFileSync(this.path, this.#buffer.subarray(0, this.#filled));
    this.#filled = 0;
  }
}

function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}
