import { runCrawlMessage } from '../../shared/crawl/crawl-task.ts';
import type { TaskRecord } from '../../shared/crawl/protocol/crawl-state.ts';
import type { CrawlPlatform, PublishPlatform } from '../../shared/crawl/protocol/platform.ts';
import { runPublishMessage } from '../../shared/crawl/protocol/publish-step.ts';
import { tick } from '../../shared/crawl/protocol/tick.ts';
import { discoveryPolicy } from '../../shared/discovery/policy.ts';
import type { Message, RecordStore } from '../../shared/storage/interfaces.ts';
import type { FetchRequest, FetchResult } from '../../shared/web/http/fetcher.ts';
import { type Fate, InjectedError, Invocation, LEASE_MS } from './invocation.ts';
import { memoryObjects, memoryRecords, type Objects, type Records } from './memory-stores.ts';
import { withOutage } from './outage.ts';
import { analyseOnce, stackBoxes } from './page-work.ts';
import { lightPublisher, realPublisher } from './publishers.ts';
import { randomNumbers, type Scenario } from './scenario.ts';
import { POISON, scriptResultFor, smallWeb, type Web } from './small-web.ts';
import { VirtualTime } from './virtual-time.ts';

type SimulatedPlatform = CrawlPlatform & PublishPlatform;

export interface Request {
  url: string;
  began: number;
  ended: number;
  byStaleWorker: boolean;
}

/** The stores, the queue and the web of one run. */
export class World {
  readonly time = new VirtualTime();
  readonly records: Records = new Map();
  readonly collection: Objects = new Map();
  readonly requests: Request[] = [];
  /** Errors that nobody injected, from workers that still had their lease. */
  readonly errors: unknown[] = [];
  readonly calls = { read: 0, write: 0, faults: 0 };
  analyses = 0;
  render: typeof stackBoxes = stackBoxes;
  runScripts: typeof scriptResultFor = scriptResultFor;
  readonly #work: Objects = new Map();
  readonly #scenario: Scenario;
  readonly #fate: Fate;
  readonly #isolatingTasks = new Map<string, string>();

  readonly #web: Web;

  constructor(scenario: Scenario, web: Web = smallWeb()) {
    this.#web = withOutage(web, scenario.outage);
    this.#scenario = scenario;
    this.#fate = {
      random: randomNumbers(~scenario.seed),
      nextFault: (call) => {
        const fault = scenario[`${call}Faults`].get(this.calls[call]++);
        if (fault) this.calls.faults++;
        return fault;
      },
    };
  }

  /** Runs `work` as a function of its own, and says whether it returned. */
  async invoke(work: (platform: SimulatedPlatform) => Promise<unknown>): Promise<boolean> {
    const invocation = new Invocation(this.time, this.#fate);
    try {
      await work(this.#platformOf(invocation));
      return true;
    } catch (error) {
      const causes = error instanceof AggregateError ? error.errors : [error];
      if (!invocation.isStale)
        this.errors.push(...causes.filter((cause) => !(cause instanceof InjectedError)));
      return false;
    }
  }

  #platformOf(invocation: Invocation): SimulatedPlatform {
    const { turnMs, poison, publisher } = this.#scenario;
    const { time } = this;
    let isPublishing = false;
    return {
      clock: time,
      turnMs,
      leaseMs: LEASE_MS,
      memoryMb: 1024,
      policy: discoveryPolicy,
      records: this.#recordsOf(invocation),
      queue: { send: (messages, delayMs = 0) => invocation.write(() => this.#post(messages, delayMs)) },
      work: () => memoryObjects(this.#work, invocation),
      collection: () =>
        memoryObjects(this.collection, {
          read: (effect) => invocation.read(effect),
          write: (effect) => (isPublishing ? invocation.prompt : invocation).write(effect),
        }),
      openCollection: () => invocation.die(),
      fetcherOptions: async (_crawl, settings) => settings,
      fetcher: ({ fetchTimeout }) => ({
        fetch: (request) => this.#fetch(invocation, request, fetchTimeout),
        close: async () => undefined,
      }),
      renderer: () => ({
        render: ({ html }) => invocation.read(() => this.render(html)),
        script: ({ url }) => invocation.read(() => this.runScripts(url)),
      }),
      analyser: {
        ready: async () => undefined,
        analyse: async (task) => {
          if (poison && task.exchange.url === POISON) invocation.die();
          this.analyses++;
          const analysis = analyseOnce(task, time);
          // Now and then so slow that later pages run ahead of this one.
          await time.sleep(this.#fate.random(this.#fate.random(4) === 0 ? 4000 : 100));
          return analysis;
        },
      },
      publish: (task) => {
        isPublishing = true;
        if (publisher === 'light') return lightPublisher.publish(task);
        return invocation.holdingTime(() => realPublisher.publish(task));
      },
    };
  }

  /** Two deaths on one page set it aside by design, so only a task's first isolating attempt may die by chance. */
  #recordsOf(invocation: Invocation): RecordStore {
    const records = memoryRecords(this.records, invocation);
    const put: RecordStore['put'] = (partition, id, value, version) => {
      const { working, step, holder } = value as Partial<TaskRecord>;
      if (working && holder) {
        const first = this.#isolatingTasks.get(`${step} ${id}`) ?? holder;
        this.#isolatingTasks.set(`${step} ${id}`, first);
        invocation.isSpared = first !== holder;
      }
      return records.put(partition, id, value, version);
    };
    return { ...records, put };
  }

  async #fetch(
    invocation: Invocation,
    { url, signal }: FetchRequest,
    timeoutMs: number,
  ): Promise<FetchResult> {
    const { time, requests } = this;
    const request = await invocation.read(() => {
      const made = { url, began: time.now(), ended: time.now(), byStaleWorker: invocation.isStale };
      requests.push(made);
      return made;
    });
    const answer = this.#web(url, time.now());
    const ms = this.#fate.random(this.#fate.random(20) === 0 ? 6000 : 300);
    await time.sleep(answer === 'silence' ? timeoutMs : ms, signal);
    if (!invocation.isStale) request.ended = time.now();
    if (signal?.aborted) return { kind: 'failure', reason: 'aborted', detail: '' };
    return answer === 'silence' ? { kind: 'failure', reason: 'timeout', detail: 'no answer' } : answer;
  }

  #post(messages: readonly Message[], delayMs: number): void {
    const { random } = this.#fate;
    const inTrouble = (): boolean => random(1000) < this.#scenario.messageTrouble * 1000;
    for (const message of messages) {
      if (!inTrouble()) void this.#deliver(message, delayMs + random(inTrouble() ? 600_000 : 50));
      if (inTrouble()) void this.#deliver(message, random(10 ** (1 + random(5))));
    }
  }

  async #deliver(message: Message, delayMs: number): Promise<void> {
    await this.time.sleep(delayMs);
    const handled = await this.invoke((platform) => {
      if (message.kind === 'tick') return tick(platform, message.crawl);
      return (message.kind === 'crawl' ? runCrawlMessage : runPublishMessage)(platform, message);
    });
    if (!handled && this.#fate.random(2) === 0) await this.#deliver(message, this.#fate.random(2000));
  }
}
