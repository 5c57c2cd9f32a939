import type { StoredObject } from '../../storage/interfaces.ts';
import type { Limits } from '../limits.ts';
import type { PublishTask } from '../publish-task.ts';
import type { Journal } from './journal.ts';
import {
  bytesOf,
  partsOf,
  type Relation,
  type Relations,
  type Statement,
  statementOf,
  typed,
  unionOf,
} from './relation.ts';
import type { ScratchDatabase } from './scratch-database.ts';
import type { Unload, UnloadState, Warehouse } from './warehouse.ts';

/** A statement with less input gains nothing from more threads. */
const SMALL_BYTES = 8 << 20;
const MOST_TRIES = 3;

export interface Engines {
  task: PublishTask;
  journal: Journal;
  database: ScratchDatabase;
  limits: Limits;
}

/** Runs the statements over a whole crawl: in DuckDB or, where their inputs are large, in the warehouse. */
export class SqlRunner {
  readonly relations: Relations = {};
  readonly #on: Engines;

  constructor(engines: Engines) {
    this.#on = engines;
  }

  /** Makes each SELECT's rows a relation, in order. */
  async define(selects: Record<string, string>): Promise<void> {
    for (const [name, select] of Object.entries(selects))
      this.relations[name] = await this.#run(statementOf(select, this.relations));
  }

  /** The rows for each value of the column `shard`, in order, or one empty shard. Together they are the relation `name`. */
  async shards(select: string, name?: string): Promise<Relation[]> {
    const statement = statementOf(select, this.relations);
    const shards = await (this.#warehouseFor(statement)
      ? this.#split(statement)
      : this.#partition(statement, 1));
    if (name) this.relations[name] = unionOf(shards);
    return shards;
  }

  /** The relation as its own only shard, if it is known to be small enough for that. */
  asOneShard(name: string): Relation[] | undefined {
    const relation = this.relations[name];
    return relation?.rows !== undefined && relation.rows <= this.#on.limits.rows ? [relation] : undefined;
  }

  /** For a result that fits in memory. */
  async rows<Row>(select: string, relations: Relations = this.relations): Promise<Row[]> {
    const statement = statementOf(select, relations);
    const small = this.#warehouseFor(statement)
      ? { select: 'FROM result', inputs: { result: await this.#run(statement) } }
      : statement;
    return this.#on.journal.once(() => this.#on.database.rows<Row>(small));
  }

  /** One UNLOAD writes 100 partitions at most, so the rows are dealt into hundreds of shards, and those again. */
  async #split(statement: Statement): Promise<Relation[]> {
    const whole = await this.#run(statement);
    const [found] = await this.rows<{ last: number }>('SELECT max(shard) AS last FROM whole', { whole });
    let [span, groups] = [1, [whole]];
    while (span * this.#on.limits.partitions <= (found?.last ?? 0)) span *= this.#on.limits.partitions;
    for (; span >= 1; span /= this.#on.limits.partitions) {
      const parts: Relation[][] = [];
      for (const dealt of groups)
        parts.push(await this.#partition({ select: 'SELECT * FROM dealt', inputs: { dealt } }, span));
      groups = parts.flat();
    }
    return groups;
  }

  async #partition({ select, inputs }: Statement, span: number): Promise<Relation[]> {
    const parted = { select: `SELECT *, shard / ${span} AS part FROM (${select})`, inputs };
    return partsOf(await this.#run(parted, true));
  }

  async #run(statement: Statement, isPartitioned = false): Promise<Relation> {
    const warehouse = this.#warehouseFor(statement);
    if (!warehouse) {
      return this.#on.journal.once(async () => {
        await this.#on.database.scaleTo(bytesOf(statement) > SMALL_BYTES ? 'crawl' : 'shard');
        return this.#on.database.materialize(statement, isPartitioned);
      });
    }
    const columns = await this.#on.journal.once(() => this.#on.database.describe(statement));
    const select = typed(statement.select, columns);
    return { files: await this.#unload(warehouse, { ...statement, select }, isPartitioned), columns };
  }

  async #unload(
    warehouse: Warehouse,
    { select, inputs = {} }: Statement,
    isPartitioned: boolean,
  ): Promise<StoredObject[]> {
    const start = async (): Promise<[id: string, prefix: string]> => {
      await this.#on.database.store();
      // A statement that failed leaves its files behind, so each has a folder of its own.
      const unload: Unload = { select, inputs: {}, prefix: `${this.#on.task.prefix}unload/`, isPartitioned };
      for (const [name, input] of Object.entries(inputs)) {
        const columns = await this.#on.database.describe({ select: 'FROM input', inputs: { input } });
        unload.inputs[name] = { ...input, columns };
      }
      return [await warehouse.start(unload), unload.prefix];
    };
    for (let tries = 1; ; tries++) {
      const [id, prefix] = await this.#on.journal.once(start);
      // A planner that fails from here on asks about this statement again, and does not pay for another.
      this.#on.journal.commit();
      let ended: UnloadState = { state: 'running' };
      while (ended.state === 'running') {
        ended = await this.#on.journal.once(async () => {
          const found = await warehouse.wait(id, prefix);
          if (found.state !== 'running') this.#on.task.countScan?.(found.scannedBytes);
          return found;
        });
      }
      if (ended.state === 'done') return ended.files;
      if (!ended.isRetryable || tries === MOST_TRIES) {
        // So that its scan is counted.
        this.#on.journal.commit();
        throw new Error(`A statement of publishing failed: ${ended.reason}`);
      }
    }
  }

  #warehouseFor(statement: Statement): Warehouse | undefined {
    return bytesOf(statement) > this.#on.limits.statementBytes ? this.#on.task.warehouse : undefined;
  }
}
