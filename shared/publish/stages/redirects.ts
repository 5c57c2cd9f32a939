import { urlOfKey } from '../../schema/keys.ts';
import { joinGroups } from '../shuffle/join.ts';
import type { Range } from '../shuffle/runs.ts';
import type { Shard } from '../shuffle/shard.ts';
import type { Stage } from '../shuffle/stage.ts';

/** Each round doubles the hops followed. An alias that is still moving after 64, as in a loop, leads nowhere. */
const ROUNDS = 7;

export function emitAlias(shard: Shard, alias: string, target: string): void {
  shard.emit('hops', `${alias}\t\t${target}\t`);
  shard.emit('hops', `${target}\t${alias}`);
}

/** Moves each alias on to where its target leads. The output is the number that moved. */
const followHops: Stage<Range, number, number> = {
  reads: 'hops',
  async run(shard, range): Promise<number> {
    let moved = 0;
    await joinGroups(shard, 'hops', range, {
      head([alias, , target, isFinal]) {
        if (isFinal) shard.emit('hops', `${alias}\t\t${target}\tfinal`);
      },
      member([target, alias = ''], head) {
        if (head) {
          emitAlias(shard, alias, head[2] as string);
          moved++;
        } else {
          shard.emit('hops', `${alias}\t\t${target}\tfinal`);
          shard.emit('names', `${target}\t${alias}`);
        }
      },
    });
    return moved;
  },
  isNeeded: (previous) => previous.some((moved) => moved > 0),
};

export const REDIRECT_STAGES = Array.from({ length: ROUNDS }, () => followHops);

/** Tells the links to a document, and those to each of its aliases, the document's ID. */
export const nameAliases: Stage = {
  reads: 'names',
  run: (shard, range) =>
    joinGroups(shard, 'names', range, {
      head: ([key, , docId]) => shard.emit('targets', `${key}\t\t${docId}\t`),
      member([key = '', alias], head) {
        if (head) shard.emit('targets', `${alias}\t\t${head[2]}\t${urlOfKey(key)}`);
      },
    }),
};
