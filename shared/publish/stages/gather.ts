import { rm } from 'node:fs/promises';
import { pMapIterable } from 'p-map';
import { sqlPath } from '../../collection/database.ts';
import { sortable, urlKey } from '../../schema/keys.ts';
import { filesOf, readManifest } from '../../schema/manifest.ts';
import { type Pack, type PackRows, readPackRows } from '../../schema/pack.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { READS_AT_ONCE } from '../shuffle/runs.ts';
import type { Shard } from '../shuffle/shard.ts';
import { batchesOf, type Stage } from '../shuffle/stage.ts';

const INDEX_PAGE = /^([^?]*\/)(?:index\.html?|default\.htm)$/i;
const PACKS_PER_TASK = 1024;

type Source = { packs: (Pack & { order: number })[] } | { earlierFile: string };

/** Brings together all rows about a URL, and those of the index pages that may fold into it. */
export const gatherRows: Stage<Source> = {
  async plan({ task, limits, crawled }): Promise<Source[]> {
    const packs = (await crawled()).packs.map((pack, order) => ({ ...pack, order }));
    const weigh = ({ rows }: Pack): number => rows.size + limits.weight / PACKS_PER_TASK;
    const earlier = task.earlier ? filesOf(await readManifest(task.earlier), 'documents') : [];
    return [
      ...batchesOf(packs, weigh, limits.weight).map((batch) => ({ packs: batch })),
      ...earlier.map(({ path }) => ({ earlierFile: path })),
    ];
  },

  async run(shard, source): Promise<void> {
    if ('earlierFile' in source)
      return gatherEarlier(shard, shard.earlier as ObjectStore, source.earlierFile);
    const read = async (pack: Pack & { order: number }): Promise<[number, PackRows]> => [
      pack.order,
      await readPackRows(shard.work, pack),
    ];
    // Only a URL's last row of each kind counts, so a URL that is refused a million times sends one.
    const latest = new Map<string, string>();
    for await (const [pack, rows] of pMapIterable(source.packs, read, { concurrency: READS_AT_ONCE })) {
      for (const [kind, list] of [
        ['document', rows.documents],
        ['fetch', rows.fetches],
        ['stylesheet', rows.stylesheets],
      ] as const) {
        for (const row of list)
          latest.set(`${row.url}\t${kind}`, `${sortable(pack)}\t${JSON.stringify(row)}`);
      }
      for (const row of rows.templates) {
        shard.emit('sites', `${row.site}\ttemplate\t${sortable(pack)}\t${JSON.stringify(row)}`);
      }
    }
    for (const [name, value] of latest) {
      const url = name.slice(0, name.indexOf('\t'));
      shard.emit('urls', `${urlKey(INDEX_PAGE.exec(url)?.[1] ?? url)}\t${name}\t${value}`);
    }
  },
};

async function gatherEarlier(shard: Shard, earlier: ObjectStore, file: string): Promise<void> {
  const path = shard.scratch.newPath();
  await earlier.download(file, path);
  const columns = 'url, doc_id, content_digest, main_text_digest';
  for (const [url, ...values] of await shard.scratch.query(
    `SELECT ${columns} FROM read_parquet(${sqlPath(path)})`,
  )) {
    shard.emit('history', `${urlKey(String(url))}\tearlier\t${values.join('\t')}`);
  }
  await rm(path);
}
