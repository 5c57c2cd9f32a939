import { extname } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { Piscina } from 'piscina';
import { awakeTimeout } from '../../storage/clock.ts';
import type { Analyser, Analysis, AnalysisTask } from './analysis-task.ts';

export interface PoolOptions {
  workers: number;
  /** Stands in for analysis-worker.ts: its bundle, or a module that adds a user's extractors. */
  workerFile?: string;
  workerData?: unknown;
  pageMs?: number;
  pageMemoryMb?: number;
}

/** Flags are the whole process's, so only an entry point sets these, before it makes a pool. */
export const POOL_V8_FLAGS = [
  // Where Node was started with these, as on Lambda, they override the threads' limits. The main thread keeps its own.
  '--max-old-space-size=0 --max-semi-space-size=0',
  // A large page outlives a collection, and V8 would then put every later page's nodes among the old objects.
  '--no-allocation-site-pretenuring',
  // After a very large page V8 would let a heap grow to four times that page before it collects again.
  '--heap-growing-percent=60',
  // A DOM has six kinds of node, and past four V8 reads a node's fields the slow way.
  '--max-valid-polymorphic-map-count=10',
].join(' ');

const WAITING_PER_WORKER = 8;

/** Analyses pages in worker threads, so that a page past its time or memory costs that page alone. */
export class AnalysisPool implements Analyser {
  readonly #start: () => Piscina<AnalysisTask, Analysis>;
  #threads: Piscina<AnalysisTask, Analysis> | undefined;
  /** Pages wait here and not in the pool, so that a page's time starts with its work. */
  readonly #limit: LimitFunction;
  readonly #pageMs: number;
  readonly #waiting: (() => void)[] = [];

  constructor({ workers, workerFile, workerData, pageMs = 60_000, pageMemoryMb = 1024 }: PoolOptions) {
    this.#limit = pLimit(workers);
    this.#pageMs = pageMs;
    this.#start = () =>
      new Piscina({
        filename: workerFile ?? new URL(`analysis-worker${extname(import.meta.url)}`, import.meta.url).href,
        workerData,
        minThreads: Math.min(workers, 2),
        maxThreads: workers,
        idleTimeout: 300_000,
        recordTiming: false,
        resourceLimits: { maxOldGenerationSizeMb: pageMemoryMb, maxYoungGenerationSizeMb: 96 },
      });
    this.#threads = this.#start();
  }

  analyse(task: AnalysisTask): Promise<Analysis> {
    return this.#limit(() => this.#run(task));
  }

  async ready(): Promise<void> {
    if (this.#isFull()) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  /** For before `close`, where the process goes on: V8 keeps the heap of a thread that has ended for eight seconds. */
  async shrink(): Promise<void> {
    const threads = this.#threads;
    const filename = new URL(`../../storage/heap${extname(import.meta.url)}`, import.meta.url).href;
    const shrinkOne = (): unknown => threads?.run(undefined as never, { filename, name: 'freeHeap' });
    await Promise.allSettled(Array.from({ length: threads?.idleThreads ?? 0 }, shrinkOne));
  }

  /** Ends the threads. A later page starts new ones. */
  async close(): Promise<void> {
    const threads = this.#threads;
    this.#threads = undefined;
    this.#limit.clearQueue();
    await threads?.destroy();
  }

  #isFull(): boolean {
    return this.#limit.pendingCount >= this.#limit.concurrency * WAITING_PER_WORKER;
  }

  async #run(task: AnalysisTask): Promise<Analysis> {
    const woken = this.#waiting.splice(
      0,
      this.#limit.pendingCount === 0 ? Infinity : Number(!this.#isFull()),
    );
    for (const wake of woken) wake();
    const late = new AbortController();
    using _limit = awakeTimeout(this.#pageMs, () => late.abort());
    try {
      this.#threads ??= this.#start();
      return await this.#threads.run(task, { signal: late.signal });
    } catch (error) {
      const outOfMemory = (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY';
      if (!outOfMemory && !late.signal.aborted) throw error;
      const detail = outOfMemory ? 'ran out of memory' : `took more than ${this.#pageMs} ms`;
      return { kind: 'refused', outcome: 'too_complex', detail };
    }
  }
}
