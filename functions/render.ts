import { Chromium } from '../shared/browser/launch/chromium.ts';
import { ChromiumRenderer } from '../shared/browser/render/chromium-renderer.ts';
import {
  decodePayload,
  type RenderCall,
  type RenderReply,
  replyWith,
} from '../shared/hosts/aws/render-calls.ts';
import { count, logger } from './telemetry.ts';

const chromium = new Chromium({
  // Lambda lacks what Chromium's sandbox is built on.
  sandbox: false,
  onLaunchFailure(error): void {
    logger.error('Chromium did not start', error as Error);
    count('BrowserFailures', 1);
  },
});
const renderer = new ChromiumRenderer({ chromium });

export async function handler(call: RenderCall): Promise<RenderReply> {
  return replyWith(await run(call), call);
}

async function run({ method, request }: RenderCall): Promise<unknown> {
  if (method !== 'chain') {
    const result = await renderer[method](decodePayload(request));
    if (result.kind === 'failed')
      logger.warn('Chromium gave no result for a page', { method, reason: result.reason });
    return result;
  }
  const { runBrowserChain } = await import('../shared/query/actions/browser-chain.ts');
  const { loadExtensions } = await import('./extensions.ts');
  return runBrowserChain(chromium, decodePayload(request), await loadExtensions());
}
