import { noteGap, noteMatch } from '../checks/findings.ts';
import type { Scope } from '../functions/evaluation.ts';
import { type QueueState, SpillQueue } from '../io/spill.ts';
import type { Shape } from '../language/plan-check.ts';
import { ActionError } from '../plan/errors.ts';
import type { ClauseOf } from '../plan/plan.ts';
import { actionsIn } from '../plan/plan-walks.ts';
import { digestOf } from '../values/documents.ts';
import { ListShape, mayFollow } from '../values/list-shape.ts';
import { MarkupNode } from '../values/markup-node.ts';
import { contentSignature, withoutNumbers } from '../values/repeats.ts';
import type { PageRef, Pivot } from '../values/values.ts';
import type { ChainCall } from './cookie-jars.ts';
import { chainMaker, FetchWindow } from './fetch-window.ts';
import { BATCH, itemsOf, pivotOf } from './row-stages.ts';
import {
  type ClauseRunner,
  type RowQueue,
  type RunContext,
  scopeLoader,
  valueIn,
  type WorkRow,
} from './stage.ts';

const MAX_DEPTH = 1000;

type Explore = ClauseOf<'explore'>;

/** A link to follow. Chains are made again when it is followed, since they may hold secrets and this is stored. */
interface Link {
  from: PageRef[];
  pivot: Pivot;
  depth: number;
  path: number[];
  jar?: string;
}

interface ExplorationState {
  id: string;
  start: WorkRow;
  frontier?: QueueState<Link>;
  following?: Link[];
  found?: QueueState<WorkRow>;
  /** An expression's error, which a second try would meet again. A chain that failed is tried again. */
  mistake?: string;
}

export interface ExploreState {
  started: number;
  explorations: ExplorationState[];
}

interface Context {
  clause: Explore;
  run: RunContext;
  /** Only a browser is sent to a URL's fragment. */
  visits: boolean;
  scopeOf(row: WorkRow): Promise<Scope>;
  chainsOf(row: WorkRow): Promise<ChainCall[]>;
}

/** Several starting rows are explored at once. Their rows leave one start after another. */
export function exploreStage(
  clause: Explore,
  shape: Shape,
  run: RunContext,
  saved: ExploreState | undefined,
): ClauseRunner {
  const context = {
    clause,
    run,
    visits: clause.chains.flatMap(actionsIn).some(({ action }) => action === 'visit'),
    scopeOf: scopeLoader([clause.over], run),
    chainsOf: chainMaker(clause, shape, run),
  };
  const explorations = (saved?.explorations ?? []).map((state) => new Exploration(context, state));
  const size = clause.numPartitions ?? run.settings.concurrency;
  let started = saved?.started ?? 0;
  return {
    async advance(input: RowQueue, output: RowQueue, room: number): Promise<boolean> {
      let hasMoved = false;
      while (input.length > 0 && explorations.length < Math.min(size, room - output.length)) {
        const start = await input.shift();
        hasMoved = true;
        if (start.pages.length === 0 && clause.joinType === 'inner') continue;
        explorations.push(new Exploration(context, { id: `${run.clause.index} ${started++}`, start }));
      }
      const share = Math.ceil(size / explorations.length);
      for (const [place, exploration] of explorations.entries()) {
        // Under a limit, only what it leaves room for is fetched. Otherwise later starts run ahead and spill.
        const ahead = place > 0 && room >= BATCH ? Infinity : room - output.length;
        hasMoved = (await exploration.advance(share, ahead)) || hasMoved;
      }
      return (await passOn(explorations, output, room)) || hasMoved;
    },
    get isBusy(): boolean {
      return explorations.length > 0;
    },
    fetches: true,
    save: (): ExploreState => ({ started, explorations: explorations.map((each) => each.save()) }),
  };
}

/** Moves the first exploration's rows to the output, and when it is over the next one's. */
async function passOn(explorations: Exploration[], output: RowQueue, room: number): Promise<boolean> {
  let hasMoved = false;
  for (let [first] = explorations; first && output.length < room; [first] = explorations) {
    if (first.found.length > 0) await output.push(await first.found.shift());
    else if (first.failure) throw first.failure;
    else if (first.isOver) explorations.shift();
    else break;
    hasMoved = true;
  }
  return hasMoved;
}

/** Breadth first from one row, so a page is first met at its least depth, and there by its smallest ordinal path. */
class Exploration {
  readonly found: RowQueue;
  /** Held back until the rows before it have left, so that it ends the query at the same row every time. */
  failure?: ActionError;
  readonly #context: Context;
  readonly #id: string;
  readonly #start: WorkRow;
  readonly #frontier: SpillQueue<Link>;
  readonly #window: FetchWindow<Link>;
  #hasBegun: boolean;
  #mistake?: string;

  constructor(context: Context, { id, start, frontier, following, found, mistake }: ExplorationState) {
    const { clause, run } = context;
    this.#context = context;
    this.#id = id;
    this.#start = start;
    this.#mistake = mistake;
    this.failure = mistake === undefined ? undefined : new ActionError('permanent', mistake);
    this.#hasBegun = frontier !== undefined;
    this.#frontier = new SpillQueue(run.spill, frontier);
    this.found = new SpillQueue(run.spill, found);
    this.#window = new FetchWindow(clause, run, (link) => this.#chainsOf(link), following);
  }

  get isOver(): boolean {
    return this.#frontier.length === 0 && this.#window.length === 0;
  }

  async advance(size: number, ahead: number): Promise<boolean> {
    if (this.failure) return false;
    let hasMoved = !this.#hasBegun;
    try {
      if (!this.#hasBegun) await this.#begin();
      for (let done = this.#window.take(); done; done = this.#window.take()) {
        for (const page of done.pages) await this.#arrive(page, done.item);
        hasMoved = true;
      }
      return (await this.#window.fill(this.#frontier, Math.min(size, ahead - this.found.length))) || hasMoved;
    } catch (error) {
      if (!(error instanceof ActionError)) throw error;
      this.failure = error;
      if (!this.#window.holds(error)) this.#mistake = error.message;
      return true;
    }
  }

  save(): ExplorationState {
    return {
      id: this.#id,
      start: this.#start,
      frontier: this.#frontier.save(),
      following: this.#window.save(),
      found: this.found.save(),
      mistake: this.#mistake,
    };
  }

  async #begin(): Promise<void> {
    const { pages } = this.#start;
    this.#hasBegun = true;
    for (const page of pages) {
      this.#isFirst('asked', page.asked);
      this.#isFirst('asked', page.id);
      await this.#isUnseen(page);
    }
    await this.found.push(this.#rowAt(pages, 0, []));
    await this.#expand(pages, 0, []);
  }

  async #arrive(page: PageRef, { from, depth, path }: Link): Promise<void> {
    const { clause, run } = this.#context;
    if (!(await this.#isUnseen(page))) return;
    this.#isFirst('asked', page.id);
    if (await this.#repeats(page, from.at(-1))) {
      return run.chains.notify(`${page.uri} repeats the page before it, so paging stops there`);
    }
    const kept = clause.joinType === 'append' || clause.joinType === 'merge' ? this.#start.pages : [];
    await this.found.push(this.#rowAt([...kept, page], depth, path));
    const leadsOn = await this.#expand([page], depth, path);
    if (!leadsOn && (await this.#breaksList(page, from.at(-1))))
      noteGap(run.findings, `${page.uri} is no page of the list that names it as its next`);
  }

  /** Only `try_` gives a page with an error, and its row shows that. */
  async #breaksList(page: PageRef, before: PageRef | undefined): Promise<boolean> {
    const { store } = this.#context.run;
    if (!before || !mayFollow(before.uri, page.uri)) return false;
    const [node, earlier] = [await store.node(page), await store.node(before)];
    if (node.page.error || !new ListShape(earlier).isForeign(node)) return false;
    return !(earlier instanceof MarkupNode) || earlier.findAll(':next-page')[0]?.link('href') === page.uri;
  }

  /** A fragment makes another page only if it changes the text, as a script's route does and an anchor does not. */
  async #isUnseen(page: PageRef): Promise<boolean> {
    const { run, visits } = this.#context;
    if (!this.#isFirst('seen', page.id)) return false;
    const text = visits ? (await run.store.node(page)).text() : null;
    if (text === null) return true;
    const key = `${this.#id} shown ${digestOf(`${page.uri.split('#')[0]} ${text}`)}`;
    return run.memory.add(key, page.uri) || run.memory.get(key) === page.uri;
  }

  /** Many sites answer any page number past the last with the last page, and a link to one more. */
  async #repeats(page: PageRef, before: PageRef | undefined): Promise<boolean> {
    if (!before || page.uri === before.uri || withoutNumbers(page.uri) !== withoutNumbers(before.uri))
      return false;
    const [node, earlier] = [
      await this.#context.run.store.node(page),
      await this.#context.run.store.node(before),
    ];
    const text = node.text();
    if (!text || text !== earlier.text() || contentSignature(node) !== contentSignature(earlier))
      return false;
    // Pages that hold nothing but their links to each other cannot be told from a repeat, and are kept.
    return (
      node.findAll('a').reduce((length, link) => length + (link.text()?.length ?? 0) + 1, 0) < text.length
    );
  }

  /** Says whether the pages have any link, followed or not. */
  async #expand(from: PageRef[], depth: number, path: number[]): Promise<boolean> {
    const { clause, run, scopeOf } = this.#context;
    if (clause.maxDepth !== undefined && depth >= clause.maxDepth) return false;
    const row = this.#rowAt(from, depth, path);
    const items = itemsOf(valueIn(await scopeOf(row), clause.over), clause.maxOrdinal);
    noteMatch(run.findings, run.clause.index, items.length > 0);
    for (const [ordinal, item] of items.entries()) {
      const link = {
        from,
        pivot: pivotOf(item),
        depth: depth + 1,
        jar: row.jar,
        path: clause.ordinalKey ? [...path, ordinal] : [],
      };
      const chains = await this.#chainsOf(link);
      if (!chains.map(({ chain }) => this.#isFirst('asked', run.chains.identify(chain))).includes(true))
        continue;
      if (depth >= (clause.maxDepth ?? MAX_DEPTH)) {
        noteGap(run.findings, `explore stopped at depth ${depth}; see maxDepth`);
        break;
      }
      await this.#frontier.push(link);
    }
    return items.length > 0;
  }

  #chainsOf({ from, pivot, depth, path, jar }: Link): Promise<ChainCall[]> {
    return this.#context.chainsOf({ ...this.#rowAt(from, depth, path), pivot, jar });
  }

  #rowAt(pages: PageRef[], depth: number, path: number[]): WorkRow {
    const { depthKey, ordinalKey } = this.#context.clause;
    const values = {
      ...this.#start.values,
      ...(depthKey && { [depthKey]: depth }),
      ...(ordinalKey && { [ordinalKey]: path }),
    };
    return {
      values,
      pages,
      origins: this.#start.origins,
      jar: depth === 0 ? this.#start.jar : pages.at(-1)?.jar,
    };
  }

  #isFirst(kind: 'asked' | 'seen', key: string): boolean {
    return this.#context.run.memory.add(`${this.#id} ${kind} ${key}`);
  }
}
