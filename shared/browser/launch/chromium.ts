import type { Browser, BrowserContext, Page } from 'puppeteer-core';
import { messageOf } from '../../errors.ts';
import { awakeTimeout } from '../../storage/clock.ts';
import { BROWSER_DID_NOT_START } from '../renderer.ts';
import { launchBrowser, type RunningBrowser } from './launch.ts';

export class BrowserError extends Error {
  override readonly name: string = 'BrowserError';
  /** `exit` may be another page's doing, so the work is worth a second try. */
  readonly fault: 'launch' | 'exit' | 'crash' | 'timeout';

  constructor(fault: BrowserError['fault'], message: string) {
    super(message);
    this.fault = fault;
  }
}

export interface ChromiumOptions {
  /** On by default, except for root, who cannot have it. Lambda has none either. */
  sandbox?: boolean;
  onLaunchFailure?(error: unknown): void;
}

const DISPOSE_MS = 5000;
const RELAUNCH_MS = 30_000;

/**
 * A browser that starts when it is first needed, and again after a crash. It has no network:
 * a page loads only what `routeTraffic` or another interceptor hands it.
 */
export class Chromium {
  readonly #sandbox: boolean;
  readonly #onLaunchFailure: ChromiumOptions['onLaunchFailure'];
  #running: Promise<RunningBrowser> | undefined;
  #stopped: Promise<unknown> = Promise.resolve();

  constructor({ sandbox = process.getuid?.() !== 0, onLaunchFailure }: ChromiumOptions = {}) {
    this.#sandbox = sandbox;
    this.#onLaunchFailure = onLaunchFailure;
  }

  /** Gives `use` a page that shares nothing with any other. Rejects with a `BrowserError` on a crash or a hang. */
  withPage<T>(limitMs: number, use: (page: Page) => Promise<T>): Promise<T> {
    let context: Promise<BrowserContext> | undefined;
    return this.withBrowser(
      limitMs,
      async (browser) => {
        context = browser.createBrowserContext({ downloadBehavior: { policy: 'deny' } });
        const page = await (await context).newPage();
        page.on('dialog', (dialog) => void dialog.dismiss().catch(() => {}));
        const crashed = new Promise<never>((_, reject) => {
          page.once('error', () => reject(new BrowserError('crash', 'the page crashed the browser')));
        });
        return Promise.race([use(page), crashed]);
      },
      async () => (await context)?.close(),
    );
  }

  /** `dispose` runs however `use` ends. A browser that cannot even do that is replaced. */
  async withBrowser<T>(
    limitMs: number,
    use: (browser: Browser) => Promise<T>,
    dispose: () => Promise<unknown>,
  ): Promise<T> {
    const running = await this.#start();
    const { browser } = running;
    try {
      return await supervise(browser, limitMs, () => use(browser));
    } finally {
      await supervise(browser, DISPOSE_MS, dispose).catch(running.stop);
    }
  }

  /** Starts the browser ahead of its first use, which will also meet any failure. */
  prepare(): void {
    this.#start().catch(() => undefined);
  }

  /** Ends the browser and removes its files. A later call starts another. */
  async close(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await (await running?.catch(() => undefined))?.stop();
    await this.#stopped;
  }

  #start(): Promise<RunningBrowser> {
    if (this.#running) return this.#running;
    const forget = (): void => {
      if (this.#running === starting) this.#running = undefined;
    };
    const starting = launchBrowser(this.#sandbox).then(
      (running) => {
        running.browser.once('disconnected', () => {
          forget();
          this.#stopped = Promise.allSettled([this.#stopped, running.stop()]);
        });
        return running;
      },
      (error) => {
        setTimeout(forget, RELAUNCH_MS).unref();
        this.#onLaunchFailure?.(error);
        throw new BrowserError('launch', `${BROWSER_DID_NOT_START}: ${messageOf(error).split('\n', 1)[0]}`);
      },
    );
    this.#running = starting;
    return starting;
  }
}

async function supervise<T>(browser: Browser, limitMs: number, work: () => Promise<T>): Promise<T> {
  const exit = new BrowserError('exit', 'the browser exited');
  if (!browser.connected) throw exit;
  const { promise: interrupted, reject } = Promise.withResolvers<never>();
  const onExit = (): void => reject(exit);
  const onTimeout = (): void => reject(new BrowserError('timeout', `the page took over ${limitMs / 1000} s`));
  using _limit = awakeTimeout(limitMs, onTimeout);
  browser.on('disconnected', onExit);
  try {
    return await Promise.race([work(), interrupted]);
  } catch (error) {
    throw browser.connected ? error : exit;
  } finally {
    browser.off('disconnected', onExit);
  }
}
