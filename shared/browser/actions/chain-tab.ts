import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { ElementHandle, Frame, HTTPRequest, JSHandle, Page } from 'puppeteer-core';
import { type Exchange, header } from '../../web/http/exchange.ts';
import type { FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import { domainOf, normalizeUrl } from '../../web/urls.ts';
import { routeTraffic, type Traffic } from '../scripts/script-traffic.ts';
import { chooseOption, dragSlider, runScript, submit, typeText } from './action-steps.ts';
import { firstUnclicked, firstUsable, matchesOf, NoElementError } from './action-targets.ts';
import { awaitRest, watchTimers } from './chain-waits.ts';
import { markupOf } from './frame-markup.ts';

export interface TabOptions {
  userAgent: string;
  withImages: boolean;
  /** Makes every request. What it throws for a navigation becomes the action's error. */
  exchange(request: FetchRequest): Promise<Exchange>;
  statusError(url: string, status: number): Error;
}

/** `text` is the URL to visit, the text to type or the option to choose. */
export type TabStep = { delay?: number; blocking?: boolean } & (
  | { action: 'visit'; text: string }
  | { action: 'click' | 'clickNext' | 'submit' | 'waitFor'; selector: string }
  | { action: 'textInput' | 'dropDownSelect'; selector: string; text: string }
  | { action: 'exeScript'; selector?: string; script: string; args: unknown }
  | { action: 'dragSlider'; selector: string; handle: string; percentage: number }
);

/** Where a password was typed. */
export interface PasswordField {
  url: string;
  field: string;
}

/** The page has come to rest before an action looks, so an element that is late by more than this needs `waitFor`. */
const PATIENCE_MS = 2000;
const POLL_MS = 50;
const MAX_REQUESTS = 20_000;
const MAX_SCREENSHOT_HEIGHT = 16_000;

/** The browser tab of one chain. */
export class ChainTab {
  readonly page: Page;
  /** Of the current document. */
  status: number | undefined;
  headers: [name: string, value: string][] | undefined;
  /** Says how a request of the last step to the page's own domain failed, if none gave data. */
  failedRequest: string | undefined;
  /** False fails at once when an element is missing, which is how a loop ends. */
  isPatient = true;
  readonly #options: TabOptions;
  readonly #clicked: string[] = [];
  /** The frames that actions have reached, and those around them. Others, such as advertisements, stay out of snapshots. */
  readonly #frames = new Set<Frame>();
  #typedPassword: PasswordField | undefined;
  readonly #failures = new LRUCache<string, Error>({ max: 100 });
  readonly #assets = new LRUCache<string, Exchange>({
    maxSize: 32 << 20,
    sizeCalculation: ({ body }) => body.length + 1000,
  });
  #traffic!: Traffic;
  #navigationError: Error | undefined;
  #hasNavigated = false;
  #answers: { failure?: string; hasData?: boolean } = {};

  private constructor(page: Page, options: TabOptions) {
    this.page = page;
    this.#options = options;
  }

  static async open(page: Page, options: TabOptions): Promise<ChainTab> {
    const tab = new ChainTab(page, options);
    const fetcher = { fetch: (request: FetchRequest): Promise<FetchResult> => tab.#fetch(request) };
    page.setDefaultTimeout(0);
    await page.setViewport({ width: 1280, height: 800 });
    await page.setUserAgent({ userAgent: options.userAgent });
    await page.evaluateOnNewDocument(watchTimers);
    tab.#traffic = await routeTraffic(page, {
      fetcher,
      maxRequests: MAX_REQUESTS,
      withImages: options.withImages,
    });
    tab.#watchNavigation();
    tab.#watchData();
    return tab;
  }

  async perform(step: TabStep, signal: AbortSignal): Promise<PasswordField | undefined> {
    this.#typedPassword = undefined;
    await this.#actAndRest(step.blocking ?? step.action !== 'waitFor', signal, () => this.#act(step, signal));
    if (step.delay) await sleep(step.delay, undefined, { signal });
    return this.#typedPassword;
  }

  /** A page that a script filled in would lose its place by reloading, and is only given more time. */
  reloadIfNavigated(signal: AbortSignal): Promise<void> {
    const reloads = this.#hasNavigated;
    return this.#actAndRest(true, signal, async () => reloads && this.page.reload());
  }

  /** Once the chain's own button is gone, another site's frame must not stand in for it. */
  async canClick(selector: string): Promise<boolean> {
    const isOwn = (frame: Frame): boolean =>
      this.#frames.has(frame) || URL.parse(frame.url())?.origin === URL.parse(this.page.url())?.origin;
    await using element = await this.#inFrames((frame) => this.#look(frame, selector, firstUsable), isOwn);
    return element !== undefined;
  }

  html(): Promise<string> {
    return markupOf(this.page.mainFrame(), this.#frames);
  }

  async screenshot(): Promise<Uint8Array> {
    const height = await this.page.evaluate(() => document.documentElement.scrollHeight);
    return this.page.screenshot({
      clip: { x: 0, y: 0, width: 1280, height: Math.min(Math.max(height, 800), MAX_SCREENSHOT_HEIGHT) },
    });
  }

  async #actAndRest(isBlocking: boolean, signal: AbortSignal, act: () => Promise<unknown>): Promise<void> {
    this.#navigationError = undefined;
    this.#hasNavigated = false;
    this.#answers = {};
    await act().catch((error: unknown) => {
      throw this.#navigationError ?? error;
    });
    if (isBlocking) await awaitRest(this.page, this.#traffic, signal);
    this.failedRequest = this.#answers.hasData ? undefined : this.#answers.failure;
    if (this.#navigationError) throw this.#navigationError;
  }

  async #act(step: TabStep, signal: AbortSignal): Promise<unknown> {
    const { page } = this;
    if (step.action === 'visit') {
      return page.goto(step.text, { waitUntil: step.blocking === false ? 'domcontentloaded' : 'load' });
    }
    if (step.action === 'exeScript' && !step.selector)
      return runScript(page, undefined, step.script, step.args);
    await using target = await this.#find(step.selector ?? '', step.action, signal);
    switch (step.action) {
      case 'waitFor':
        return undefined;
      case 'click':
      case 'clickNext':
        // A new window would be out of the chain's reach.
        await target.evaluate((element) => element.closest('a[target=_blank]')?.removeAttribute('target'));
        return await target.click();
      case 'submit':
        return await submit(target);
      case 'textInput':
        this.#typedPassword = await passwordFieldOf(target);
        return await typeText(page, target, step.text);
      case 'dropDownSelect':
        return await chooseOption(target, step.text);
      case 'exeScript':
        return await runScript(page, target, step.script, step.args);
      case 'dragSlider': {
        await using handle = await this.#find(step.handle, step.action, signal);
        return await dragSlider(page, target, handle, step.percentage);
      }
    }
  }

  async #find(selector: string, action: TabStep['action'], signal: AbortSignal): Promise<ElementHandle> {
    const mustShow = action === 'click' || action === 'textInput';
    const deadline = action === 'waitFor' ? Infinity : Date.now() + (this.isPatient ? PATIENCE_MS : 0);
    for (;;) {
      const element = await this.#inFrames((frame) =>
        action === 'clickNext'
          ? this.#nextUnclicked(frame, selector)
          : this.#look(frame, selector, mustShow ? firstUsable : (all) => all[0]),
      );
      if (element) return element;
      if (Date.now() >= deadline) {
        const kind = action === 'clickNext' ? 'unclicked element' : mustShow ? 'visible element' : 'element';
        throw new NoElementError(`no ${kind} matches on ${this.page.url()}`);
      }
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  /** The top document comes first. */
  async #inFrames(
    look: (frame: Frame) => Promise<ElementHandle | undefined>,
    isSearched: (frame: Frame) => boolean = () => true,
  ): Promise<ElementHandle | undefined> {
    // A frame whose request was refused, or that waits to be scrolled to, has no document to ask.
    for (const frame of this.page.frames().filter((each) => each.url() !== '' && isSearched(each))) {
      // Looking fails while one document gives way to the next.
      const element = await look(frame).catch(() => undefined);
      if (!element) continue;
      for (let each: Frame | null = frame; each; each = each.parentFrame()) this.#frames.add(each);
      return element;
    }
    return undefined;
  }

  async #look(
    frame: Frame,
    selector: string,
    pick: (elements: Element[]) => Element | undefined,
  ): Promise<ElementHandle | undefined> {
    await using matches = await matchesOf(frame, selector);
    return elementOf(await matches.evaluateHandle(pick));
  }

  async #nextUnclicked(frame: Frame, selector: string): Promise<ElementHandle | undefined> {
    await using matches = await matchesOf(frame, selector);
    await using found = await matches.evaluateHandle(firstUnclicked, this.#clicked);
    const key = await found.evaluate((each) => each.key);
    if (key !== undefined) this.#clicked.push(key);
    return elementOf(await found.evaluateHandle(({ element }) => element));
  }

  /** Interception turns the browser's own cache off, and each page would ask for the same scripts again. */
  async #fetch(request: FetchRequest): Promise<FetchResult> {
    const isGet = request.method === 'GET';
    try {
      const exchange = (isGet && this.#assets.get(request.url)) || (await this.#options.exchange(request));
      const isAsset = /script|css|wasm|^image|^font/i.test(header(exchange, 'content-type') ?? '');
      const isKept = !/no-store|no-cache/i.test(header(exchange, 'cache-control') ?? '');
      if (isGet && isAsset && isKept && exchange.status === 200) this.#assets.set(request.url, exchange);
      return { kind: 'response', exchange };
    } catch (error) {
      this.#failures.set(request.url, error as Error);
      return { kind: 'failure', reason: 'aborted', detail: '' };
    }
  }

  #watchData(): void {
    const isOwnData = (request: HTTPRequest): boolean =>
      /^(xhr|fetch|document)$/.test(request.resourceType()) &&
      domainOf(URL.parse(request.url())?.hostname ?? '') ===
        domainOf(URL.parse(this.page.url())?.hostname ?? '');
    this.page.on('response', (response) => {
      const [request, status] = [response.request(), response.status()];
      if (status === 200 && (request.isNavigationRequest() || isOwnData(request)))
        this.#answers.hasData = true;
      else if (status >= 400 && status !== 404 && status !== 410 && isOwnData(request))
        this.#answers.failure ??= `${request.url()} answers ${status}`;
    });
    this.page.on('requestfailed', (request) => {
      const error = this.#failures.get(normalizeUrl(request.url()) ?? '');
      if (error && isOwnData(request)) this.#answers.failure ??= error.message;
    });
  }

  #watchNavigation(): void {
    const isMain = (request: HTTPRequest): boolean =>
      request.isNavigationRequest() && request.frame() === this.page.mainFrame();
    this.page.on('response', (response) => {
      if (!isMain(response.request())) return;
      this.status = response.status();
      this.headers = Object.entries(response.headers());
      this.#hasNavigated = true;
      this.#navigationError =
        this.status >= 400 ? this.#options.statusError(response.url(), this.status) : undefined;
    });
    this.page.on('requestfailed', (request) => {
      if (isMain(request)) this.#navigationError ??= this.#failures.get(normalizeUrl(request.url()) ?? '');
    });
  }
}

async function passwordFieldOf(target: ElementHandle): Promise<PasswordField | undefined> {
  const field = await target.evaluate((element) =>
    element instanceof HTMLInputElement && element.type === 'password' ? element.name : undefined,
  );
  return field === undefined ? undefined : { url: target.frame.page().url(), field };
}

function elementOf(handle: JSHandle): ElementHandle | undefined {
  return (handle.asElement() as ElementHandle | null) ?? undefined;
}
