import { messageOf } from '../../errors.ts';
import { parseCount } from '../functions/numbers.ts';
import { ActionError, faultOf } from '../plan/errors.ts';
import type { ActionOf } from '../plan/plan.ts';
import { digestOf, type Page } from '../values/documents.ts';
import { JsonNode } from '../values/json-node.ts';
import { ListShape, urlsAfter } from '../values/list-shape.ts';
import { MarkupNode } from '../values/markup-node.ts';
import { contentSignature } from '../values/repeats.ts';
import { linkedFrom } from '../values/response-headers.ts';
import { holds, type PageNode, toText } from '../values/values.ts';
import { followedTo, type HttpRequest, statusError } from './http-requests.ts';
import { askAgain, isMissing, ListTrail, refuseFailedClick, refuseStandIn, statusOf } from './list-end.ts';
import { checkShown } from './login.ts';
import type { Session } from './session.ts';
import { send } from './web-actions.ts';

export const LOOP_LIMIT = 500;
const RETRIES = 3;
const NEXT_PAGE = ':next-page';

type Paginate = ActionOf<'paginate'>;

interface Progress {
  trail: ListTrail;
  /** The signatures of the pages so far. */
  seen: Set<string>;
  items: number;
  /** The total that the first page states. */
  stated?: number;
}

/** Why the page that was turned to is none of the list's. */
interface Miss {
  kind: 'fault' | 'missing' | 'empty' | 'foreign';
  message: string;
}

/** Exports the current page and those that follow it, until one repeats or there is no next. */
export async function paginate(given: Paginate, session: Session): Promise<void> {
  const first = await session.currentPage();
  const stated = given.total && parseCount(toText(await session.evaluate(given.total, first)));
  if (given.total && stated === undefined) session.notices.push(`${first.uri} states no total for paginate`);
  // The action that fetched the first page has exported it already, unless it was told not to.
  const isExported = session.exported.at(-1)?.body === first.body;
  const action = isExported ? { alias: session.exported.pop()?.alias, ...given } : given;
  const progress: Progress = {
    trail: new ListTrail(session, action.items),
    seen: new Set(),
    items: 0,
    stated,
  };
  const start = stated ? await filled(action, session) : first;
  await session.require(action.filter, start);
  const end = await exportEach(action, session, start, progress).catch((error: unknown) =>
    noteEarlyEnd(error, session, progress),
  );
  if (end === 'limit' && action.limit === undefined)
    session.gaps.push(`paging from ${first.uri} stopped at ${LOOP_LIMIT} pages; see limit`);
  if (end !== 'limit' && action.items && stated && progress.items < stated)
    session.noteGap(`${first.uri} states ${stated} results, and its pages gave ${progress.items}`);
}

async function exportEach(
  action: Paginate,
  session: Session,
  first: Page,
  progress: Progress,
): Promise<'limit' | 'last'> {
  const { limit = LOOP_LIMIT, items } = action;
  for (let page: Page | undefined = first; page; page = await nextPage(action, session, progress)) {
    const root = await session.parse(page);
    const signature = signatureOf(root, action);
    if (progress.seen.has(signature)) {
      refuseFailedClick(session);
      return 'last';
    }
    progress.seen.add(signature);
    progress.trail.add(page);
    progress.items += items ? root.findAll(items).length : 0;
    session.export(page, action.alias);
    if (!(await hasNext(action, session, root))) return 'last';
    if (progress.seen.size >= limit) return 'limit';
  }
  return 'last';
}

function signatureOf(root: PageNode, { items }: Paginate): string {
  return items ? digestOf(root.findAll(items).map(contentSignature).join()) : contentSignature(root);
}

function noteEarlyEnd(error: unknown, session: Session, { seen }: Progress): 'last' {
  const fault = faultOf(error);
  if (fault === 'login') throw error;
  if (fault !== 'refused')
    throw new ActionError(fault, `paging failed after ${seen.size} pages: ${messageOf(error)}`);
  session.failures++;
  session.noteGap(`paging stopped after ${seen.size} pages: ${messageOf(error)}`);
  return 'last';
}

/** Asks again for a first page that states a total and shows no results. */
async function filled({ items, timeout }: Paginate, session: Session): Promise<Page> {
  for (let tries = 1; ; tries++) {
    const page = await session.currentPage();
    if (!items || (await session.parse(page)).findAll(items).length > 0) return page;
    if (tries > RETRIES) throw new ActionError('unmet', `${page.uri} stays without results`);
    session.failures++;
    await session.backOff(tries);
    await askAgain(session, timeout);
  }
}

async function hasNext({ selector }: Paginate, session: Session, root: PageNode): Promise<boolean> {
  return session.fetched
    ? nextRequest(root, selector, session) !== undefined
    : session.tab.canClick(selector ?? NEXT_PAGE);
}

/** Turns the page, and asks again while the answer is none of the list's. Gives nothing at the list's end. */
async function nextPage(action: Paginate, session: Session, progress: Progress): Promise<Page | undefined> {
  const { fetched } = session;
  const request = fetched && nextRequest(await session.parse(fetched.page), action.selector, session);
  for (let tries = 1; ; tries++) {
    const turned = session.timed<unknown>(action.timeout, (signal) => {
      if (request) return send(request, session, signal);
      if (tries > 1) return session.tab.reloadIfNavigated(signal);
      return session.tab.perform({ selector: NEXT_PAGE, ...action, action: 'click' }, signal);
    });
    const miss = await turned.then(
      () => missOnPage(action, session, progress),
      (error: unknown) => missBy(error, session),
    );
    if (!miss) return session.currentPage();
    if (tries > RETRIES) return judge(miss, action, session, progress);
    session.failures++;
    await session.backOff(tries);
  }
}

/** Throws what asking again would not mend. A click that led to no page cannot be repeated, and its chain has to be. */
function missBy(error: unknown, session: Session): Miss {
  const [fault, message] = [faultOf(error), messageOf(error)];
  if (fault === 'permanent' && isMissing(session)) return { kind: 'missing', message };
  if (fault === 'transient' && (session.fetched || statusOf(session) >= 400))
    return { kind: 'fault', message };
  throw error;
}

async function missOnPage(
  action: Paginate,
  session: Session,
  { trail }: Progress,
): Promise<Miss | undefined> {
  await checkShown(session);
  const page = await session.currentPage();
  if (statusOf(session) >= 400) return missBy(statusError(page.uri, statusOf(session)), session);
  try {
    await refuseStandIn(page, trail.last, session);
  } catch (error) {
    if (faultOf(error) !== 'transient') throw error;
    return { kind: 'fault', message: messageOf(error) };
  }
  const root = await session.parse(page);
  if (action.filter && !holds(await session.evaluate(action.filter, page)))
    return { kind: 'empty', message: `${page.uri} does not pass the filter` };
  // A page that leads on may be a chapter unlike the last, or an API's page that a filter has emptied.
  const leadsOn = !action.items && (await hasNext(action, session, root));
  if (leadsOn && !(root instanceof MarkupNode && urlsAfter(trail.last?.uri ?? '', page.uri).length > 0))
    return undefined;
  const shape = await trail.shape();
  if (!shape?.lacksRows(root) || (leadsOn && !shape.isHollow(root))) return undefined;
  refuseFailedClick(session);
  return shape.isForeign(root)
    ? { kind: 'foreign', message: `${page.uri} is no page of the list` }
    : { kind: 'empty', message: `${page.uri} stays without results` };
}

/** Whether a miss that stays is a break or the end. Where the rows were only guessed at, the page may yet have some. */
async function judge(
  miss: Miss,
  action: Paginate,
  session: Session,
  progress: Progress,
): Promise<Page | undefined> {
  const { trail, seen, items, stated } = progress;
  if (miss.kind === 'fault') throw new ActionError('permanent', miss.message);
  const page = await session.currentPage();
  const root = await session.parse(page);
  const own =
    miss.kind === 'empty' && session.fetched ? nextRequest(root, action.selector, session) : undefined;
  const more = await trail.signOfMore(
    session.fetched?.request?.url ?? page.uri,
    own?.body ? undefined : own?.url,
    (later) => !seen.has(signatureOf(later, action)),
  );
  if (more) throw new ActionError('permanent', `${miss.message}, and ${more}`);
  const message = `paging stopped after ${seen.size} pages: ${miss.message}`;
  const isGuess = miss.kind !== 'missing' && !action.items && !action.filter;
  const isEnd = miss.kind === 'empty' || (stated && items >= stated) || (await trail.endsShort());
  if (!isEnd) session.noteGap(`${message}, though the page before names it as its next`);
  else if (!isGuess) session.notices.push(message);
  return isGuess ? page : undefined;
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
  let before = await session.currentPage();
  for (
    let clicks = 0;
    clicks < (action.limit ?? LOOP_LIMIT) && (await tab.canClick(action.selector));
    clicks++
  ) {
    await session.timed(action.timeout, (signal) => tab.perform({ ...action, action: 'click' }, signal));
    const after = await session.currentPage();
    if (tab.failedRequest && !(await hasGrown(before, after, session))) refuseFailedClick(session);
    if (Buffer.compare(after.body, before.body) === 0) return;
    await refuseStandIn(after, before, session);
    before = after;
  }
  if (action.limit === undefined && (await tab.canClick(action.selector)))
    session.gaps.push(`loadMore on ${tab.page.url()} stopped at ${LOOP_LIMIT} clicks; see limit`);
}

async function hasGrown(before: Page, after: Page, session: Session): Promise<boolean> {
  const shape = new ListShape(await session.parse(after));
  return shape.rows > shape.rowsOn(await session.parse(before));
}
