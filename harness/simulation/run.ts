import { RUNNING } from '../../shared/crawl/protocol/crawl-state.ts';
import type { Platform } from '../../shared/crawl/protocol/platform.ts';
import { reopenCrawl, startCrawl } from '../../shared/crawl/protocol/start.ts';
import { crawlStatus, stopCrawl } from '../../shared/crawl/protocol/status.ts';
import { tickAll } from '../../shared/crawl/protocol/tick.ts';
import { messageOf } from '../../shared/errors.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { lightPublisher, realPublisher } from './publishers.ts';
import { type Scenario, UNDISTURBED } from './scenario.ts';
import { DELAY_MS, EXCLUDE, MAX_DEPTH, SEEDS, SLOW_HOST } from './small-web.ts';
import { type Request, World } from './world.ts';

interface Simulation {
  world: World;
  output: string[];
  problems: string[];
}

const CRAWL = 'simulated';
const MINUTE = 60_000;
const LONGEST_RUN_MS = 12 * 60 * MINUTE;
const SETTINGS = settingsSchema.parse({
  maxDepth: MAX_DEPTH,
  delay: DELAY_MS,
  exclude: [EXCLUDE],
  auditPercent: 0,
});

const undisturbed = new Map<string, Promise<Simulation>>();

/** Runs the scenario, and counts every difference from the undisturbed run in one lane as a problem. */
export async function check(scenario: Scenario): Promise<Simulation> {
  const { poison, publisher } = scenario;
  const key = `${poison} ${publisher}`;
  const baseline = undisturbed.get(key) ?? simulate({ ...UNDISTURBED, poison, publisher });
  undisturbed.set(key, baseline);
  const { output: expected, problems } = await baseline;
  const run = await simulate(scenario);
  run.problems.push(...problems);
  if (run.problems.length === 0 && run.output.join('\n') !== expected.join('\n')) {
    const lost = expected.filter((line) => !run.output.includes(line));
    const gained = run.output.filter(
      (line, index) => !expected.includes(line) || run.output[index - 1] === line,
    );
    run.problems.push(`the output differs: lost ${JSON.stringify(lost)}, gained ${JSON.stringify(gained)}`);
  }
  return run;
}

async function simulate(scenario: Scenario): Promise<Simulation> {
  const world = new World(scenario);
  let ending: string | undefined;
  void operate(world, scenario).then((state) => {
    ending = state;
  });
  await world.time.run(LONGEST_RUN_MS);

  const problems = [...new Set(world.errors.map(messageOf)), ...hasteIn(world.requests)];
  if (ending !== 'published')
    return { world, output: [], problems: [ending ?? 'it never ends', ...problems] };
  try {
    const publisher = scenario.publisher === 'real' ? realPublisher : lightPublisher;
    return { world, output: publisher.output(world.collection), problems };
  } catch (error) {
    return { world, output: [], problems: [messageOf(error), ...problems] };
  }
}

/** Plays the user, who repeats a command that fails, and the minute schedule. Returns how the crawl ended. */
async function operate(world: World, { lanes, cutShort, seed }: Scenario): Promise<string> {
  const { time, records } = world;
  const command = async (work: (platform: Platform) => Promise<unknown>): Promise<void> => {
    while (!(await world.invoke(work)));
  };
  const awaitEnd = async (): Promise<void> => {
    while (records.get(RUNNING)?.size) {
      await time.sleep(MINUTE - (time.now() % MINUTE));
      void world.invoke(tickAll);
    }
  };
  const whole = { seeds: SEEDS, settings: { ...SETTINGS, lanes } };
  const first = cutShort === 'budget' ? { ...whole, settings: { ...whole.settings, maxPages: 7 } } : whole;
  await command((platform) => startCrawl(platform, CRAWL, first));
  if (cutShort === 'stop') {
    await time.sleep(seed % 20_000);
    await command((platform) => stopCrawl(platform, CRAWL));
  }
  if (cutShort) {
    await awaitEnd();
    await command((platform) => reopenCrawl(platform, CRAWL, whole));
  }
  await awaitEnd();
  let ending = '';
  await command(async (platform) => {
    const status = await crawlStatus(platform, CRAWL);
    ending = status?.error ?? `${status?.state}`;
  });
  return ending;
}

/** A worker that sleeps past its lease may send one more request, which no protocol can hold back. */
function* hasteIn(requests: Request[]): Iterable<string> {
  const live = requests.filter(({ byStaleWorker }) => !byStaleWorker);
  for (const [host, all] of Map.groupBy(live, ({ url }) => new URL(url).host)) {
    for (const [index, { url, began }] of all.entries()) {
      const gap = began - (all[index - 1]?.ended ?? 0);
      const isSlow = host === SLOW_HOST.name && !url.endsWith('/robots.txt');
      if (gap < (isSlow ? SLOW_HOST.crawlDelayMs : DELAY_MS)) yield `${url} was asked for after ${gap} ms`;
    }
  }
}
