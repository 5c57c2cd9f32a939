import { CookieJar } from 'tough-cookie';
import { collectCookies, lendCookies } from '../../browser/scripts/script-cookies.ts';
import { InputError, messageOf } from '../../errors.ts';
import { isBlockPage } from '../../page/metadata/verdicts.ts';
import { ActionError } from '../plan/errors.ts';
import type { ActionOf, Json } from '../plan/plan.ts';
import { literalOf } from '../plan/plan-walks.ts';
import { formatOfPage, type Login, type Page } from '../values/documents.ts';
import { isOutageNotice } from '../values/list-shape.ts';
import { MarkupNode } from '../values/markup-node.ts';
import { type HttpPage, type HttpRequest, requestOf, requestPage, statusError } from './http-requests.ts';
import { checkFetched, checkShown, loginBy, refuseLoginPage } from './login.ts';
import type { Session } from './session.ts';
import { tokensIn } from './tokens.ts';

/** Browser checks and notices of an outage are small, and a larger page is spared the tests. */
const MAX_STAND_IN_BYTES = 50_000;

export function isLocal(url: string): boolean {
  return /^(file|s3n?):/i.test(url);
}

export async function wget(action: ActionOf<'wget'>, session: Session, signal: AbortSignal): Promise<Page> {
  const request = requestOf(action);
  if (/^https?:/i.test(request.url)) {
    await checkShown(session);
    if (action.login !== false)
      beginLogin(session, loginBy(request.url, literalOf(action.form ?? action.json)));
    const page = await send(request, session, signal);
    if (action.keep !== false && action.login !== false) await refuseLoginPage(page, request.url, session);
    return page;
  }
  const url = URL.parse(request.url);
  const body =
    url?.protocol === 'ftp:' ? await readFtp(url, session, signal) : await readLocal(request.url, session);
  const page = {
    uri: request.url.replace(/^(ftp:\/\/)[^/]*@/i, '$1'),
    fetchedAt: session.client.clock.now(),
    body,
  };
  session.fetched = { page };
  return page;
}

function beginLogin(session: Session, login: Login | undefined): void {
  if (login) [session.login, session.loginStep] = [login, 'sent'];
}

async function readFtp(url: URL, session: Session, signal: AbortSignal): Promise<Uint8Array> {
  const { ftpDownload } = await import('./ftp.ts');
  const { client, activity } = session;
  activity.waiting++;
  return client.inTurn(`ftp://${url.host}/`, 0, () => {
    activity.waiting--;
    return ftpDownload(url, client.options, signal);
  });
}

async function readLocal(url: string, { context, client }: Session): Promise<Uint8Array> {
  const { maxBodyBytes } = client.options;
  if (!context.readLocation)
    throw new ActionError('permanent', `a chain that uses the browser cannot read ${url}`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of context.readLocation(url.replace(/^s3n:/i, 's3:'))) {
      size += chunk.length;
      if (size > maxBodyBytes)
        throw new InputError(`${url} is larger than --max-body-bytes (${maxBodyBytes})`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new ActionError(error instanceof InputError ? 'permanent' : 'transient', messageOf(error));
  }
  return Buffer.concat(chunks);
}

/** A request with the chain's cookies, which its browser shares. */
export async function requestInSession(
  request: HttpRequest,
  session: Session,
  signal: AbortSignal,
): Promise<HttpPage> {
  const tab = session.browserTab?.page;
  if (tab) session.cookies = await CookieJar.deserialize(await collectCookies(tab));
  session.hasPosted ||= request.body !== undefined;
  const page = await requestPage(request, session, signal);
  session.tokens.push(...tokensIn(page, request, session.loginStep === 'sent'));
  if (tab) await lendCookies(tab, await session.cookies.serialize());
  return page;
}

/** Makes the answer the chain's current page, and fails unless it is the page that was asked for. */
export async function send(request: HttpRequest, session: Session, signal: AbortSignal): Promise<Page> {
  const page = await requestInSession(request, session, signal);
  session.fetched = { page, request };
  if (await isBlocked(page, session))
    throw new ActionError('permanent', `${page.uri} answers with a check that blocks robots`);
  await checkFetched(page, request.url, session, (url) => requestInSession({ url }, session, signal));
  if (page.status >= 400) throw statusError(page.uri, page.status);
  await refuseOutageNotice(page, session);
  return page;
}

/** A maintenance page is a 503, whatever status it came with. */
export async function refuseOutageNotice(page: Page, session: Session): Promise<void> {
  if (isSmallHtml(page) && isOutageNotice(await session.parse(page)))
    throw new ActionError('transient', `${page.uri} says that the site is down`);
}

function isSmallHtml(page: Page): boolean {
  return page.body.length <= MAX_STAND_IN_BYTES && formatOfPage(page) === 'html';
}

async function isBlocked(page: HttpPage, session: Session): Promise<boolean> {
  if (!isSmallHtml(page)) return false;
  const root = await session.parse(page);
  if (!(root instanceof MarkupNode)) return false;
  const title = root.findAll('title')[0]?.text() ?? '';
  return isBlockPage({ ...page, html: root.code() ?? '', title, text: root.text() ?? '' });
}

export async function submitForm(
  action: ActionOf<'submitForm'>,
  session: Session,
  signal: AbortSignal,
): Promise<Page> {
  const page = await session.currentPage();
  const root = await session.parse(page);
  const find = (selector: string): MarkupNode => {
    const [found] = root.findAll(selector);
    if (found instanceof MarkupNode) return found;
    throw new ActionError('unmet', `nothing matches ${selector} on ${page.uri}`);
  };
  const form = find(action.selector);
  const button =
    action.button === undefined ? undefined : (form.findAll(action.button)[0] ?? find(action.button));
  const fields = literalOf(action.fields) as Record<string, Json>;
  if (action.login !== false) beginLogin(session, loginBy(page.uri, fields, new MarkupNode(form.markup)));
  return send(form.formRequest(fields, button), session, signal);
}

export async function runCustom(
  action: ActionOf<'custom'>,
  session: Session,
  signal: AbortSignal,
): Promise<Page[]> {
  const outputs = await session.context.extensions.actions.get(action.name)?.code(
    {
      signal,
      get tab() {
        return session.tab.page;
      },
      fetch: (url, { body, ...init } = {}) =>
        requestInSession(
          { ...init, url, body: body === undefined ? body : Buffer.from(body) },
          session,
          signal,
        ),
    },
    ...(literalOf(action.args) as never[]),
  );
  const fetchedAt = session.client.clock.now();
  return [outputs ?? []].flat().map(({ uri = `action:${action.name}`, contentType, body }) => {
    const page = { uri, contentType, fetchedAt, body: Buffer.from(body) };
    session.fetched = { page };
    return page;
  });
}
