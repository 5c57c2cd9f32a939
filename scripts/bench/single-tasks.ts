/**
 * The work that one task does for a whole crawl, at sizes that cannot be crawled here. The code is the real one, and the
 * store makes up what it is asked for.
 *
 * usage: node scripts/bench/single-tasks.ts start LINES [SHAPE] | inbox SEEDS LANES | round LANES
 *        | commits ROUNDS LANES [unskipped] | sweep ROUNDS LANES SHARDS
 */
import type { StepPlan } from '../../shared/crawl/protocol/crawl-state.ts';
import { nextPlan } from '../../shared/crawl/protocol/planning.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { packText } from '../../shared/storage/stored-json.ts';
import { planFirstStage, sweep } from './single-tasks/commits.ts';
import { megabytes, peak } from './single-tasks/figures.ts';
import { readInboxes, startDrop } from './single-tasks/seeds.ts';

const objectKey = (task: number): string =>
  `round/000100-${String(task).padStart(6, '0')}-5f0c2a9e41b7/outbox`;

/** The worst case: every lane sent links to every other. */
function openRound(count: number): void {
  const lanes = [...Array(count).keys()];
  const plan = {
    step: { kind: 'round', tasks: lanes.map((lane) => ({ lane, pages: 1, renders: 1 })) },
    settings: settingsSchema.parse({}),
    lanes: lanes.map(() => ({ inbox: [], counts: {} })),
    startedAt: 0,
    round: 1,
  };
  const began = performance.now();
  let [current, json] = [plan as unknown as StepPlan, ''];
  for (let round = 0; round < 2; round++) {
    const finished = lanes.map((from) => {
      const mail = lanes.map((to) => [to, { key: objectKey(from), offset: 30_000 * to, length: 30_000 }]);
      return { key: '', result: JSON.parse(JSON.stringify({ mail, unread: [], state: { counts: {} } })) };
    });
    json = JSON.stringify(nextPlan(current, finished, { stop: false, generation: 0 }, 0));
    packText(json);
    current = JSON.parse(json);
  }
  const seconds = (performance.now() - began) / 2000;
  console.log(
    `a round of ${count} lanes: ${seconds.toFixed(1)} s; a plan of ${megabytes(json.length)}; peak ${peak()}`,
  );
}

const [step, ...given] = process.argv.slice(2);
const [size = 0, lanes = 1, shards = 0] = given.map(Number);
if (step === 'start') await startDrop(size, given[1]);
else if (step === 'inbox') await readInboxes(size, lanes);
else if (step === 'round') openRound(size);
else if (step === 'commits') await planFirstStage(size, lanes, given[2] !== 'unskipped');
else if (step === 'sweep') await sweep(size, lanes, shards);
else throw new Error('Give start, inbox, round, commits or sweep, and a size.');
