import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { messageOf } from '../../errors.ts';
import type { Rect } from '../../page/layout/areas.ts';
import type { GuardOptions } from '../../web/http/address-guard.ts';
import { createFetcher } from '../../web/http/fetcher.ts';
import { BrowserError, Chromium } from '../launch/chromium.ts';
import type { Renderer, RenderRequest, RenderResult, ScriptRequest, ScriptResult } from '../renderer.ts';
import { GatewayMemory, ScriptGateway } from '../scripts/script-gateway.ts';
import { runScripts } from '../scripts/script-run.ts';
import { RenderTab } from './render-tab.ts';

export interface ChromiumRendererOptions extends Pick<GuardOptions, 'resolver' | 'connector'> {
  /** It is closed with the renderer. */
  chromium?: Chromium;
  /** Longest time to lay a page out. */
  renderMs?: number;
  /** Longest time to wait for a page's scripts and requests. A script that is still running gets a third more. */
  scriptMs?: number;
}

const RENDER_MS = 30_000;
const SCRIPT_MS = 30_000;
/** A tab's memory creeps up. */
const LOADS_PER_TAB = 200;
const TABS = Math.min(4, availableParallelism());
const SCRIPTED_PAGES = 4;

export class ChromiumRenderer implements Renderer {
  readonly #options: ChromiumRendererOptions;
  readonly #chromium: Chromium;
  readonly #tabSlot = pLimit(TABS);
  readonly #scriptSlot = pLimit(SCRIPTED_PAGES);
  #idleTabs: RenderTab[] = [];
  #memory: { key: string; value: GatewayMemory } | undefined;

  constructor(options: ChromiumRendererOptions = {}) {
    this.#options = options;
    this.#chromium = options.chromium ?? new Chromium();
  }

  async render(request: RenderRequest): Promise<RenderResult> {
    try {
      return { kind: 'boxes', boxes: await this.#inTab(false, (tab) => tab.boxes(request)) };
    } catch (error) {
      return { kind: 'failed', reason: messageOf(error) };
    }
  }

  /** A PNG of a stored page as `render` lays it out, so that its areas can be drawn over it. Rejects on failure. */
  screenshot(request: RenderRequest, region?: Rect): Promise<Uint8Array> {
    return this.#inTab(true, (tab) => tab.screenshot(request, region));
  }

  async script(request: ScriptRequest): Promise<ScriptResult> {
    const { resolver, connector, scriptMs = SCRIPT_MS } = this.#options;
    const fetcher = createFetcher({ ...request.fetcher, resolver, connector });
    const run = (): Promise<ScriptResult> =>
      this.#chromium.withPage(Math.round((scriptMs * 4) / 3), (page) => {
        const gateway = new ScriptGateway({ ...request, fetcher, memory: this.#memoryFor(request) });
        return runScripts(page, request, gateway, scriptMs);
      });
    try {
      return await this.#scriptSlot(() => onceMoreAfterExit(run));
    } catch (error) {
      return { kind: 'failed', reason: messageOf(error) };
    } finally {
      await fetcher.close();
    }
  }

  close(): Promise<void> {
    return this.#chromium.close();
  }

  #inTab<T>(paints: boolean, use: (tab: RenderTab) => Promise<T>): Promise<T> {
    const run = (): Promise<T> => {
      let tab: RenderTab | undefined;
      let isSound = false;
      return this.#chromium.withBrowser(
        this.#options.renderMs ?? RENDER_MS,
        async (browser) => {
          this.#idleTabs = this.#idleTabs.filter((idle) => idle.browser === browser && idle.isAlive);
          const at = this.#idleTabs.findLastIndex((idle) => idle.paints === paints);
          tab =
            at < 0 ? await RenderTab.open(browser, paints) : (this.#idleTabs.splice(at, 1)[0] as RenderTab);
          const result = await use(tab);
          isSound = tab.loads < LOADS_PER_TAB;
          return result;
        },
        async () => {
          if (!tab) throw new Error('the browser opened no tab');
          return isSound ? this.#idleTabs.push(tab) : tab.close();
        },
      );
    };
    return this.#tabSlot(() => onceMoreAfterExit(run));
  }

  /** What one crawl was allowed to fetch must not reach another through the cache. */
  #memoryFor({ fetcher }: ScriptRequest): GatewayMemory {
    const key = JSON.stringify(fetcher);
    if (this.#memory?.key !== key) this.#memory = { key, value: new GatewayMemory() };
    return this.#memory.value;
  }
}

function onceMoreAfterExit<T>(run: () => Promise<T>): Promise<T> {
  return run().catch((error) => {
    if (error instanceof BrowserError && error.fault === 'exit') return run();
    throw error;
  });
}
