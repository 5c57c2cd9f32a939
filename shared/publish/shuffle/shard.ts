import { TABLES, type Table, type TableName, type TableRow } from '../../schema/tables.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { Tally } from '../report/tally.ts';
import { type Dataset, shapeOf } from './datasets.ts';
import { PartWriter } from './part-writer.ts';
import type { PublishTask } from './publish-task.ts';
import { type Range, type Run, RunWriter, readLead, readRange } from './runs.ts';
import type { ScratchDatabase } from './scratch-database.ts';
import type { ShardLimits } from './stage.ts';

export type Datasets = Partial<Record<Dataset, Run[]>>;

export interface ShardResult {
  datasets: Datasets;
  output?: unknown;
}

export interface ShardPlace {
  index: number;
  count: number;
  /** For the shard's own objects in the work store. */
  prefix: string;
  /** How many runs a later task will read side by side, where that is known. */
  overlap?: number;
}

/** Ranges are cut between blocks, so a run needs a few dozen even where nothing overlaps it. */
const LEAST_OVERLAP = 8;

/** What one task of a stage reads from and writes to. */
export class Shard {
  readonly settings: PublishTask['settings'];
  readonly work: ObjectStore;
  readonly collection: ObjectStore;
  readonly earlier?: ObjectStore;
  readonly scratch: ScratchDatabase;
  readonly prefix: string;
  readonly tally: Tally = new Tally();
  readonly #part: string;
  readonly #limits: ShardLimits;
  readonly #runs: RunWriter;
  readonly #datasets: Datasets = {};
  readonly #emitters = new Map<Dataset, { emit(line: string): void; spill(): void }>();
  readonly #parts: Pick<PartWriter<object>, 'publish'>[] = [];

  constructor(
    task: PublishTask,
    scratch: ScratchDatabase,
    limits: ShardLimits,
    { index, count, prefix, overlap = limits.fanIn }: ShardPlace,
  ) {
    this.settings = task.settings;
    this.work = task.work;
    this.collection = task.collection;
    this.earlier = task.earlier;
    this.scratch = scratch;
    this.prefix = prefix;
    this.#part = `part-${String(index).padStart(Math.max(5, String(count - 1).length), '0')}`;
    this.#limits = limits;
    // A later range takes about four blocks from each run. More, smaller blocks would only cost time.
    const blocks = 4 * Math.min(limits.fanIn, Math.max(overlap, LEAST_OVERLAP));
    this.#runs = new RunWriter(`${prefix}runs`, limits.weight / blocks);
  }

  read(range: Range): Promise<string[]> {
    return readRange(this.work, range);
  }

  readLead(dataset: Dataset, range: Range): Promise<string[]> {
    return readLead(this.work, range, shapeOf(dataset).lead ?? 0);
  }

  emit(dataset: Dataset, line: string): void {
    (this.#emitters.get(dataset) ?? this.#openEmitter(dataset)).emit(line);
  }

  /** This shard's file of a table or a list. It is written even if it gets no rows. */
  open<Name extends TableName>(table: Name): PartWriter<TableRow<Name>> {
    return this.openTable(TABLES[table]);
  }

  openTable<Row extends object>(table: Table): PartWriter<Row> {
    const writer = new PartWriter<Row>(table, this.scratch);
    this.#parts.push(writer);
    return writer;
  }

  /** Starts to write the files that are open, which take no more rows. The workshop collects them. */
  closeFiles(): void {
    for (const writer of this.#parts.splice(0))
      this.scratch.expect(writer.publish(this.collection, this.#part));
  }

  /** The files are still being written when this resolves. */
  async finish(output: unknown): Promise<ShardResult> {
    this.closeFiles();
    for (const line of this.tally.lines()) this.emit('tallies', line);
    for (const { spill } of this.#emitters.values()) spill();
    await this.#runs.write(this.work);
    return { datasets: this.#datasets, output };
  }

  #openEmitter(dataset: Dataset): { emit(line: string): void } {
    const { weigh } = shapeOf(dataset);
    const runs: Run[] = [];
    let lines: string[] = [];
    let weight = 0;
    const spill = (): void => {
      if (lines.length > 0) runs.push(this.#runs.add(lines, weigh));
      [lines, weight] = [[], 0];
    };
    const emit = (line: string): void => {
      lines.push(line);
      weight += weigh(line);
      if (weight >= this.#limits.weight) spill();
    };
    this.#datasets[dataset] = runs;
    this.#emitters.set(dataset, { emit, spill });
    return { emit };
  }
}
