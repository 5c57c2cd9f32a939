import type { Page } from 'puppeteer-core';
import { actionOf } from '../../page/access/action-links.ts';
import { LOADING } from '../../page/access/words.ts';
import { userAgent } from '../../web/user-agent.ts';
import type { ScriptRequest, ScriptResult } from '../renderer.ts';
import { collectCookies, lendCookies } from './script-cookies.ts';
import { watchErrors } from './script-errors.ts';
import type { ScriptGateway } from './script-gateway.ts';
import { routeTraffic, type Traffic } from './script-traffic.ts';
import { type Glance, glance, serializeDom, stillFor } from './scripted-dom.ts';
import { passedLinks, scrollDown } from './scrolling.ts';

const QUIET_MS = 400;
/** A clock or a carousel never stops changing the DOM. */
const MAX_RESTLESS_MS = 3000;
/** A page that has no text yet, or says that it is loading, is probably waiting on a timer. */
const MAX_EMPTY_MS = 2500;
/** A request that is open for this long, with none other moving, is a long poll. */
const STALL_MS = 8000;
const FEW_CHARACTERS = 40;
/** With no more text than this, a page that tries to leave is only a redirect. */
const REDIRECT_CHARACTERS = 500;
const MOST_SCROLLS = 30;
const MOST_PASSED_LINKS = 5000;
const MAX_DOM_LENGTH = 32 << 20;

/** Runs a fetched page's scripts and scrolls it until it is at rest, or for `limitMs`, and gives what it has become. */
export async function runScripts(
  page: Page,
  request: ScriptRequest,
  gateway: ScriptGateway,
  limitMs: number,
): Promise<ScriptResult> {
  const deadline = Date.now() + limitMs;
  await page.setUserAgent({ userAgent: userAgent(request.fetcher.contact) });
  if (request.cookies) await lendCookies(page, request.cookies);
  const traffic = await routeTraffic(page, {
    fetcher: gateway,
    document: request,
    staysOnPage: true,
    // Some scripts fetch every link in view ahead of a click.
    refuses: (url) => actionOf(url, false) === 'logs out',
  });
  const firstError = watchErrors(page);
  // A page that tries to leave, or whose last script is slow, never loads. What it shows by then still counts.
  const loading = page.goto(request.url, { waitUntil: 'domcontentloaded', timeout: 0 }).catch(() => {});
  await Promise.race([loading, traffic.idle(MAX_EMPTY_MS, limitMs)]);
  const stallMs = STALL_MS + Math.max(request.delay, request.robots?.crawlDelayMs ?? 0);
  const rest = (): Promise<Glance> => awaitRest(page, traffic, deadline, stallMs);
  const first = await rest();
  const movedTo = first.characters <= REDIRECT_CHARACTERS ? traffic.departure : undefined;
  if (Date.now() >= deadline && first.characters < FEW_CHARACTERS && !movedTo) {
    return { kind: 'failed', reason: `its scripts showed nothing within ${limitMs / 1000} s` };
  }
  if (page.url() === 'about:blank') return { kind: 'failed', reason: 'the page did not load' };
  const isStillGrowing = !movedTo && !(await scrollToEnd(page, rest, deadline));
  const html = await page.evaluate(serializeDom);
  if (html.length > MAX_DOM_LENGTH) return { kind: 'failed', reason: 'its scripts made a DOM of over 32 MB' };
  return {
    kind: 'dom',
    html,
    cookies: await collectCookies(page),
    movedTo,
    disallowed: gateway.disallowed,
    siteFailed: gateway.siteFailed,
    error: firstError(),
    passedLinks: (await page.evaluate(passedLinks)).slice(0, MOST_PASSED_LINKS),
    isStillGrowing,
  };
}

/** Waits until requests and changes have ceased, or time is up. */
async function awaitRest(page: Page, traffic: Traffic, deadline: number, stallMs: number): Promise<Glance> {
  await page.evaluate(stillFor);
  let quietSince: number | undefined;
  for (;;) {
    await traffic.idle(QUIET_MS, deadline - Date.now(), stallMs);
    const seen = await page.evaluate(glance, LOADING.source);
    if (Date.now() >= deadline) return seen;
    quietSince ??= Date.now();
    const waited = Date.now() - quietSince;
    const isStill = (await page.evaluate(stillFor)) >= QUIET_MS || waited >= MAX_RESTLESS_MS;
    const isReady = traffic.departure || (seen.characters >= FEW_CHARACTERS && !seen.isLoading);
    if (isStill && (isReady || waited >= MAX_EMPTY_MS)) return seen;
  }
}

/** A page that grows has further to scroll. False when it still had at the limit. */
async function scrollToEnd(page: Page, rest: () => Promise<unknown>, deadline: number): Promise<boolean> {
  for (let scrolls = 0; await page.evaluate(scrollDown); scrolls++) {
    if (scrolls === MOST_SCROLLS || Date.now() >= deadline) return scrolls === 0;
    await rest();
  }
  return true;
}
