import type { Page } from 'puppeteer-core';
import type { Fetcher } from '../../web/http/fetcher.ts';
import { userAgent } from '../../web/user-agent.ts';
import type { ScriptRequest, ScriptResult } from '../renderer.ts';
import { collectCookies, lendCookies } from './script-cookies.ts';
import { routeTraffic, type Traffic } from './script-traffic.ts';
import { serializeDom, stillFor } from './scripted-dom.ts';

const QUIET_MS = 400;
/** A clock or a carousel never stops changing the DOM. */
const MAX_RESTLESS_MS = 3000;
/** A page with no text yet is probably waiting on a timer. */
const MAX_EMPTY_MS = 2500;
/** A request that is open for this long, with none other moving, is a long poll. */
const STALL_MS = 8000;
const FEW_CHARACTERS = 40;
const MAX_DOM_LENGTH = 32 << 20;

/** Runs a fetched page's scripts until it is at rest, or for `settleMs`, and gives what it has become. */
export async function runScripts(
  page: Page,
  request: ScriptRequest,
  fetcher: Pick<Fetcher, 'fetch'>,
  settleMs: number,
): Promise<ScriptResult> {
  const deadline = Date.now() + settleMs;
  await page.setUserAgent({ userAgent: userAgent(request.fetcher.contact) });
  if (request.cookies) await lendCookies(page, request.cookies);
  const traffic = await routeTraffic(page, { fetcher, document: request, staysOnPage: true });
  // A page that tries to leave, or whose last script is slow, never loads. What it shows by then still counts.
  const loading = page.goto(request.url, { waitUntil: 'domcontentloaded', timeout: 0 }).catch(() => {});
  await Promise.race([loading, traffic.idle(MAX_EMPTY_MS, settleMs)]);
  const stallMs = STALL_MS + Math.max(request.delay, request.robots?.crawlDelayMs ?? 0);
  if (!(await settle(page, traffic, deadline, stallMs))) {
    return { kind: 'failed', reason: `its scripts showed nothing within ${settleMs / 1000} s` };
  }
  if (page.url() === 'about:blank') return { kind: 'failed', reason: 'the page did not load' };
  const html = await page.evaluate(serializeDom);
  if (html.length > MAX_DOM_LENGTH) return { kind: 'failed', reason: 'its scripts made a DOM of over 32 MB' };
  return { kind: 'dom', html, cookies: await collectCookies(page) };
}

/** False when time ran out on a page that is still empty. */
async function settle(page: Page, traffic: Traffic, deadline: number, stallMs: number): Promise<boolean> {
  await page.evaluate(stillFor);
  let quietSince: number | undefined;
  for (;;) {
    await traffic.idle(QUIET_MS, deadline - Date.now(), stallMs);
    // biome-ignore lint/performance/useDomNodeTextContent: textContent would count the scripts
    const characters = await page.evaluate(() => document.body?.innerText.trim().length ?? 0);
    if (Date.now() >= deadline) return characters >= FEW_CHARACTERS;
    quietSince ??= Date.now();
    const waited = Date.now() - quietSince;
    const isStill = (await page.evaluate(stillFor)) >= QUIET_MS || waited >= MAX_RESTLESS_MS;
    if (isStill && (characters >= FEW_CHARACTERS || waited >= MAX_EMPTY_MS)) return true;
  }
}
