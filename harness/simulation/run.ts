import { LONGEST_OUTAGE_MS } from '../../shared/crawl/sources/outages.ts';
import { messageOf } from '../../shared/errors.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { ASSETS_PER_DELAY } from '../../shared/web/politeness/limits.ts';
import { Operator } from './operator.ts';
import { lightPublisher, realPublisher } from './publishers.ts';
import { type Scenario, UNDISTURBED } from './scenario.ts';
import { DELAY_MS, EXCLUDE, LONE_SITE, MAX_DEPTH, SEEDS, SLOW_HOST } from './small-web.ts';
import { type Request, World } from './world.ts';

interface Simulation {
  world: World;
  output: string[];
  problems: string[];
}

/** Any host comes through an outage of this length, even one that is met first in it. A longer one takes the command again. */
const RIDDEN_OUT_MS = 40_000;
const LONGEST_RUN_MS = 12 * 3_600_000;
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
  const { output, problems } = await baseline;
  const run = await simulate(scenario);
  const expected = output.map((line) => comparable(line, scenario));
  run.output = run.output.map((line) => comparable(line, scenario));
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

/** Returns how the crawl ended. */
async function operate(world: World, { lanes, cutShort, seed, outage }: Scenario): Promise<string> {
  const user = new Operator(world);
  const whole = { seeds: SEEDS, settings: { ...SETTINGS, lanes } };
  const part = {
    budget: { ...whole, settings: { ...whole.settings, maxPages: 7 } },
    patterns: { ...whole, settings: { ...whole.settings, exclude: [EXCLUDE, '[ab]\\.test/[12]'] } },
    seeds: { ...whole, seeds: SEEDS.filter((url) => !url.startsWith(LONE_SITE)) },
    stop: whole,
  };
  await user.start(cutShort ? part[cutShort] : whole);
  if (cutShort === 'stop') {
    await world.time.sleep(seed % 20_000);
    await user.stop();
  }
  if (cutShort) {
    await user.awaitEnd();
    await user.reopen(whole);
  }
  let status = await user.awaitEnd();
  if (outage && outage.ms > RIDDEN_OUT_MS) {
    await world.time.sleep(outage.ms);
    await user.reopen(whole);
    status = await user.awaitEnd();
  }
  return status?.error ?? `${status?.state}`;
}

/**
 * A host that is met late may get links before its seed, and the stand-in for the browser breaks the lines of a
 * template's founder at every link. A URL that seemed to fail by itself, or was given up, comes later in its site.
 */
function comparable(line: string, { outage }: Scenario): string {
  const [, head, json] = /^(document \S+) (.*)/.exec(line) ?? [];
  if (!outage || !json) return line;
  const [archived, digest, text, links, ...place] = JSON.parse(json);
  const keepsOrder = outage.kind !== 'silence' && outage.ms < LONGEST_OUTAGE_MS;
  return `${head} ${JSON.stringify([archived, digest, text.replaceAll('\n', ' '), links, keepsOrder && place])}`;
}

/** A worker that sleeps past its lease may send one more request, which no protocol can hold back. */
function* hasteIn(requests: Request[]): Iterable<string> {
  const live = requests.filter(({ byStaleWorker }) => !byStaleWorker);
  for (const [host, all] of Map.groupBy(live, ({ url }) => new URL(url).host)) {
    for (const [index, { url, began }] of all.entries()) {
      const gap = began - (all[index - 1]?.ended ?? 0);
      const isSlow = host === SLOW_HOST.name && !url.endsWith('/robots.txt');
      const delay = url.endsWith('.css') ? DELAY_MS / ASSETS_PER_DELAY : DELAY_MS;
      if (gap < (isSlow ? SLOW_HOST.crawlDelayMs : delay)) yield `${url} was asked for after ${gap} ms`;
    }
  }
}
