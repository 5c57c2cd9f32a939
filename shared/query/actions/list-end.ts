/** Tells the end of a list from a break in it. Many sites answer the page after the last with a 404 or an empty list. */
import { messageOf } from '../../errors.ts';
import { FormError } from '../../page/forms/form-request.ts';
import { ActionError, faultOf } from '../plan/errors.ts';
import type { Action } from '../plan/plan.ts';
import { actionsIn } from '../plan/plan-walks.ts';
import type { Page } from '../values/documents.ts';
import { ListShape, urlsAfter } from '../values/list-shape.ts';
import type { PageNode } from '../values/values.ts';
import { followedTo } from './http-requests.ts';
import { logsIn, refuseLoginInList } from './login.ts';
import type { Session } from './session.ts';
import { refuseOutageNotice, requestInSession, send } from './web-actions.ts';

/** The last pages of a list, as far as it has been read. */
export class ListTrail {
  readonly #session: Session;
  readonly #items: string | undefined;
  #pages: Page[] = [];

  constructor(session: Session, items?: string) {
    this.#session = session;
    this.#items = items;
  }

  get last(): Page | undefined {
    return this.#pages.at(-1);
  }

  add(page: Page): void {
    if (!this.last || Buffer.compare(this.last.body, page.body) !== 0)
      this.#pages = [...this.#pages.slice(-2), page];
  }

  /** Of the last page, or with -2 of the one before. */
  async shape(place: -1 | -2 = -1): Promise<ListShape | undefined> {
    const page = this.#pages.at(place);
    return page && new ListShape(await this.#session.parse(page), this.#items);
  }

  /** Where a list's pages are of one size, only its last has fewer rows. */
  async endsShort(): Promise<boolean> {
    const shape = await this.shape(-2);
    if (!shape) return false;
    const counts = await Promise.all(
      this.#pages.map(async (page) => shape.rowsOn(await this.#session.parse(page))),
    );
    const last = counts.pop() ?? 0;
    return last > 0 && last < shape.rows && counts.every((rows) => rows === shape.rows);
  }

  /** What shows that the list goes on past a URL that gave no rows. `linked` is that page's own next. */
  async signOfMore(
    url: string,
    linked: string | undefined,
    isNew: (page: PageNode) => boolean,
  ): Promise<string | undefined> {
    const [shape, { last }] = [await this.shape(), this];
    if (!shape || !last) return undefined;
    const numbered = urlsAfter(last.uri, url);
    for (const later of new Set([linked ?? [], numbered].flat())) {
      const page = await this.#peek(later);
      if (page && shape.rowsOn(page) > 0 && isNew(page)) return `${later} has results`;
    }
    // A cursor may serve only once, and a browser's page may need its scripts.
    const request = this.#session.fetched?.request;
    if (numbered.length === 0 || shape.rows === 0 || !request || request.body) return undefined;
    const again = await this.#peek(last.uri);
    return !again || shape.lacksRows(again) ? `${last.uri} has lost its results` : undefined;
  }

  async #peek(url: string): Promise<PageNode | undefined> {
    const session = this.#session;
    const from = session.fetched?.request;
    const page = await session
      .timed(undefined, (signal) => requestInSession(from ? followedTo(url, from) : { url }, session, signal))
      .catch(() => undefined);
    return page && page.status < 400 ? session.parse(page) : undefined;
  }
}

/** Throws for a login page or a notice of an outage in place of a list's next page. */
export async function refuseStandIn(page: Page, before: Page | undefined, session: Session): Promise<void> {
  if (before) await refuseLoginInList(page, before, session);
  await refuseOutageNotice(page, session);
}

export function statusOf({ fetched, browserTab }: Session): number {
  return (fetched ? fetched.page.status : browserTab?.status) ?? 0;
}

export function isMissing(session: Session): boolean {
  return [404, 410].includes(statusOf(session));
}

/** Asks for the current page once more. */
export async function askAgain(session: Session, timeout?: number): Promise<void> {
  const request = session.fetched?.request;
  if (request) await session.timed(timeout, (signal) => send(request, session, signal));
  else if (!session.fetched) await session.timed(timeout, (signal) => session.tab.reloadIfNavigated(signal));
}

/** A button whose request failed leaves the page as one does that has nothing more to give. */
export function refuseFailedClick({ fetched, browserTab }: Session): void {
  if (!fetched && browserTab?.failedRequest) throw new ActionError('transient', browserTab.failedRequest);
}

/** Follows the pages of a loop, which has no other way to end than by an error. */
export class LoopWatch {
  readonly #session: Session;
  readonly #trail: ListTrail;
  readonly #actions: Action[];
  readonly #wantsLoginPage: boolean;

  /** `following` is the rest of the chain. */
  constructor(session: Session, actions: readonly Action[], following: readonly Action[]) {
    this.#session = session;
    this.#trail = new ListTrail(session);
    this.#actions = actionsIn(actions);
    this.#wantsLoginPage =
      logsIn([...actions, ...following]) ||
      this.#actions.some((action) => 'login' in action && action.login === false);
  }

  /** Before each round, and after the last. */
  async look(): Promise<void> {
    // The chain may have no page yet, or one that is leaving for another.
    const page = await this.#session.currentPage().catch(() => undefined);
    if (!page || statusOf(this.#session) >= 400) return;
    await refuseStandIn(page, this.#wantsLoginPage ? undefined : this.#trail.last, this.#session);
    this.#trail.add(page);
  }

  /** Throws unless the error is the end of the list. A break that may pass has the chain run again. */
  async end(error: unknown): Promise<void> {
    const session = this.#session;
    const fault = faultOf(error);
    if (fault === 'unmet' || (error instanceof Error && error.cause instanceof FormError))
      return this.#checkLastPage();
    if (fault === 'login') throw error;
    const message = `a loop was cut short: ${messageOf(error)}`;
    if (fault === 'refused') return session.noteGap(message);
    if (fault !== 'permanent' || !isMissing(session)) throw new ActionError(fault, message);
    const wasLinked = this.#actions.some(({ action }) => /^(click|submit|paginate)/.test(action));
    if (wasLinked && !(await this.#trail.endsShort())) throw new ActionError('transient', message);
    await session.backOff(1);
    await askAgain(session).catch(() => {});
    if (!isMissing(session)) throw new ActionError('transient', message);
  }

  async #checkLastPage(): Promise<void> {
    await this.look();
    refuseFailedClick(this.#session);
    const [shape, { last }] = [await this.#trail.shape(-2), this.#trail];
    if (last && !this.#wantsLoginPage && shape?.isForeign(await this.#session.parse(last)))
      throw new ActionError('transient', `a loop was cut short: ${last.uri} is no page of the list`);
  }
}
