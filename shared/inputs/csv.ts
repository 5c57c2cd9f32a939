/** Cuts the lines of a user's table into cells: for seeds, a query's rows and discovery's examples and terms. */
import { parse } from 'csv-parse/sync';

export const SEPARATORS: readonly string[] = [',', ';', '\t', '|'];
/** Splits nothing: a list has one column, whose values may hold any of the separators. */
export const NO_SEPARATOR = '\0';
/** How much of a file is looked at to find its separator and its header. */
export const SAMPLE_LINES = 200;
const BATCH_CHARACTERS = 200_000;

export interface CsvRecord {
  /** Where it starts, from 1. */
  line: number;
  /** Trimmed. */
  cells: string[];
  /** It is one line at or after a quote that does not close, cut at every separator. */
  isBroken?: boolean;
}

/** Excel may name the separator on a first line of its own. */
export function namedSeparator(line: string): string | undefined {
  return /^\s*"?sep=(.)"?$/.exec(line)?.[1];
}

/** Takes lines and gives records, a batch at a time, so that a file of any size passes in little memory. */
export class CsvReader {
  readonly #separator: string;
  readonly #longestRecord: number;
  #batch: string[] = [];
  #linesBefore = 0;
  #characters = 0;
  #due = BATCH_CHARACTERS;

  /** A quote that stays open for more characters than `longestRecord` never closes. */
  constructor(separator: string, longestRecord: number = BATCH_CHARACTERS) {
    this.#separator = separator;
    this.#longestRecord = longestRecord;
  }

  push(line: string): CsvRecord[] {
    const records = this.#characters > this.#due ? this.#take(false) : [];
    this.#batch.push(line);
    this.#characters += line.length + 1;
    return records;
  }

  end(): CsvRecord[] {
    return this.#take(true);
  }

  #take(isLast: boolean): CsvRecord[] {
    const { records, used } = this.#parse();
    if (used === 0 && !isLast && this.#characters <= this.#longestRecord) {
      this.#due = Math.min(2 * this.#characters, this.#longestRecord);
      return [];
    }
    // The last record may go on in the next batch, unless it has had a whole one.
    const end = isLast || used === 0 ? this.#batch.length : used;
    for (let at = used; at < end; at++) {
      const cells = (this.#batch[at] ?? '').split(this.#separator).map((cell) => cell.trim());
      records.push({ line: this.#linesBefore + at + 1, cells, isBroken: true });
    }
    this.#batch = this.#batch.slice(end);
    this.#linesBefore += end;
    [this.#characters, this.#due] = [0, BATCH_CHARACTERS];
    return records;
  }

  /** The records that end within the batch, and how many lines they take. */
  #parse(): { records: CsvRecord[]; used: number } {
    const records: CsvRecord[] = [];
    let used = 0;
    try {
      parse(`${this.#batch.join('\n')}\n`, {
        delimiter: this.#separator,
        trim: true,
        relax_column_count: true,
        relax_quotes: true,
        on_record: (cells: string[], { lines }) => {
          records.push({ line: this.#linesBefore + used + 1, cells: cells.map((cell) => cell.trim()) });
          used = lines;
          return null;
        },
      });
    } catch {
      // A quote is still open.
    }
    return { records, used };
  }
}

export function* csvRecords(lines: Iterable<string>, separator: string): Generator<CsvRecord> {
  const reader = new CsvReader(separator);
  for (const line of lines) yield* reader.push(line);
  yield* reader.end();
}
