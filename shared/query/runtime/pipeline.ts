import { type QueueState, SpillQueue } from '../io/spill.ts';
import type { Shape } from '../language/plan-check.ts';
import { ActionError, QueryError } from '../plan/errors.ts';
import { type Clause, clauseLabel } from '../plan/plan.ts';
import { sendsInput } from '../plan/plan-walks.ts';
import { exploreStage } from './explore-stage.ts';
import { fetchStage } from './fetch-stage.ts';
import {
  BATCH,
  distinctStage,
  expectStage,
  filterStage,
  flattenStage,
  limitStage,
  removeStage,
  savePagesStage,
  selectStage,
} from './row-stages.ts';
import type { ClauseRunner, RowQueue, RunContext, WorkRow } from './stage.ts';

export interface PipelineState {
  /** The queue before each stage. */
  queues: QueueState<WorkRow>[];
  stages: unknown[];
}

interface Step {
  label: string;
  stage: ClauseRunner;
  input: RowQueue;
}

type StageMaker = (saved: never) => ClauseRunner;

function stagesOf(clause: Clause, shape: Shape, run: RunContext): StageMaker[] {
  switch (clause.clause) {
    case 'fetch':
      return [(saved) => fetchStage(clause, shape, run, saved)];
    case 'join':
      return [() => flattenStage(clause, run), (saved) => fetchStage(clause, shape, run, saved)];
    case 'explore':
      return [(saved) => exploreStage(clause, shape, run, saved)];
    case 'flatten':
      return [() => flattenStage(clause, run)];
    case 'flatSelect':
      return [() => flattenStage(clause, run), () => selectStage(clause, run)];
    case 'select':
      return [() => selectStage(clause, run)];
    case 'remove':
      return [() => removeStage(clause)];
    case 'filter':
      return [() => filterStage(clause, run)];
    case 'distinctBy':
      return [() => distinctStage(clause, run)];
    case 'expect':
      return [(saved) => expectStage(clause, run, saved)];
    case 'limit':
      return [(saved) => limitStage(clause, saved)];
    case 'savePages':
      return [() => savePagesStage(clause, run)];
  }
}

/** Stages with queues between them. A stage stops while the queue after it is full, which bounds memory. */
export class Pipeline {
  readonly output: RowQueue;
  readonly #steps: Step[];
  #failure?: { place: number; error: unknown };

  constructor(
    clauses: readonly Clause[],
    shapes: Shape[],
    run: Omit<RunContext, 'clause'>,
    saved: PipelineState,
  ) {
    const makers = clauses.flatMap((clause, index) => {
      const label = clauseLabel(index, clause.clause);
      const mayLogIn = clauses.slice(index).some(sendsInput);
      const stages = stagesOf(clause, shapes[index] as Shape, { ...run, clause: { index, label, mayLogIn } });
      return stages.map((make) => ({ make, label }));
    });
    this.#steps = makers.map(({ make, label }, place) => ({
      label,
      stage: make((saved.stages[place] ?? undefined) as never),
      input: new SpillQueue(run.spill, saved.queues[place]),
    }));
    this.output = new SpillQueue(run.spill, saved.queues[makers.length]);
  }

  /** Moves rows as far as they can go now, from the last stage to the first. */
  async advance(): Promise<boolean> {
    let hasMoved = false;
    let [output, room] = [this.output, BATCH];
    for (const { label, stage, input } of this.#live().reverse()) {
      try {
        hasMoved = (await stage.advance(input, output, room)) || hasMoved;
      } catch (error) {
        if (!(error instanceof ActionError)) throw error;
        const place = this.#steps.findIndex((step) => step.stage === stage);
        this.#failure = { place, error: new QueryError(`${label}: ${error.message}`, stage.fetches) };
        return true;
      }
      if (stage.remaining === 0) break;
      [output, room] = [input, Math.min(room, stage.remaining ?? room)];
    }
    return hasMoved;
  }

  /** Throws a stage's error once the rows before it have left, unless a limit was reached without its row. */
  isOver(): boolean {
    const isEmpty =
      this.output.length === 0 &&
      this.#live().every(({ stage, input }) => !stage.isBusy && input.length === 0);
    if (isEmpty && this.#failure && this.#failure.place > this.#lastFullLimit()) throw this.#failure.error;
    return isEmpty;
  }

  /** Whether a limit has been reached, so that the stages before it did not see all their rows. */
  get isLimited(): boolean {
    return this.#lastFullLimit() >= 0;
  }

  finish(): void {
    for (const { stage } of this.#live()) stage.finish?.();
  }

  save(): PipelineState {
    return {
      queues: [...this.#steps.map(({ input }) => input.save()), this.output.save()],
      stages: this.#steps.map(({ stage }) => stage.save?.()),
    };
  }

  #live(): Step[] {
    return this.#steps.slice(Math.max(this.#lastFullLimit(), this.#failure?.place ?? -1) + 1);
  }

  #lastFullLimit(): number {
    return this.#steps.findLastIndex(({ stage }) => stage.remaining === 0);
  }
}
