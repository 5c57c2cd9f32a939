import type { ObjectStore } from '../../storage/interfaces.ts';
import { packText, unpackText } from '../../storage/stored-json.ts';
import { type Column, columnsOf, noteTypes, type SeenType } from '../plan/column-types.ts';
import type { Row } from '../plan/plan.ts';

const PART_LENGTH = 1 << 20;

export interface PartsState {
  parts: number;
  types: SeenType[];
}

function keyOf(part: number): string {
  return `rows/${String(part).padStart(8, '0')}.jsonl.gz`;
}

/** The rows of a result in order, or those of its first `parts` parts. */
export async function* readRows(output: ObjectStore, parts = Infinity): AsyncIterable<Row> {
  for await (const { key } of output.list('rows/')) {
    if (!key.endsWith('.gz') || (parts < Infinity && key >= keyOf(parts))) continue;
    for (const line of unpackText(await output.get(key)).split('\n')) if (line) yield JSON.parse(line);
  }
}

/** Writes a result as numbered parts, and learns the columns' types from its values. */
export class PartWriter {
  readonly #output: ObjectStore;
  readonly #names: string[];
  readonly #state: PartsState;
  #text = '';

  constructor(output: ObjectStore, names: string[], state: PartsState) {
    this.#output = output;
    this.#names = names;
    this.#state = state;
  }

  async add(row: Row): Promise<void> {
    noteTypes(this.#state.types, this.#names, row);
    this.#text += `${JSON.stringify(row)}\n`;
    if (this.#text.length >= PART_LENGTH) await this.flush();
  }

  async flush(): Promise<void> {
    if (this.#text === '') return;
    await this.#output.put(keyOf(this.#state.parts), packText(this.#text));
    this.#state.parts++;
    this.#text = '';
  }

  /** Removes what a killed slice wrote past the end. */
  async finish(): Promise<Column[]> {
    await this.flush();
    const keys = (await Array.fromAsync(this.#output.list('rows/'))).map(({ key }) => key);
    await this.#output.delete(keys.filter((key) => key >= keyOf(this.#state.parts) || !key.endsWith('.gz')));
    return columnsOf(this.#state.types, this.#names);
  }
}
