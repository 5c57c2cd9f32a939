/** A lane's committed turns form a chain, from the last back to the first. */
import pMap from 'p-map';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { readJson } from '../../storage/stored-json.ts';
import type { Commit, StepPlan, TurnResult } from './crawl-state.ts';

/** One slow site takes 288 turns a day, and reading them one by one would outlast a task. */
export const COMMITS_PER_READ = 32;

/** What the turn after this one repeats in its own result. */
export function commitsToRepeat(key: string, result: TurnResult): Commit[] {
  const commits = commitsIn(key, result);
  return commits.length < COMMITS_PER_READ ? commits : [];
}

/** Every committed turn, by round and then by lane. */
export async function readCommits(work: ObjectStore, plan: StepPlan): Promise<Commit[]> {
  const readLane = async ({ commit }: StepPlan['lanes'][number]): Promise<Commit[]> => {
    const commits: Commit[] = [];
    for (let key = commit; key; key = commits.at(-1)?.previous) {
      commits.push(...commitsIn(key, await readJson(work, key)));
    }
    return commits;
  };
  return (await pMap(plan.lanes, readLane, { concurrency: 64 })).flat().sort((a, b) => a.round - b.round);
}

function commitsIn(key: string, { previous, round, pack, archive, earlier = [] }: TurnResult): Commit[] {
  return [{ key, previous, round, pack, archive }, ...earlier];
}
