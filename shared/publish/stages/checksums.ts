import pMap from 'p-map';
import { describeFile } from '../../collection/digests.ts';
import type { StoredObject } from '../../storage/interfaces.ts';
import { batchesOf, type Stage } from '../shuffle/stage.ts';

const ARCHIVES_PER_TASK = 1024;

export const digestArchives: Stage<StoredObject[]> = {
  async plan({ crawled, limits }): Promise<StoredObject[][]> {
    const most = 64 * limits.weight;
    return batchesOf((await crawled()).archives, ({ size }) => size + most / ARCHIVES_PER_TASK, most);
  },
  async run(shard, archives): Promise<void> {
    const digest = async ({ key }: StoredObject): Promise<void> => {
      const file = describeFile(key, shard.collection.stream(key));
      shard.scratch.expect(file);
      await file;
    };
    await pMap(archives, digest, { concurrency: 8 });
  },
};
