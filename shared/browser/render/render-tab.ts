import type { Browser, CDPSession, Protocol } from 'puppeteer-core';
import type { Rect } from '../../page/layout/areas.ts';
import { type BoxTree, VIEWPORT } from '../../page/layout/box-tree.ts';
import { normalizeUrl, siteOf, withoutRoute } from '../../web/urls.ts';
import { BrowserError } from '../launch/chromium.ts';
import type { RenderRequest } from '../renderer.ts';
import { cascade, containersOf, readDeclarations } from './render-rules.ts';
import { boxTreeOf, SNAPSHOT_STYLES } from './render-snapshot.ts';

/** The sandbox stops scripts and refreshes. What the policy refuses is never even asked for. */
const POLICY =
  "sandbox allow-same-origin; default-src 'none'; style-src * data: 'unsafe-inline'; img-src data:";

/** Geometry must depend neither on the moment nor on the scroll position. */
const STILL =
  '<style>*{animation:none!important;transition:none!important;content-visibility:visible!important}</style>';

/** How far a right-to-left or vertical page runs on to the left. */
const LEFT_OF_SCREEN = `{
  const scroll = (left) => scrollTo({ left, behavior: 'instant' });
  scroll(-1e9);
  const distance = Math.abs(scrollX);
  scroll(0);
  distance;
}`;

const WHOLE_LENGTH: Rect = { x: 0, y: 0, width: VIEWPORT.width, height: 12_000 };

/** A tab that lays out one stored page after another. It speaks the bare protocol, as a Page tracks much that is of no use here. */
export class RenderTab {
  readonly #session: CDPSession;
  readonly #targetId: string;
  readonly browser: Browser;
  readonly paints: boolean;
  #request: RenderRequest | undefined;
  #isServed = false;
  #loaded = new Set<string>();
  #onProgress = (): void => {};
  #onCrash = (_: Error): void => {};
  loads = 0;
  isAlive = true;

  private constructor(browser: Browser, session: CDPSession, targetId: string, paints: boolean) {
    this.browser = browser;
    this.paints = paints;
    this.#session = session;
    this.#targetId = targetId;
    session.on('Fetch.requestPaused', (paused) => void this.#answer(paused).catch(() => {}));
    session.on('Inspector.targetCrashed', () => {
      this.isAlive = false;
      this.#onCrash(new BrowserError('crash', 'the page crashed the browser'));
    });
    session.on('Page.lifecycleEvent', ({ name, loaderId }) => {
      if (name !== 'load') return;
      this.#loaded.add(loaderId);
      this.#onProgress();
    });
  }

  /** Only a screenshot needs a tab that paints, which is a quarter of a render's work. */
  static async open(browser: Browser, paints: boolean): Promise<RenderTab> {
    const { targetId, session } = await withRoot(browser, async (root) => {
      const blank = { url: 'about:blank' };
      // Such a tab makes a frame only when it is asked to. Not every build of Chrome has them.
      const { targetId } = await root
        .send('Target.createTarget', { ...blank, enableBeginFrameControl: !paints })
        .catch(() => root.send('Target.createTarget', blank));
      const { targetInfo } = await root.send('Target.getTargetInfo', { targetId });
      return { targetId, session: (await root.connection()?.createSession(targetInfo)) as CDPSession };
    });
    const tab = new RenderTab(browser, session, targetId, paints);
    await Promise.all([
      session.send('Page.enable'),
      session.send('Page.setLifecycleEventsEnabled', { enabled: true }),
      session.send('Fetch.enable'),
      session.send('Emulation.setDeviceMetricsOverride', {
        ...VIEWPORT,
        deviceScaleFactor: 1,
        mobile: false,
      }),
    ]);
    return tab;
  }

  boxes(request: RenderRequest): Promise<BoxTree> {
    return this.#show(request, async () => {
      const site = `${siteOf(request.url)}/`;
      const foreign = Object.entries(request.stylesheets).filter(([url]) => !url.startsWith(site));
      const expression = `(${readDeclarations})(${JSON.stringify(Object.fromEntries(foreign))})`;
      const [snapshot, { result }] = await Promise.all([
        this.#session.send('DOMSnapshot.captureSnapshot', { computedStyles: [...SNAPSHOT_STYLES] }),
        this.#session.send('Runtime.evaluate', { expression, returnByValue: true }),
      ]);
      const declarations = result.value ?? [];
      return { ...boxTreeOf(snapshot), rules: cascade(declarations), containers: containersOf(declarations) };
    });
  }

  /** A PNG of a region in the boxes' coordinates, one pixel to a CSS pixel. It ends where the page does. */
  screenshot(request: RenderRequest, { x, y, width, height }: Rect = WHOLE_LENGTH): Promise<Uint8Array> {
    return this.#show(request, async () => {
      const { cssContentSize: page } = await this.#session.send('Page.getLayoutMetrics');
      // A clip counts from the far left of what can be scrolled to, and boxes from the first screen.
      const { result } = await this.#session.send('Runtime.evaluate', { expression: LEFT_OF_SCREEN });
      const { data } = await this.#session.send('Page.captureScreenshot', {
        captureBeyondViewport: true,
        clip: {
          x: x + result.value,
          y,
          width,
          height: Math.min(Math.ceil(page.height) - y, height),
          scale: 1,
        },
      });
      return Buffer.from(data, 'base64');
    });
  }

  async close(): Promise<void> {
    await withRoot(this.browser, (root) => root.send('Target.closeTarget', { targetId: this.#targetId }));
  }

  #show<T>(request: RenderRequest, read: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#onCrash = reject;
      this.#load(request).then(read).then(resolve, reject);
    });
  }

  async #load(request: RenderRequest): Promise<void> {
    this.loads++;
    this.#request = request;
    this.#isServed = false;
    this.#loaded.clear();
    const url = normalizeUrl(request.url);
    if (!url) throw new Error('the page has no http or https URL');
    const { loaderId = '', errorText } = await this.#session.send('Page.navigate', {
      url: withoutRoute(url),
      // For a typed URL of another site, Chromium would start another process.
      transitionType: 'link',
    });
    if (errorText) throw new Error(`the page did not load: ${errorText}`);
    while (!this.#loaded.has(loaderId)) {
      await new Promise<void>((resolve) => {
        this.#onProgress = resolve;
      });
    }
  }

  #answer({ requestId, request, resourceType }: Protocol.Fetch.RequestPausedEvent): Promise<unknown> {
    const fulfil = (type: string, text: string): Promise<unknown> =>
      this.#session.send('Fetch.fulfillRequest', {
        requestId,
        responseCode: 200,
        responseHeaders: [
          { name: 'content-type', value: `${type}; charset=utf-8` },
          { name: 'content-security-policy', value: POLICY },
          { name: 'access-control-allow-origin', value: '*' },
          { name: 'cache-control', value: 'no-store' },
        ],
        body: Buffer.from(text).toString('base64'),
      });
    if (resourceType === 'Document' && !this.#isServed) {
      this.#isServed = true;
      return fulfil('text/html', this.#request?.html + STILL);
    }
    const css =
      resourceType === 'Stylesheet' ? this.#request?.stylesheets[normalizeUrl(request.url) ?? ''] : undefined;
    if (typeof css === 'string') return fulfil('text/css', css);
    return this.#session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }
}

async function withRoot<T>(browser: Browser, use: (root: CDPSession) => Promise<T>): Promise<T> {
  const root = await browser.target().createCDPSession();
  try {
    return await use(root);
  } finally {
    await root.detach();
  }
}
