/** The stored state of a crawl: three kinds of record, and the objects that they point to. */

import { InputError } from '../../errors.ts';
import type { PublishStep } from '../../publish/publish-task.ts';
import type { Pack } from '../../schema/pack.ts';
import { BUDGETS, type Budgets, type Settings, settingsSchema } from '../../schema/settings.ts';
import type {
  Locator,
  ObjectStore,
  RecordStore,
  StoredObject,
  StoredRecord,
} from '../../storage/interfaces.ts';
import { readJson } from '../../storage/stored-json.ts';
import type { Span } from '../lane-state/lane-table.ts';
import type { Outbox } from '../lane-state/messages.ts';
import type { SortedRun } from '../lane-state/sorted-run.ts';
import type { Usage } from './usage.ts';

export const STATE_VERSION = 2;

export type Counts = Record<string, number>;

export interface ArchiveFile {
  location: string;
  key: string;
}

/** A crawl is a series of steps. The tasks of a step run in parallel, and the next opens when all are done. */
export type Step =
  | { kind: 'import'; tasks: ArchiveFile[][] }
  | { kind: 'round'; tasks: Allowance[] }
  | { kind: 'merge'; reports: string[] }
  | { kind: 'publish'; step: PublishStep }
  | { kind: 'sweep' }
  | { kind: 'end'; error?: string };

/** A lane's share of the crawl's budgets for one round. */
export interface Allowance {
  lane: number;
  pages: number;
  renders: number;
}

export interface LaneSummary {
  /** The key of the lane's last `TurnResult`. */
  commit?: string;
  inbox: Locator[];
  /** When the lane next has work of its own; absent when it has none. */
  dueAt?: number;
  counts: Counts;
}

/** Everything committed before a step, and the step. Only `tick` writes one. */
export interface StepPlan {
  step: Step;
  settings: Settings;
  /** `build` reads archives in place of the network. */
  source: 'network' | 'archive';
  since?: string;
  /** A digest of the seeds or archives. */
  inputs: string;
  /** The generation of the `Control` record that `settings` follows. */
  generation: number;
  /** The last generation in which `include` or `exclude` changed. */
  filtersChangedIn?: number;
  /** How many of the `Control` record's bundles of seeds have been delivered. */
  seedBundles?: number;
  /** How often hosts that were never reached have been given a last try. */
  lastTries?: number;
  /** Time between an end and a reopening, which does not count against `maxMinutes`. */
  idleMs?: number;
  round: number;
  lanes: LaneSummary[];
  /** The key of the last merge's result, which holds the policy's snapshot. */
  snapshot?: string;
  /** The keys of the results of each finished stage of publishing. */
  published: Record<string, string[]>;
  limitsReached: string[];
  snapshotsBegun?: number;
  /** Where the imported archives are cut or damaged. */
  damagedArchives?: string[];
  /** Why a lane was given up. */
  laneError?: string;
  usage: Usage;
  startedAt: number;
  sealedAt?: number;
}

export interface CrawlRecord {
  version: number;
  step: number;
  kind: Step['kind'];
  tasks: number;
  plan: string;
  /** No task starts before this time. */
  dueAt: number;
  /** When the step's messages were last sent. */
  sentAt: number;
  snapshotsBegun?: number;
  generation: number;
}

/** What users ask of a running or finished crawl. */
export interface Control {
  stop: boolean;
  /** The number of the last snapshot that was asked for. */
  snapshotsAsked?: number;
  /** Raised to reopen the crawl. */
  generation: number;
  settings?: ChangeableSettings;
  /** All that version 1 could change. */
  budgets?: Budgets;
  /** Every seed that has been added since the start. */
  seeds?: Outbox;
}

/** The settings that a later run of the same crawl may change. Of `discovery`, only the harvest may. */
export const CHANGEABLE = [
  ...BUDGETS,
  'include',
  'exclude',
  'delay',
  'contact',
  'fetchTimeout',
  'discovery',
] as const;

export type ChangeableSettings = Pick<Settings, (typeof CHANGEABLE)[number]>;

export function settingsUnder(settings: Settings, control: Control): Settings {
  const changed = control.settings && { contact: undefined, ...control.settings };
  return { ...settings, ...control.budgets, ...changed };
}

/** The lease of one task. The record serves the task of the same index in every step. */
export interface TaskRecord {
  step: number;
  /** Raised by whoever takes the task. Only the holder of the current epoch may commit. */
  epoch: number;
  holder: string;
  leasedUntil: number;
  /** Attempts that vanished, and attempts that reported an error. */
  attempts: number;
  errors: number;
  lastError?: string;
  /** The URL that an isolating turn is working on, and those that earlier ones died on. */
  working?: string;
  suspects: string[];
  done: boolean;
  /** The key of the `TaskResult`; absent from a task that was given up. */
  result?: string;
}

export interface TaskResult {
  usage?: Usage;
  outbox?: Outbox;
  /** The name of `outbox` in version 1. */
  mail?: Outbox;
  damagedArchives?: string[];
}

/**
 * `unreached` URLs, whose host has never answered, are tried again at the end of the crawl. They and `failed` ones are
 * when it is reopened, and `excluded` ones when its patterns change. A lane's counts have the size of each.
 */
export const BACKLOGS = ['unreached', 'failed', 'excluded'] as const;

export type BacklogName = (typeof BACKLOGS)[number];

export interface LaneState {
  runs: SortedRun[];
  /** Sites with work, and sites stopped by a budget. */
  active: Span;
  parked: Span;
  /** The items before `due` are to go back to the frontier. Absent in version 1. */
  backlogs?: Record<BacklogName, Span & { due: number }>;
  lastTries?: number;
  /** When an attempt that left no record may last have made requests. */
  unknownUntil?: number;
  generation: number;
  counts: Counts;
}

export interface TurnResult extends TaskResult {
  previous?: string;
  /** Some of the turns from `previous` back, so that a reader can skip their results. */
  earlier?: Commit[];
  round: number;
  state: LaneState;
  unread: Locator[];
  dueAt?: number;
  pack?: Pack;
  archive?: StoredObject;
  report?: unknown;
}

export type Commit = Pick<TurnResult, 'previous' | 'round' | 'pack' | 'archive'> & { key: string };

export interface MergeResult extends TaskResult {
  snapshot: unknown;
}

export interface PublishResult extends TaskResult {
  output: unknown;
  next: PublishStep | null;
}

/** Lists the crawls that are not finished, for the scheduled tick, and all crawls, for users. */
export const RUNNING = 'running';
export const ALL_CRAWLS = 'crawls';

/** A reopened crawl has an entry of its own in `RUNNING`, which a late tick of its earlier life cannot remove. */
export interface RunningEntry {
  crawl: string;
  generation: number;
}

export async function markRunning(records: RecordStore, crawl: string, generation: number): Promise<void> {
  const id = generation === 0 ? crawl : `${crawl}#${generation}`;
  await records.put<RunningEntry>(RUNNING, id, { crawl, generation }, 0);
}

export async function unmarkRunning(records: RecordStore, crawl: string, generation: number): Promise<void> {
  for (const { id, value } of await records.list<RunningEntry>(RUNNING, crawl)) {
    if (value.crawl === crawl && value.generation <= generation) await records.delete(RUNNING, id);
  }
}

export function partitionOf(crawl: string): string {
  return `crawl/${crawl}`;
}

export async function readCrawl(
  records: RecordStore,
  crawl: string,
): Promise<StoredRecord<CrawlRecord> | undefined> {
  const record = await records.get<CrawlRecord>(partitionOf(crawl), 'crawl');
  if (record && record.value.version > STATE_VERSION) {
    throw new InputError(
      `This crawl's state has version ${record.value.version}. Update Sitefold to open it.`,
    );
  }
  return record;
}

const DEFAULT_SETTINGS = settingsSchema.parse({});

/** Settings that came after the release that wrote the plan have their defaults. */
export async function readPlan(work: ObjectStore, { plan: key }: CrawlRecord): Promise<StepPlan> {
  const plan = await readJson<StepPlan>(work, key);
  return { ...plan, settings: { ...DEFAULT_SETTINGS, ...plan.settings } };
}

export async function readControl(records: RecordStore, crawl: string): Promise<Control> {
  return (await records.get<Control>(partitionOf(crawl), 'control'))?.value ?? { stop: false, generation: 0 };
}

/** Whether the turns are to end, so that what there is can be published. */
export function wantsPublishing(control: Control, plan: Pick<StepPlan, 'snapshotsBegun'>): boolean {
  return control.stop || (control.snapshotsAsked ?? 0) > (plan.snapshotsBegun ?? 0);
}

export async function changeControl(
  records: RecordStore,
  crawl: string,
  change: (control: Control) => Control,
): Promise<void> {
  for (let written = false; !written; ) {
    const version = (await records.get(partitionOf(crawl), 'control'))?.version ?? 0;
    written = await records.put(
      partitionOf(crawl),
      'control',
      change(await readControl(records, crawl)),
      version,
    );
  }
}

export function addCounts<T extends Counts>(total: T, more: Partial<T> | undefined): T {
  const sum: Counts = { ...total };
  for (const [name, count] of Object.entries(more ?? {})) sum[name] = (sum[name] ?? 0) + count;
  return sum as T;
}

export function totalCounts(plan: StepPlan): Counts {
  return plan.lanes.reduce<Counts>((total, lane) => addCounts(total, lane.counts), {});
}
