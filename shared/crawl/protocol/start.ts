import { createHash, randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../errors.ts';
import { BUDGETS, type Budgets, MOST_LANES, type Settings } from '../../schema/settings.ts';
import { GrowingObject } from '../../storage/growing-object.ts';
import { domainOf } from '../../web/urls.ts';
import { bundleMessages } from '../lane-state/messages.ts';
import {
  ALL_CRAWLS,
  type ArchiveFile,
  changeControl,
  markRunning,
  readControl,
  readCrawl,
  readPlan,
  type StepPlan,
} from './crawl-state.ts';
import { deliver, planCrawling } from './planning.ts';
import type { Platform } from './platform.ts';
import { openStep } from './tick.ts';
import { noUsage } from './usage.ts';

export interface CrawlStart {
  seeds: string[];
  settings: Settings;
  /** When the settings name no number of lanes, and it is not to follow from the seeds. */
  defaultLanes?: number;
  /** An earlier collection to refresh, with its WARC files in `archives`. */
  since?: string;
  /** In the order in which they were written. With no seeds, these are read in place of the network. */
  archives?: (ArchiveFile & { size: number })[];
}

const DOMAINS_PER_LANE = 50;
const IMPORT_BYTES = 64 << 20;
const SEEDS_AT_ONCE = 100_000;
/** A turn takes in whole bundles, and a seed costs it more than a link. */
const SEEDS_PER_BUNDLE = 2500;

/** Starts a crawl, unless it has been started. */
export async function startCrawl(platform: Platform, crawl: string, start: CrawlStart): Promise<void> {
  if (await readCrawl(platform.records, crawl)) return;
  const { seeds, since, archives = [] } = start;
  const lanes = start.settings.lanes ?? start.defaultLanes ?? lanesForSeeds(start);
  const now = platform.clock.now();
  const plan: StepPlan = {
    step: { kind: 'import', tasks: groupArchives(archives) },
    settings: { ...start.settings, lanes },
    source: seeds.length > 0 ? 'network' : 'archive',
    since,
    inputs: digestOf(start),
    generation: 0,
    round: 0,
    lanes: Array.from({ length: lanes }, () => ({ inbox: [], counts: {} })),
    published: {},
    limitsReached: [],
    usage: noUsage(),
    startedAt: now,
  };
  const bundles = new GrowingObject(`seeds/${randomUUID()}`);
  const atOnce = Math.min(SEEDS_AT_ONCE, SEEDS_PER_BUNDLE * lanes);
  for (let at = 0; at < seeds.length; at += atOnce) {
    const entries = seeds.slice(at, at + atOnce).map((url) => ({ url, depth: 0, via: 'seed' as const }));
    deliver(plan, bundleMessages(entries, lanes, bundles));
  }
  await bundles.write(platform.work(crawl));
  if (archives.length === 0) plan.step = planCrawling(plan, false, now);

  await platform.records.put(ALL_CRAWLS, crawl, { startedAt: now }, 0);
  await markRunning(platform.records, crawl, 0);
  await openStep(platform, crawl, plan, undefined);
}

/** Lets a stopped crawl go on, or one with larger budgets. Any other change is refused. */
export async function reopenCrawl(platform: Platform, crawl: string, start: CrawlStart): Promise<void> {
  const record = await readCrawl(platform.records, crawl);
  if (!record) return;
  const plan = await readPlan(platform.work(crawl), record.value);
  const control = await readControl(platform.records, crawl);
  const settings = { ...plan.settings, ...control.budgets };
  refuseChanges(plan, settings, start);

  const budgets = Object.fromEntries(BUDGETS.map((name) => [name, start.settings[name]])) as Budgets;
  const raised = BUDGETS.some((name) => budgets[name] > settings[name]);
  const failed = plan.laneError !== undefined || (plan.step.kind === 'end' && plan.step.error !== undefined);
  if (!raised && !control.stop && !failed) return;
  const generation = control.generation + 1;
  await markRunning(platform.records, crawl, generation);
  await changeControl(platform.records, crawl, () => ({ stop: false, generation, budgets }));
  await platform.queue.send([{ kind: 'tick', crawl }]);
}

function refuseChanges(plan: StepPlan, stored: Settings, start: CrawlStart): void {
  const given: Settings = JSON.parse(
    JSON.stringify({ ...start.settings, lanes: start.settings.lanes ?? stored.lanes }),
  );
  const changes = (Object.keys({ ...stored, ...given }) as (keyof Settings)[])
    .filter((name) => {
      const budget = BUDGETS.find((known) => known === name);
      return budget ? given[budget] < stored[budget] : !isDeepStrictEqual(given[name], stored[name]);
    })
    .map((name) => `${name} was ${shown(stored[name])} and is now ${shown(given[name])}`);
  if (digestOf(start) !== plan.inputs) changes.unshift('the seeds or archives are not the same');
  if (changes.length === 0) return;
  throw new InputError(
    `A different crawl is already here: ${changes.join('; ')}. ` +
      'To resume it, repeat its command; only budgets may be raised. For a new crawl, choose another --out.',
  );
}

function shown(value: unknown): string {
  return JSON.stringify(value) ?? 'not set';
}

/** The digest of the JSON `[seeds, archives]`. Paths are left out, so that a folder can be moved between runs. */
function digestOf({ seeds, archives = [] }: CrawlStart): string {
  const digest = createHash('sha256').update('[[');
  for (const [at, seed] of seeds.toSorted().entries())
    digest.update(`${at > 0 ? ',' : ''}${JSON.stringify(seed)}`);
  return digest.update(`],${JSON.stringify(archives.map(({ key, size }) => [key, size]))}]`).digest('hex');
}

function lanesForSeeds({ seeds, settings }: CrawlStart): number {
  const domains = new Set<string>();
  for (const seed of seeds) {
    if (domains.add(domainOf(new URL(seed).hostname)).size === MOST_LANES * DOMAINS_PER_LANE) break;
  }
  const spreads = settings.scope === 'any' || settings.rules.length > 0 || settings.discovery;
  return Math.max(spreads ? 4 : 1, Math.ceil(domains.size / DOMAINS_PER_LANE));
}

function groupArchives(archives: NonNullable<CrawlStart['archives']>): ArchiveFile[][] {
  const groups: ArchiveFile[][] = [];
  let bytes = IMPORT_BYTES;
  for (const { location, key, size } of archives) {
    if (bytes >= IMPORT_BYTES) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1)?.push({ location, key });
    bytes += size;
  }
  return groups;
}
