/**
 * Names the columns and statistics in which two collections differ, of those that both have.
 *
 *   node scripts/bench/differences.ts COLLECTION OTHER
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { openCollection } from '../../shared/collection/reader.ts';
import { STATISTICS_KEY } from '../../shared/publish/report/statistics.ts';

export async function differences(folder: string, other: string): Promise<string[]> {
  const [ours, theirs] = [await fingerprintsOf(folder), await fingerprintsOf(other)];
  return [...ours]
    .filter(([name, value]) => theirs.has(name) && !isDeepStrictEqual(value, theirs.get(name)))
    .map(([name]) => name);
}

/** For each column, a sum of hashes of its values with their rows' places, so that the order counts too. */
async function fingerprintsOf(folder: string): Promise<Map<string, unknown>> {
  await using collection = await openCollection(folder);
  const { counts, ...figures } = JSON.parse(readFileSync(join(folder, STATISTICS_KEY), 'utf8'));
  const found = Object.entries({ ...counts, ...figures }).map(([name, value]) => [
    `statistics.${name}`,
    value,
  ]);
  for (const { name } of await collection.rows<{ name: string }>('SHOW TABLES')) {
    const [sums = {}] = await collection.rows(
      `SELECT sum(hash(place, COLUMNS(* EXCLUDE place)))::VARCHAR FROM (SELECT *, row_number() OVER () AS place FROM ${name})`,
    );
    found.push(...Object.entries(sums).map(([column, sum]) => [`${name}.${column}`, sum]));
  }
  return new Map(found as [string, unknown][]);
}

if (import.meta.main) {
  const found = await differences(process.argv[2] as string, process.argv[3] as string);
  console.log(found.join('\n') || 'Equal.');
  process.exitCode = found.length > 0 ? 1 : 0;
}
