import pLimit, { type LimitFunction } from 'p-limit';
import { type Allowance, type StepPlan, totalCounts } from '../protocol/crawl-state.ts';
import { BodyRoom } from './body-room.ts';

/** What the sites of a turn compete for. */
export interface TurnBudgets {
  pages: PageBudget;
  bodies: BodyRoom;
  /** The lane's share of `maxRenders`, whether other lanes have any left, and the line for the renderer. */
  renders: { left: number; moreLater: boolean; line: LimitFunction };
  /** Scripts mostly wait, for requests and timers, and must not keep renders waiting too. */
  scriptLine: LimitFunction;
  /** One sitemap at a time, since each may fill a turn. */
  sitemapLine: LimitFunction;
  /** The analyses of sites that have no document yet. */
  firstPageLine: LimitFunction;
}

const BODY_BYTES = 32 << 20;
const PARALLEL_RENDERS = 4;
const PARALLEL_SCRIPTS = 4;
const PARALLEL_FIRST_PAGES = 8;

export function budgetsOf(plan: StepPlan, { pages, renders }: Allowance): TurnBudgets {
  const rendersLeft = plan.settings.maxRenders - (totalCounts(plan).renders ?? 0);
  return {
    pages: new PageBudget(pages),
    bodies: new BodyRoom(BODY_BYTES),
    renders: { left: renders, moreLater: rendersLeft > renders, line: pLimit(PARALLEL_RENDERS) },
    scriptLine: pLimit(PARALLEL_SCRIPTS),
    sitemapLine: pLimit(1),
    firstPageLine: pLimit(PARALLEL_FIRST_PAGES),
  };
}

/** A turn's share of `maxPages`. A place is reserved from before a fetch until its outcome is known. */
class PageBudget {
  #free: number;
  #reserved = 0;
  readonly #waiting: ((granted: boolean) => void)[] = [];

  constructor(pages: number) {
    this.#free = pages;
  }

  get spent(): boolean {
    return this.#free === 0 && this.#reserved === 0;
  }

  /** Waits while every place is reserved, and says no once all are spent. */
  reserve(): Promise<boolean> {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.#serve();
    });
  }

  release(used: boolean): void {
    this.#reserved--;
    if (!used) this.#free++;
    this.#serve();
  }

  #serve(): void {
    while (this.#waiting.length > 0 && (this.#free > 0 || this.spent)) {
      const granted = this.#free > 0;
      this.#free -= Number(granted);
      this.#reserved += Number(granted);
      this.#waiting.shift()?.(granted);
    }
  }
}
