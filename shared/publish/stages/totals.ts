import { compareText } from '../../schema/keys.ts';
import { addCounts, type TallyRow, type Totals } from '../report/tally.ts';
import { groupsOf, type Range } from '../shuffle/runs.ts';
import type { Stage } from '../shuffle/stage.ts';

/** Extensions, domains and the like have no end, so a figure keeps this many of its most frequent names. */
const MOST_NAMES = 100;

export type ShardTotals = [figure: string, rows: TallyRow[]][];

/** Adds up the shards' tallies. A value is in one range only, so the most frequent overall are among each range's. */
export const sumTallies: Stage<Range, ShardTotals> = {
  reads: 'tallies',
  async run(shard, range): Promise<ShardTotals> {
    const totals: ShardTotals = [];
    for (const [key, rows] of groupsOf(await shard.read(range))) {
      const figure = key.slice(0, key.indexOf(' '));
      const sums = rows.map((row) => row.slice(1).map(Number)).reduce(addCounts);
      if (totals.at(-1)?.[0] !== figure) totals.push([figure, []]);
      totals.at(-1)?.[1].push([JSON.parse(key.slice(figure.length)), ...sums]);
    }
    return totals.map(([figure, rows]) => [figure, ranked(rows)]);
  },
};

export function mergeTotals(shards: ShardTotals[]): Totals {
  const byFigure = Map.groupBy(shards.flat(), ([figure]) => figure);
  return new Map([...byFigure].map(([figure, parts]) => [figure, ranked(parts.flatMap(([, rows]) => rows))]));
}

/** Numbers in their order, and names by their first count. */
function ranked(rows: TallyRow[]): TallyRow[] {
  if (typeof rows[0]?.[0] === 'number') return rows.sort(([a], [b]) => Number(a) - Number(b));
  return rows
    .sort(([a, m = 0], [b, n = 0]) => n - m || compareText(String(a), String(b)))
    .slice(0, MOST_NAMES);
}
