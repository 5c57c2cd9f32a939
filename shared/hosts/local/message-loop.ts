import { runCrawlMessage } from '../../crawl/crawl-task.ts';
import { readCrawl } from '../../crawl/protocol/crawl-state.ts';
import type { CrawlPlatform } from '../../crawl/protocol/platform.ts';
import { tick } from '../../crawl/protocol/tick.ts';
import type { Message } from '../../storage/interfaces.ts';
import type { MemoryQueue } from '../../storage/local/memory-queue.ts';
import { MOST_PUBLISH_THREADS, type PublishThreads } from './publish-threads.ts';

export type LocalPlatform = CrawlPlatform & { queue: MemoryQueue; publisher: PublishThreads };

const AT_ONCE: Record<Message['kind'], number> = { tick: 1, crawl: 16, publish: MOST_PUBLISH_THREADS };
/** Stands in for the schedule: it notices a `stop` while every lane is waiting. */
const TICK_MS = 2000;

/** Does what queues and functions do on AWS, until the crawl ends, a task fails or the platform's signal aborts. */
export async function runMessages(
  platform: LocalPlatform,
  crawl: string,
  onStep: () => Promise<void>,
): Promise<void> {
  const { queue, signal, clock } = platform;
  const running: Record<Message['kind'], number> = { tick: 0, crawl: 0, publish: 0 };
  const failures: unknown[] = [];
  const failed = new AbortController();
  const stopping = AbortSignal.any([failed.signal, ...(signal ? [signal] : [])]);
  const forTasks: LocalPlatform = { ...platform, signal: stopping };
  let [step, ended, tickedAt] = [0, false, clock.now()];

  async function handle(message: Message): Promise<void> {
    if (message.kind === 'crawl') return runCrawlMessage(forTasks, message);
    if (message.kind === 'publish') return platform.publisher.run(message);
    await tick(platform, crawl);
    const record = (await readCrawl(platform.records, crawl))?.value;
    if (record?.step !== step) await onStep();
    [step, ended, tickedAt] = [record?.step ?? 0, record?.kind === 'end', clock.now()];
  }

  function start(message: Message): void {
    running[message.kind]++;
    handle(message)
      .catch((error) => {
        failures.push(error);
        failed.abort();
      })
      .finally(() => {
        running[message.kind]--;
        queue.wake();
      });
  }

  /** Turns wait for the tick that sent them, since its `onStep` may end the run. */
  const mayStart = ({ kind }: Message): boolean =>
    running[kind] < AT_ONCE[kind] && (kind !== 'crawl' || running.tick === 0);

  stopping.addEventListener('abort', () => queue.wake());
  for (;;) {
    const busy = running.tick + running.crawl + running.publish > 0;
    const over = ended || stopping.aborted;
    if (over && !busy) break;
    const message = over ? undefined : queue.receive(mayStart);
    if (message) start(message);
    else if (!busy && clock.now() >= tickedAt + TICK_MS) start({ kind: 'tick', crawl });
    else await queue.idle(TICK_MS);
  }
  if (failures.length > 0) throw failures[0];
  // The status counts a turn only once its step is closed.
  if (!ended) await tick(platform, crawl);
}
