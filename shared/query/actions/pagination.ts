import { messageOf } from '../../errors.ts';
import { parseCount } from '../functions/numbers.ts';
import { ActionError, faultOf } from '../plan/errors.ts';
import type { ActionOf } from '../plan/plan.ts';
import { digestOf, type Page } from '../values/documents.ts';
import { JsonNode } from '../values/json-node.ts';
import { MarkupNode } from '../values/markup-node.ts';
import { contentSignature } from '../values/repeats.ts';
import { linkedFrom } from '../values/response-headers.ts';
import { type PageNode, toText } from '../values/values.ts';
import { followedTo, type HttpRequest } from './http-requests.ts';
import { checkShown, refuseLoginPage } from './login.ts';
import type { Session } from './session.ts';
import { send } from './web-actions.ts';

export const LOOP_LIMIT = 500;
const RETRIES = 3;
const NEXT_PAGE = ':next-page';

type Paginate = ActionOf<'paginate'>;

interface Progress {
  /** The signatures of the pages so far. */
  seen: Set<string>;
  items: number;
}

/** Exports the current page and those that follow it, until one repeats or there is no next. */
export async function paginate(given: Paginate, session: Session): Promise<void> {
  const first = await session.currentPage();
  const stated = given.total && parseCount(toText(await session.evaluate(given.total, first)));
  if (given.total && stated === undefined) session.notices.push(`${first.uri} states no total for paginate`);
  // The action that fetched the first page has exported it already, unless it was told not to.
  const isExported = session.exported.at(-1)?.body === first.body;
  const action = isExported ? { alias: session.exported.pop()?.alias, ...given } : given;
  const progress: Progress = { seen: new Set(), items: 0 };
  const end = await exportEach(
    action,
    session,
    stated ? await filled(action, session, first) : first,
    progress,
  ).catch((error: unknown) => noteEarlyEnd(error, session, progress));
  if (end === 'limit' && action.limit === undefined)
    session.gaps.push(`paging from ${first.uri} stopped at ${LOOP_LIMIT} pages; see limit`);
  if (end !== 'limit' && action.items && stated && progress.items < stated) {
    session.isCacheable = false;
    session.gaps.push(`${first.uri} states ${stated} results, and its pages gave ${progress.items}`);
  }
}

async function exportEach(
  action: Paginate,
  session: Session,
  first: Page,
  progress: Progress,
): Promise<'limit' | 'last'> {
  const { limit = LOOP_LIMIT, items } = action;
  for (let page = first; ; page = await filled(action, session, await turn(action, session, page))) {
    const root = await session.parse(page);
    const results = items ? root.findAll(items) : [];
    const signature = items ? digestOf(results.map(contentSignature).join()) : contentSignature(root);
    if (progress.seen.has(signature)) return 'last';
    await session.require(action.filter, page);
    progress.seen.add(signature);
    progress.items += results.length;
    session.export(page, action.alias);
    if (!(await hasNext(action, session, root))) return 'last';
    if (progress.seen.size >= limit) return 'limit';
  }
}

function noteEarlyEnd(error: unknown, session: Session, { seen }: Progress): 'last' {
  if (seen.size === 0 || faultOf(error) === 'login') throw error;
  if (!endsList(error, session))
    throw new ActionError('permanent', `paging failed after ${seen.size} pages: ${messageOf(error)}`);
  session.failures++;
  session.isCacheable = false;
  const news = faultOf(error) === 'refused' ? session.gaps : session.notices;
  news.push(`paging stopped after ${seen.size} pages: ${messageOf(error)}`);
  return 'last';
}

/** Some sites link past their last page. Any other fault would cut the list short. */
function endsList(error: unknown, { fetched, browserTab }: Session): boolean {
  const status = fetched ? fetched.page.status : browserTab?.status;
  return status === 404 || status === 410 || faultOf(error) === 'unmet' || faultOf(error) === 'refused';
}

/** Asks again for a page that shows no results. */
async function filled(action: Paginate, session: Session, first: Page): Promise<Page> {
  let page = first;
  for (
    let tries = 1;
    action.items && (await session.parse(page)).findAll(action.items).length === 0;
    tries++
  ) {
    if (tries > RETRIES) throw new ActionError('unmet', `${page.uri} stays without results`);
    session.failures++;
    await session.backOff(tries);
    const request = session.fetched?.request;
    if (request) await session.timed(action.timeout, (signal) => send(request, session, signal));
    else if (!session.fetched)
      await session.timed(action.timeout, (signal) => session.tab.reloadIfNavigated(signal));
    page = await session.currentPage();
  }
  return page;
}

async function hasNext({ selector }: Paginate, session: Session, root: PageNode): Promise<boolean> {
  return session.fetched
    ? nextRequest(root, selector, session) !== undefined
    : session.tab.canClick(selector ?? NEXT_PAGE);
}

async function turn(action: Paginate, session: Session, page: Page): Promise<Page> {
  const request = session.fetched && nextRequest(await session.parse(page), action.selector, session);
  if (!request) {
    await session.timed(action.timeout, (signal) =>
      session.tab.perform({ selector: NEXT_PAGE, ...action, action: 'click' }, signal),
    );
    await checkShown(session);
    return session.currentPage();
  }
  for (let tries = 1; ; tries++) {
    try {
      const next = await session.timed(action.timeout, (signal) => send(request, session, signal));
      await refuseLoginPage(next, request.url, session, 'permanent');
      return next;
    } catch (error) {
      if (tries > RETRIES || faultOf(error) !== 'transient') throw error;
      session.failures++;
      await session.backOff(tries);
    }
  }
}

/** What following the link, or pressing the button, would ask for. */
function nextRequest(
  root: PageNode,
  selector: string | undefined,
  { fetched }: Session,
): HttpRequest | undefined {
  const follow = (url: string | undefined): HttpRequest | undefined => {
    if (!url || !/^https?:/.test(url)) return undefined;
    return fetched?.request ? followedTo(url, fetched.request) : { url };
  };
  const linked = linkedFrom(root.page, 'next');
  if (linked && selector === undefined) return follow(linked);
  const [next] = root.findAll(selector ?? (root instanceof MarkupNode ? NEXT_PAGE : 'next'));
  // An HTML page's header may name the next article, where the selector was for the pages of this one.
  if (!next) return root instanceof MarkupNode ? undefined : follow(linked);
  if (next instanceof JsonNode) return follow(nextUrlIn(next, linked));
  if (next.attr('disabled') !== null || next.attr('aria-disabled') === 'true') return undefined;
  const url =
    next.link('href') ?? (next instanceof MarkupNode ? next.findAll('a[href]')[0]?.link('href') : undefined);
  if (url) return follow(url);
  const isControl =
    next instanceof MarkupNode && /^(form|button|input)$/.test('name' in next.node ? next.node.name : '');
  return isControl ? next.formRequest({}) : undefined;
}

/** A cursor or a page's number would pass for a relative URL, whose 404 would end the list. */
function nextUrlIn(next: JsonNode, linked: string | undefined): string | undefined {
  const [field = next] = [...next.children('href'), ...next.children('url')];
  const value = field.toJson();
  if (!value) return linked;
  if (
    typeof value === 'string' &&
    /^(https?:|\.{0,2}\/)|\?|\.[a-z]{2,5}$|^[a-z]+\/([a-z]+\/)*\d+\/?$/.test(value)
  )
    return field.link('href') ?? undefined;
  if (linked) return linked;
  throw new ActionError(
    'permanent',
    `the next page is given as ${JSON.stringify(value).slice(0, 60)}, which is no URL; build one with explore`,
  );
}

export async function loadMore(action: ActionOf<'loadMore'>, session: Session): Promise<void> {
  const { tab } = session;
  let before = await tab.html();
  for (
    let clicks = 0;
    clicks < (action.limit ?? LOOP_LIMIT) && (await tab.canClick(action.selector));
    clicks++
  ) {
    await session.timed(action.timeout, (signal) => tab.perform({ ...action, action: 'click' }, signal));
    const after = await tab.html();
    if (after === before) return;
    before = after;
  }
  if (action.limit === undefined && (await tab.canClick(action.selector)))
    session.gaps.push(`loadMore on ${tab.page.url()} stopped at ${LOOP_LIMIT} clicks; see limit`);
}
