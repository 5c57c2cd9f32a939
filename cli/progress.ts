import type { CrawlStatus } from '../shared/crawl/protocol/status.ts';

const TERMINAL_MS = 200;
const LOG_MS = 10_000;

/** One line on standard error that is redrawn on a terminal, and repeated now and then in a log. */
export class Progress {
  readonly #began = Date.now();
  readonly #timer = setInterval(() => this.#show(), process.stderr.isTTY ? TERMINAL_MS : LOG_MS);
  #status: CrawlStatus | undefined;
  /** Since the last status, which counts only what is committed. */
  #documents = 0;
  #last = '';

  readonly onStatus = (status: CrawlStatus): void => {
    const changed = status.state !== this.#status?.state && status.state !== 'published';
    this.#status = status;
    this.#documents = 0;
    if (changed) this.#show();
  };

  readonly onOutcome = (url: string, _outcome: string, isDocument: boolean): void => {
    if (!isDocument) return;
    this.#documents++;
    this.#last = url;
  };

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }

  #show(): void {
    if (!this.#status) return;
    const { state, counts, updatedAt } = this.#status;
    const seconds = (time: number): number => Math.round(time / 1000);
    const pages = `${((counts.documents ?? 0) + this.#documents).toLocaleString('en')} pages`;
    const parts = [`${state} ${seconds(Date.now() - this.#began)} s`, pages];
    if (state === 'crawling' && counts.waiting) parts.push(`${counts.waiting.toLocaleString('en')} queued`);
    if (updatedAt > Date.now()) parts.push(`waiting ${seconds(updatedAt - Date.now())} s for a host`);
    else if (state === 'crawling' && this.#last) parts.push(this.#last);
    const line = parts.join(', ');
    const width = (process.stderr.columns || 80) - 1;
    process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${line.slice(0, width)}` : `${line}\n`);
  }
}
