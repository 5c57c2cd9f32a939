import { appendFileSync } from 'node:fs';
import { sqlColumns, sqlPath, sqlText } from '../../collection/database.ts';
import type { Columns, Statement } from '../engine/relation.ts';

const PENDING_BYTES = 1 << 18;
/** DuckDB takes 2,048 rows at a time however large they are, but not from two files. */
const FILE_BYTES = 8 << 20;
/** Next to no text has it, so next to none needs escaping. */
const QUOTE = '\x02';

/** Rows on their way from JavaScript to DuckDB. They pass through scratch files, not through memory. */
export class RowFile {
  readonly #path: string;
  readonly #paths = new Set<string>();
  readonly #columns: Columns;
  #format: 'json' | 'tsv' = 'json';
  readonly #pending = Buffer.allocUnsafeSlow(PENDING_BYTES);
  #pendingBytes = 0;
  #rows = 0;
  #bytes = 0;
  /** No row is longer. */
  #longest = 1 << 20;

  constructor(path: string, columns: Columns) {
    this.#path = path;
    this.#columns = columns;
  }

  get meanRowBytes(): number {
    return (this.#bytes + this.#pendingBytes + 1) / (this.#rows + 1);
  }

  /** `docId` saves copying the row in order to give it one. */
  add(row: object, docId?: string): void {
    this.#rows++;
    let json = JSON.stringify(row);
    // A script can leave half a surrogate pair in a page, and UTF-8 has no place for it.
    if (json.includes('\\ud')) json = JSON.stringify(row, wellFormed);
    if (!docId) this.#addRow('', json, '\n');
    else this.#addRow(`{"doc_id":"${docId}"${json === '{}' ? '' : ','}`, json.slice(1), '\n');
  }

  /** In place of `add`, where rows are very many: values with tabs between, none of them null, each row after `start`. */
  addLines(start: string, lines: string[]): void {
    this.#format = 'tsv';
    if (lines.length > 0) this.#addRow(start, lines.join(`\n${start}`), '\n');
  }

  /** A row of a document's ID and a text. Bytes are not decoded. */
  addText(docId: string, text: string | Buffer): void {
    this.#format = 'tsv';
    this.#rows++;
    const escaped = text.includes(QUOTE) ? String(text).replaceAll(QUOTE, QUOTE + QUOTE) : text;
    this.#addRow(`${docId}\t${QUOTE}`, escaped, `${QUOTE}\n`);
  }

  close(): Statement {
    this.#flush();
    const paths = [...this.#paths].map(sqlPath);
    const source = `[${paths.join(', ')}], columns = ${sqlColumns(this.#columns)}, hive_partitioning = false`;
    if (this.#format === 'json')
      return {
        select: `FROM read_json(${source}, format = 'newline_delimited', maximum_object_size = ${this.#longest})`,
      };
    const names = this.#columns.map(({ name }) => sqlText(name));
    // In parallel it would guess where rows start, and take a line of a text for one.
    return {
      select: `FROM read_csv(${source}, parallel = false, auto_detect = false, header = false, force_not_null = [${names}],
        delim = '\t', new_line = '\\n', quote = '${QUOTE}', escape = '${QUOTE}',
        max_line_size = ${this.#longest}, buffer_size = ${2 * this.#longest})`,
    };
  }

  /** In three parts, since joining them would copy the long one. */
  #addRow(start: string, middle: string | Buffer, end: string): void {
    const mostBytes = 3 * (start.length + middle.length + end.length);
    if (this.#pendingBytes + mostBytes > PENDING_BYTES) this.#flush();
    if (mostBytes > PENDING_BYTES) {
      this.#append([start, middle, end].map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
      return;
    }
    const pending = this.#pending;
    let at = this.#pendingBytes + pending.write(start, this.#pendingBytes);
    at += typeof middle === 'string' ? pending.write(middle, at) : middle.copy(pending, at);
    this.#pendingBytes = at + pending.write(end, at);
  }

  #flush(): void {
    this.#append([this.#pending.subarray(0, this.#pendingBytes)]);
    this.#pendingBytes = 0;
  }

  /** Whole rows. */
  #append(parts: Buffer[]): void {
    const path = `${this.#path}-${Math.floor(this.#bytes / FILE_BYTES)}`;
    const before = this.#bytes;
    for (const part of parts) {
      appendFileSync(path, part);
      this.#bytes += part.length;
    }
    this.#paths.add(path);
    this.#longest = Math.max(this.#longest, this.#bytes - before + 1);
  }
}

function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}
