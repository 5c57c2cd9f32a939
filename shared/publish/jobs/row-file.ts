import { appendFileSync } from 'node:fs';
import { sqlColumns, sqlPath, sqlText } from '../../collection/database.ts';
import type { Columns } from '../engine/relation.ts';

const PENDING_CHARACTERS = 1 << 15;
/** Next to no text has it, so next to none needs escaping. */
const QUOTE = '\x02';

/** Rows on their way from JavaScript to DuckDB. They pass through a scratch file, not through memory. */
export class RowFile {
  readonly path: string;
  readonly #columns: Columns;
  #format: 'json' | 'tsv' = 'json';
  #pending = '';
  #rows = 0;
  #bytes = 0;
  /** No row is longer. */
  #longest = 1 << 20;

  constructor(path: string, columns: Columns) {
    this.path = path;
    this.#columns = columns;
  }

  get meanRowBytes(): number {
    return (this.#bytes + this.#pending.length + 1) / (this.#rows + 1);
  }

  /** `docId` saves copying the row in order to give it one. */
  add(row: object, docId?: string): void {
    let json = JSON.stringify(row);
    // A script can leave half a surrogate pair in a page, and UTF-8 has no place for it.
    if (json.includes('\\ud')) json = JSON.stringify(row, wellFormed);
    this.#addRow(docId ? `{"doc_id":"${docId}"${json === '{}' ? '' : ','}${json.slice(1)}` : json);
  }

  /** In place of `add`, where rows are very many: values with tabs between, none of them null, each row after `start`. */
  addLines(start: string, lines: string[]): void {
    this.#format = 'tsv';
    if (lines.length > 0) this.#addRow(start + lines.join(`\n${start}`));
  }

  /** A row of a document's ID and a text. Bytes are not decoded. */
  addText(docId: string, text: string | Buffer): void {
    const isPlain = typeof text !== 'string' && !text.includes(QUOTE);
    this.#pending += `${docId}\t${QUOTE}`;
    if (isPlain) this.#flush(text);
    this.addLines(isPlain ? '' : String(text).replaceAll(QUOTE, QUOTE + QUOTE), [QUOTE]);
  }

  /** Gives the SELECT that reads the rows. */
  close(): string {
    this.#flush();
    const source = `${sqlPath(this.path)}, columns = ${sqlColumns(this.#columns)}, hive_partitioning = false`;
    const longest = this.#longest + 8;
    if (this.#format === 'json') {
      return `FROM read_json(${source}, format = 'newline_delimited', maximum_object_size = ${longest})`;
    }
    // In parallel it would guess where rows start, and take a line of a text for one.
    return `FROM read_csv(${source}, delim = '\t', quote = '${QUOTE}', escape = '${QUOTE}', new_line = '\\n',
      parallel = false, header = false, auto_detect = false, max_line_size = ${longest}, buffer_size = ${2 * longest}, force_not_null = [${this.#columns.map(({ name }) => sqlText(name)).join(', ')}])`;
  }

  #addRow(row: string): void {
    this.#rows++;
    this.#pending += `${row}\n`;
    if (this.#pending.length > PENDING_CHARACTERS) this.#flush();
  }

  #flush(...more: Buffer[]): void {
    const bytes = Buffer.concat([Buffer.from(this.#pending), ...more]);
    appendFileSync(this.path, bytes);
    this.#pending = '';
    this.#bytes += bytes.length;
    this.#longest = Math.max(this.#longest, bytes.length);
  }
}

function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}
