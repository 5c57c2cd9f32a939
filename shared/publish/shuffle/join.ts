import type { Dataset } from './datasets.ts';
import type { Range } from './runs.ts';
import type { Shard } from './shard.ts';

interface Visitor {
  /** Called once for each head, in the range that holds it. */
  head?(fields: string[]): void;
  member(fields: string[], head: string[] | undefined): void;
}

/** Pairs each line with its group's head, the line whose second field is empty, even if that is in an earlier range. */
export async function joinGroups(
  shard: Shard,
  dataset: Dataset,
  range: Range,
  visit: Visitor,
): Promise<void> {
  const [lead, lines] = await Promise.all([shard.readLead(dataset, range), shard.read(range)]);
  let head = lead.map((line) => line.split('\t')).find((fields) => fields[1] === '');
  for (const line of lines) {
    const fields = line.split('\t');
    if (fields[1] === '') {
      head = fields;
      visit.head?.(fields);
    } else visit.member(fields, head?.[0] === fields[0] ? head : undefined);
  }
}
