import { globSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase, sqlPath, TRINO_DIALECT } from '../../shared/collection/database.ts';
import { noRows, typed } from '../../shared/publish/engine/relation.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { tempFolder } from '../support/folders.ts';
import { contentsOf, publish, web } from '../support/publishing.ts';

const PARTITIONS = 2;

/**
 * Athena's habits without its API, which the stack's tests add: it reads only what is stored, wants an empty folder,
 * gives rows in no order and no file for no rows, limits partitions, and leaves the files of a statement that fails.
 */
async function warehouseIn(root) {
  const database = await openDatabase(root, { threads: '1' });
  onTestFinished(() => database.closeSync());
  const connection = await database.connect();
  await connection.run(TRINO_DIALECT);
  const [failed, ended] = [new Set(), []];

  const tableOf = ([name, { files, columns }]) => {
    const paths = files.map(({ key }) => sqlPath(join(root, key)));
    const rows = `FROM read_parquet([${paths}], hive_partitioning = false)`;
    return `${name} AS (${paths.length > 0 ? typed(rows, columns) : noRows(columns)})`;
  };
  async function unload({ select, inputs, prefix, isPartitioned }) {
    const folder = join(root, prefix);
    expect(globSync('**', { cwd: folder })).toEqual([]);
    mkdirSync(folder, { recursive: true });
    if (!failed.has(select)) {
      failed.add(select);
      writeFileSync(join(folder, 'abandoned.parquet'), 'half a file');
      return { state: 'failed', reason: 'A fault.', isRetryable: true };
    }
    const { rowsChanged } = await connection.run(
      `COPY (WITH ${Object.entries(inputs).map(tableOf)} FROM (${select}) ORDER BY random())
      TO '${folder}' (FORMAT parquet, ${isPartitioned ? 'PARTITION_BY (part)' : 'PER_THREAD_OUTPUT'})`,
    );
    const keys = rowsChanged > 0 ? globSync(`${prefix}**/*.parquet`, { cwd: root }) : [];
    expect(keys.length).toBeLessThanOrEqual(PARTITIONS);
    return { state: 'done', files: keys.map((key) => ({ key, size: statSync(join(root, key)).size })) };
  }
  return {
    failed,
    start: async (statement) => String(ended.push(await unload(statement)) - 1),
    wait: async (id) => ({ ...ended[id], scannedBytes: 1 }),
  };
}

test('the large path gives the rows of the small one, though every statement fails once and planners die', async () => {
  const [since, small, large, root] = [tempFolder(), tempFolder(), tempFolder(), tempFolder()];
  await publish(since, web().slice(10, 70));
  await publish(small, web(), { since });
  const warehouse = await warehouseIn(root);
  await publish(large, web(), {
    since,
    task: { work: new FileObjects(root), warehouse },
    limits: { statementBytes: 0, pageBytes: 300_000, rows: 150, partitions: PARTITIONS },
    dies: (_step, before) => before % 17 === 5,
  });
  expect(await contentsOf(large)).toEqual(await contentsOf(small));
  expect(warehouse.failed.size).toBeGreaterThan(35);
});
