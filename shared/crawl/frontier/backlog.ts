import type { Outcome } from '../../schema/outcomes.ts';
import { type LaneTable, queuesOf } from '../lane-state/lane-table.ts';
import { type Entry, unfetched } from '../lane-state/messages.ts';
import { BACKLOGS, type BacklogName, type LaneState } from '../protocol/crawl-state.ts';
import type { TurnOutput } from '../protocol/turn-output.ts';

interface Item {
  entry: Entry;
  outcome: Outcome;
}

export interface DueItem {
  name: BacklogName;
  entry: Entry;
}

const backlogQueue = queuesOf<Item>('backlog');

/** The URLs of a lane that have an outcome, but may be taken up again. `BACKLOGS` says when. */
export class Backlog {
  readonly #spans: NonNullable<LaneState['backlogs']>;
  readonly #table: LaneTable;
  readonly #output: TurnOutput;

  constructor(state: LaneState, table: LaneTable, output: TurnOutput) {
    const empty = { head: 0, tail: 0, due: 0 };
    state.backlogs ??= { unreached: { ...empty }, failed: { ...empty }, excluded: { ...empty } };
    this.#spans = state.backlogs;
    this.#table = table;
    this.#output = output;
  }

  add(name: BacklogName, entry: Entry, outcome: Outcome): void {
    this.#table.push(backlogQueue(name), this.#spans[name], { entry: unfetched(entry), outcome });
    this.#output.count(name);
  }

  /** Makes due all that these backlogs hold now. */
  recall(...names: BacklogName[]): void {
    for (const name of names) this.#spans[name].due = this.#spans[name].tail;
  }

  get hasDue(): boolean {
    return this.#firstDue() !== undefined;
  }

  /** Its outcome is no longer counted, since it is about to get another. */
  async takeDue(): Promise<DueItem | undefined> {
    const name = this.#firstDue();
    const item = name && (await this.#table.shift(backlogQueue(name), this.#spans[name]));
    if (!item) return undefined;
    this.#output.count(name, -1);
    this.#output.count(`outcome.${item.outcome}`, -1);
    return { name, entry: item.entry };
  }

  #firstDue(): BacklogName | undefined {
    return BACKLOGS.find((name) => this.#spans[name].head < this.#spans[name].due);
  }
}
