import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { filesOf } from '../../schema/manifest.ts';
import { TABLES, type TableName } from '../../schema/tables.ts';
import type { Edition } from '../edition.ts';

/** Each list's columns, in the order in which they sort it. Together they tell any two lines apart. */
const SORT_COLUMNS = {
  sitelist: [0, 1],
  doclist: [0, 1],
  linklist_out: [0, 2, 4],
  linklist_in: [2, 0, 4],
  anchorlist_out: [0, 1, 2],
  anchorlist_in: [1, 0, 2],
} satisfies Partial<Record<TableName, number[]>>;

/** Names the first line that is out of place in each shard. */
export async function* checkOrders({ manifest, pathOf }: Edition): AsyncGenerator<string> {
  for (const [list, sortColumns] of Object.entries(SORT_COLUMNS) as [TableName, number[]][]) {
    let previous = '';
    for (const { path } of filesOf({ ...manifest, stagedIn: undefined }, list)) {
      let problem: string | undefined;
      await forEachLine(createReadStream(pathOf(path)), (line, number) => {
        const fields = line.split('\t');
        const key = sortColumns.map((column) => fields[column]).join('\t');
        if (fields.length !== TABLES[list].columns.length)
          problem ??= `line ${number} has ${fields.length} columns`;
        else if (key <= previous)
          problem ??= `line ${number} is ${key === previous ? 'repeated' : 'out of order'}`;
        previous = key;
      });
      if (problem) yield `${path}: ${problem}`;
    }
  }
}

/** As Latin-1, in which text compares as its bytes do. */
function forEachLine(
  gzipped: AsyncIterable<Uint8Array>,
  visit: (line: string, number: number) => void,
): Promise<void> {
  return pipeline(gzipped, createGunzip({ chunkSize: 1 << 18 }), async (chunks: AsyncIterable<Buffer>) => {
    let [rest, number] = ['', 0];
    for await (const chunk of chunks) {
      const lines = (rest + chunk.toString('latin1')).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) visit(line, ++number);
    }
    if (rest) visit(rest, number + 1);
  });
}
