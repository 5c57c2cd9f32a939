import { actionOf } from '../../page/access/action-links.ts';
import { noteLink } from '../checks/findings.ts';
import { completed, interpolate } from '../functions/interpolation.ts';
import { isCrawled, type Shape } from '../language/plan-check.ts';
import { ActionError } from '../plan/errors.ts';
import type { ClauseOf } from '../plan/plan.ts';
import { actionsIn, PAGE_PARAMETERS, parametersOf, partsOf, ROW_PARAMETERS } from '../plan/plan-walks.ts';
import { digestOf } from '../values/documents.ts';
import type { Fetched } from './chain-service.ts';
import type { ChainCall } from './cookie-jars.ts';
import { blamingQuery, type RunContext, scopeLoader, type WorkRow } from './stage.ts';

export type Fetching = ClauseOf<'fetch' | 'join' | 'explore'>;

/** Gives the chains that a clause runs for a row. */
export function chainMaker(
  clause: Fetching,
  shape: Shape,
  run: RunContext,
): (row: WorkRow) => Promise<ChainCall[]> {
  const chains = clause.chains.map((chain) => completed(chain, run.host.extensions));
  const expressions = chains
    .flatMap(actionsIn)
    .flatMap((action) => [
      ...parametersOf(action, ROW_PARAMETERS).map(([, expression]) => expression),
      ...parametersOf(action, PAGE_PARAMETERS).flatMap(([, expression]) =>
        partsOf(expression).filter(({ op }) => op === 'A'),
      ),
    ]);
  const scopeOf = scopeLoader(expressions, run);
  // Among all the links that explore follows, some lead to an account.
  const fault = clause.clause === 'explore' ? 'refused' : 'permanent';
  const loginPageFault = run.clause.mayLogIn ? undefined : fault;
  return async (row) => {
    const scope = await scopeOf(row);
    const last = row.pages.at(-1);
    const base = last && (await run.store.baseOf(last));
    const isLoggedIn = run.chains.isLoggedIn(row.jar);
    const check = (url: string): void => {
      const action = isLoggedIn ? actionOf(url, true) : undefined;
      // A join's selector chooses its links, where explore often follows them all.
      if (action === 'logs out' || (action && clause.clause === 'explore'))
        throw new ActionError('refused', `${url} looks like a link that ${action}`);
    };
    return chains.flatMap((chain) => {
      try {
        const filled = blamingQuery(() =>
          interpolate(chain, { scope, base, check, isCrawled: (url) => isCrawled(url, shape) }),
        );
        if (clause.clause === 'join' && !isBlank(row.pivot))
          noteLink(run.findings, run.clause.index, filled !== undefined);
        return filled ? [{ chain: filled, jar: row.jar, loginPageFault }] : [];
      } catch (error) {
        if (!(error instanceof ActionError) || error.fault !== 'refused') throw error;
        if (run.memory.add(`refused ${digestOf(error.message)}`)) run.chains.refuse(error.message);
        return [];
      }
    });
  };
}

/** As in a row for which the join's selector found nothing. */
function isBlank(pivot: WorkRow['pivot']): boolean {
  return !pivot || ('value' in pivot && pivot.value === null);
}

interface Slot<T> {
  item: T;
  isStarted?: boolean;
  outcome?: Fetched | { error: unknown };
}

/** Items whose chains run at once, and which leave in the order they came. */
export class FetchWindow<T> {
  readonly #slots: Slot<T>[];
  readonly #run: RunContext;
  readonly #isWide: boolean;
  readonly #chainsOf: (item: T) => Promise<ChainCall[]>;

  constructor(
    clause: Fetching,
    run: RunContext,
    chainsOf: (item: T) => Promise<ChainCall[]>,
    saved: T[] = [],
  ) {
    this.#slots = saved.map((item) => ({ item }));
    this.#run = run;
    this.#isWide = (clause.optimizer ?? run.settings.optimizer) === 'wide';
    this.#chainsOf = chainsOf;
  }

  get length(): number {
    return this.#slots.length;
  }

  /** Takes items from the queue until it holds `size`, starts their chains, and says whether it took any. */
  async fill(queue: { length: number; shift(): Promise<T> }, size: number): Promise<boolean> {
    const before = this.length;
    while (this.length < size && queue.length > 0) this.#slots.push({ item: await queue.shift() });
    for (const slot of this.#slots) if (!slot.isStarted) await this.#start(slot);
    return this.length > before;
  }

  /** The first item, if its pages have come. Its error is thrown only now, so that earlier rows are not lost. */
  take(): ({ item: T } & Fetched) | undefined {
    const [{ item, outcome } = {} as Slot<T>] = this.#slots;
    if (!outcome) return undefined;
    if ('error' in outcome) throw outcome.error;
    this.#slots.shift();
    return { item, ...outcome };
  }

  /** Whether the error is that of an item which is still here. */
  holds(error: unknown): boolean {
    return this.#slots.some(({ outcome }) => outcome && 'error' in outcome && outcome.error === error);
  }

  save(): T[] {
    return this.#slots.map(({ item }) => item);
  }

  async #start(slot: Slot<T>): Promise<void> {
    const end = (outcome: Slot<T>['outcome']): void => {
      slot.outcome = outcome;
      this.#run.wake();
    };
    slot.isStarted = true;
    try {
      const running = (await this.#chainsOf(slot.item)).map((chain) =>
        this.#run.chains.pagesOf(chain, this.#isWide),
      );
      Promise.all(running).then(
        (results) =>
          end({
            pages: results.flatMap(({ pages, jar }) =>
              jar ? pages.map((page) => ({ ...page, jar })) : pages,
            ),
            jar: results.findLast(({ jar }) => jar)?.jar,
          }),
        (error: unknown) => end({ error }),
      );
    } catch (error) {
      end({ error });
    }
  }
}
