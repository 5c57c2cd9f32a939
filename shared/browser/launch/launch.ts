import { once } from 'node:events';
import { join } from 'node:path';
import type { Browser, LaunchOptions } from 'puppeteer-core';
import { messageOf } from '../../errors.ts';
import { VIEWPORT } from '../../page/layout/box-tree.ts';
import { createScratchFolder, type ScratchFolder } from './scratch-folder.ts';

export interface RunningBrowser {
  browser: Browser;
  /** Ends every process of the browser and removes its files. It may be called again. */
  stop(): Promise<void>;
}

/**
 * The browser can resolve no name and no address, so whatever is not answered through request interception
 * (WebSockets, WebTransport, preconnects, DNS prefetch) fails. WebRTC alone would send UDP without asking.
 */
const NO_NETWORK = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--no-pings',
];

const FRUGAL = [
  '--disable-gpu',
  '--in-process-gpu',
  '--disable-software-rasterizer',
  '--disable-site-isolation-trials',
  '--font-render-hinting=none',
  '--js-flags=--max-old-space-size=768',
  '--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,AudioServiceOutOfProcess,WebRtcHideLocalIpsWithMdns',
  '--enable-features=NetworkServiceInProcess2',
];

const NO_SANDBOX = ['--no-sandbox', '--no-zygote'];
const CLOSE_MS = 2000;

export async function launchBrowser(sandbox: boolean): Promise<RunningBrowser> {
  const scratch = createScratchFolder();
  try {
    const browser = await start(scratch, sandbox);
    scratch.adopt(browser.process()?.pid as number);
    let stopping: Promise<void> | undefined;
    return { browser, stop: () => (stopping ??= end(browser).finally(scratch.remove)) };
  } catch (error) {
    await scratch.remove();
    throw error;
  }
}

async function start(scratch: ScratchFolder, sandbox: boolean): Promise<Browser> {
  const { launch, TimeoutError } = await import('puppeteer-core');
  const options: LaunchOptions = {
    ...(await findBrowser(scratch.path)),
    pipe: true,
    userDataDir: join(scratch.path, 'profile'),
    defaultViewport: VIEWPORT,
    ignoreDefaultArgs: ['--disable-popup-blocking', '--disable-ipc-flooding-protection'],
    // The program decides what a signal means: a crawl commits before it exits.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    timeout: 60_000,
  };
  const args = [...NO_NETWORK, ...FRUGAL];
  const unconfined = (): Promise<Browser> => launch({ ...options, args: [...args, ...NO_SANDBOX] });
  if (!sandbox) return unconfined();
  return launch({ ...options, args }).catch(async (error) => {
    // A system with no sandbox says so at once. A slow start is no reason to go without.
    if (error instanceof TimeoutError) throw error;
    const browser = await unconfined();
    const cause = messageOf(error).split('\n', 1)[0];
    process.emitWarning(`Chromium runs without its sandbox, which this system does not allow (${cause})`);
    return browser;
  });
}

async function findBrowser(scratch: string): Promise<LaunchOptions> {
  const env = { TMPDIR: scratch, XDG_CONFIG_HOME: scratch, XDG_CACHE_HOME: scratch, TZ: 'UTC' };
  const chosen = process.env.SITEFOLD_CHROME;
  if (chosen || process.platform !== 'linux' || process.arch !== 'x64') {
    return {
      ...(chosen ? { executablePath: chosen } : { channel: 'chrome' }),
      env: { ...process.env, ...env },
    };
  }
  const shipped = await (await import('./chromium-files.ts')).unpackChromium();
  return {
    headless: 'shell',
    executablePath: shipped.executablePath,
    // It gets none of our environment, which on Lambda holds credentials.
    env: { ...env, ...shipped.env, HOME: scratch, LANG: 'C.UTF-8' },
  };
}

/** A browser that closes by itself collects its children. Killed ones stay as zombies where process 1 collects none. */
async function end(browser: Browser): Promise<void> {
  const child = browser.process();
  if (child?.pid === undefined) return;
  const exited = child.exitCode === null && child.signalCode === null ? once(child, 'exit') : undefined;
  if (browser.connected) {
    const overdue = once(AbortSignal.timeout(CLOSE_MS), 'abort');
    await Promise.race([browser.close().catch(() => {}), overdue]);
  }
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    child.kill('SIGKILL');
  }
  await exited;
}
