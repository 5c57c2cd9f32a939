/** Going on with a crawl that exists: to retry what failed, after a stop, or with other settings or more seeds. */
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../errors.ts';
import type { DiscoverySettings } from '../../schema/discovery-settings.ts';
import { BUDGETS, type Settings } from '../../schema/settings.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import {
  CHANGEABLE,
  type ChangeableSettings,
  type Control,
  type CrawlRecord,
  changeControl,
  markRunning,
  readControl,
  readCrawl,
  readPlan,
  type StepPlan,
  settingsUnder,
  totalCounts,
} from './crawl-state.ts';
import type { Platform } from './platform.ts';
import { digestOfInputs, readSeeds, storeSeeds } from './seeds.ts';
import type { CrawlStart } from './start.ts';

/** The command again: all of the settings and, unless they are to stay as they are, all of the seeds. */
export type CrawlRepeat = Omit<CrawlStart, 'seeds'> & { seeds?: string[] };

export interface ReopeningHost {
  /** What a user does to start another crawl, for the message that refuses a change. */
  forNewCrawl?: string;
  /** Called when the crawl will go on, before any of its tasks can. */
  prepare?(generation: number): Promise<void>;
}

/** Version 1 of the state did not count the URLs that are worth another try, so these outcomes stand in. */
const FAILURES = ['network_error', 'timeout', 'rate_limited', 'robots_unreachable', 'http_error'];

/**
 * Lets a crawl go on, whether it is running, interrupted or finished, and says whether there was anything to do.
 * A finished one publishes again. Rejects with an `InputError` that names each change that is not allowed.
 */
export async function reopenCrawl(
  platform: Platform,
  crawl: string,
  repeat: CrawlRepeat,
  host: ReopeningHost = {},
): Promise<boolean> {
  const record = (await readCrawl(platform.records, crawl))?.value;
  if (!record) return false;
  const work = platform.work(crawl);
  const plan = await readPlan(work, record);
  const control = await readControl(platform.records, crawl);
  const stored = settingsUnder(plan.settings, control);
  const given: Settings = JSON.parse(
    JSON.stringify({ ...repeat.settings, lanes: repeat.settings.lanes ?? stored.lanes }),
  );
  // The default was once `listed`, so the very command that began such a crawl now says `guess`.
  if (stored.sitemaps === 'listed' && given.sitemaps === 'guess') given.sitemaps = 'listed';
  const harvestProblem = reconcileHarvest(stored, given);
  const changed = (Object.keys({ ...stored, ...given }) as (keyof Settings)[]).filter(
    (name) => !isDeepStrictEqual(given[name], stored[name]),
  );
  const { added, problem } = await compareSeeds(work, plan, control, repeat);
  refuse(problem ?? harvestProblem, changed, stored, given, host);

  const mayFindMore = (name: keyof Settings): boolean =>
    name === 'include' ||
    name === 'exclude' ||
    (name === 'discovery' && harvestBudget(given) > harvestBudget(stored)) ||
    BUDGETS.some((budget) => budget === name && given[budget] > stored[budget]);
  const hasChanged = plan.sealedAt === undefined ? changed.length > 0 : changed.some(mayFindMore);
  if (!hasChanged && added.length === 0 && !control.stop && !isWorthRetrying(record, plan, control))
    return false;

  const generation = control.generation + 1;
  const settings = Object.fromEntries(CHANGEABLE.map((name) => [name, given[name]])) as ChangeableSettings;
  const seeds = [...(control.seeds ?? []), ...(await storeSeeds(work, 'added', added, plan.lanes.length))];
  await host.prepare?.(generation);
  await markRunning(platform.records, crawl, generation);
  await changeControl(platform.records, crawl, () => ({ stop: false, generation, settings, seeds }));
  await platform.queue.send([{ kind: 'tick', crawl }]);
  return true;
}

function harvestBudget({ discovery }: Settings): number {
  return discovery?.harvest ? discovery.harvestPages : 0;
}

/** A discovery from before there were harvests has no settings for one, and has not stored how its forms are sent. */
function reconcileHarvest({ discovery: stored }: Settings, given: Settings): string | undefined {
  if (!stored || stored.harvest !== undefined || !given.discovery) return undefined;
  if (given.discovery.harvest) return 'an earlier version of Sitefold began it, so it cannot be harvested';
  given.discovery = withoutHarvest(given.discovery) as DiscoverySettings;
  return undefined;
}

function withoutHarvest({
  harvest,
  harvestPages,
  ...others
}: Partial<DiscoverySettings> = {}): Partial<DiscoverySettings> {
  return others;
}

function isWorthRetrying({ version }: CrawlRecord, plan: StepPlan, control: Control): boolean {
  const { step, laneError, limitsReached, source } = plan;
  if (laneError !== undefined || (step.kind === 'end' && step.error !== undefined)) return true;
  const isSpent = limitsReached.includes('maxPages') || limitsReached.includes('maxMinutes');
  if (step.kind !== 'end' || control.generation > plan.generation || isSpent || source === 'archive')
    return false;
  const counts = totalCounts(plan);
  const names = version > 1 ? ['failed', 'unreached'] : FAILURES.map((outcome) => `outcome.${outcome}`);
  return names.some((name) => counts[name]);
}

async function compareSeeds(
  work: ObjectStore,
  { inputs }: StepPlan,
  control: Control,
  { seeds, archives }: CrawlRepeat,
): Promise<{ added: string[]; problem?: string }> {
  const isFirst = (some: string[]): boolean => digestOfInputs(some, archives) === inputs;
  if (!seeds || (!control.seeds?.length && isFirst(seeds))) return { added: [] };
  const earlier = await readSeeds(work, isFirst, control.seeds ?? []);
  if (!earlier) return { added: [], problem: 'the archives or --since are not the same' };
  const added = new Set(seeds);
  const dropped = earlier.filter((seed) => !added.delete(seed));
  const more = dropped.length > 1 ? ` and ${dropped.length - 1} more` : '';
  return { added: [...added], problem: dropped[0] && `this command lacks its seed ${dropped[0]}${more}` };
}

function refuse(
  problem: string | undefined,
  changed: (keyof Settings)[],
  stored: Settings,
  given: Settings,
  { forNewCrawl = 'choose another --out' }: ReopeningHost,
): void {
  const shown = (value: unknown): string => JSON.stringify(value) ?? 'not set';
  const mayChange = (name: keyof Settings): boolean =>
    name === 'discovery'
      ? isDeepStrictEqual(withoutHarvest(stored.discovery), withoutHarvest(given.discovery))
      : CHANGEABLE.some((changeable) => changeable === name);
  const problems = changed
    .filter((name) => !mayChange(name))
    .map((name) => `${name} was ${shown(stored[name])} and is now ${shown(given[name])}`);
  if (problem) problems.unshift(problem);
  if (problems.length === 0) return;
  throw new InputError(
    `A different crawl is already here: ${problems.join('; ')}. To go on with it, repeat its command. ` +
      'You may add seeds, and change the budgets, --include, --exclude, --delay, --contact, --fetch-timeout and --harvest. ' +
      `For a new crawl, ${forNewCrawl}.`,
  );
}
