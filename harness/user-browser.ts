import { type Browser, launch } from 'puppeteer-core';
import { unpackChromium } from '../shared/browser/launch/chromium-files.ts';

/** A browser as a user has it, to look at the viewer with. Unlike the renderer's it has a network, of 127.0.0.1 alone. */
export async function launchUserBrowser(): Promise<Browser> {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'];
  if (process.platform !== 'linux' || process.arch !== 'x64') return launch({ channel: 'chrome', args });
  return launch({
    ...(await unpackChromium()),
    headless: 'shell',
    args: [...args, '--no-sandbox', '--no-zygote', '--disable-gpu', '--font-render-hinting=none'],
  });
}
