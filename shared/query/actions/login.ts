/** Tells a login that failed or was lost, which otherwise gives the login page as data. */
import { isLoginUrl, isLogoutUrl } from '../../page/access/action-links.ts';
import { loginFormOf } from '../../page/access/login-form.ts';
import { wallOf } from '../../page/access/walls.ts';
import { ActionError } from '../plan/errors.ts';
import type { Action, Json } from '../plan/plan.ts';
import { actionsIn, literalOf, parametersOf } from '../plan/plan-walks.ts';
import { formatOfPage, type Login, type Page } from '../values/documents.ts';
import { MarkupNode } from '../values/markup-node.ts';
import type { HttpPage } from './http-requests.ts';
import type { Session } from './session.ts';

const PASSWORD_NAME = /(?:^|[[_.-])(?:user)?(?:pass(?:word|wd|wort|phrase)?|pwd?)\]?$/i;
const REFUSAL =
  /(invalid|incorrect|wrong|bad)[ _](\w+ (or|and) )?(password|credentials|login)|password (is |was )?(invalid|incorrect|wrong)|(log-?in|sign[ -]in|authentication) failed/i;
const MOST_REFUSAL_TEXT = 1000;
const MOST_WALL_BYTES = 300_000;

/** The login that sending these fields makes, if one of them is a password. Without a form, its name has to say so. */
export function loginBy(url: string, fields: Json, page?: MarkupNode): Login | undefined {
  const passwords = page?.findAll('input[type=password i]').map((input) => input.attr('name'));
  const field = Object.keys(fields ?? {}).find(
    (name) => passwords?.includes(name) ?? PASSWORD_NAME.test(name),
  );
  return field === undefined ? undefined : { url, field };
}

/** Whether the chain was to log in and has not. Its row would go on without the login. */
export function missedLogin(chain: readonly Action[], { loginStep }: Session): boolean {
  return loginStep ? loginStep !== 'made' : logsIn(chain);
}

export function logsIn(chain: readonly Action[]): boolean {
  return actionsIn(chain).some((action) => {
    if (action.action === 'textInput') return /passw|\bpwd?\b/i.test(action.selector);
    const sent = parametersOf(action, ['form', 'json', 'fields']);
    return (
      !('login' in action && action.login === false) &&
      sent.some(([, fields]) => loginBy('', literalOf(fields)))
    );
  });
}

/** Throws unless the login holds on a page that came by plain HTTP. `get` asks for another with the same cookies. */
export async function checkFetched(
  page: HttpPage,
  asked: string,
  session: Session,
  get: (url: string) => Promise<HttpPage>,
): Promise<void> {
  const { login, loginStep } = session;
  if (!login || !isOnSite(page, login) || (loginStep !== 'sent' && isLoginUrl(asked))) return;
  const root = await htmlOf(page, session);
  const isSentBack = page.uri !== asked && isLoginUrl(page.uri) && pathOf(page.uri) === pathOf(login.url);
  const asksAgain = isSentBack || (root && (showsLoginForm(root, login) || demandsLogin(root)));
  if (page.status === 401 || (loginStep === 'sent' && page.status === 403))
    throw loginError(session, `${page.uri} answers ${page.status}`);
  if (asksAgain && !offersLogout(root)) throw loginError(session, `${page.uri} asks for a login`);
  if (loginStep === 'sent' && (await refusesPassword(page, session)) && !offersLogout(root))
    throw loginError(session, `${page.uri} refuses it`);
  if (loginStep) session.loginStep = 'made';
  if (login.witness && mayBeAnonymous(page, root)) await checkWitness(await get(login.witness), session);
  else if (loginStep && page.method === 'GET' && offersLogout(root)) login.witness ??= page.uri;
}

/** Many sites hide a private page, or show less of it, and ask for nothing. */
async function checkWitness(page: HttpPage, session: Session): Promise<void> {
  if (page.status < 500 && !offersLogout(await htmlOf(page, session)))
    throw loginError(session, `${session.login?.witness} no longer offers to log out`);
}

/** For an answer that has no form to give it away, as from an API. */
async function refusesPassword(page: Page, session: Session): Promise<boolean> {
  const text = (await session.parse(page)).text() ?? '';
  return text.length < MOST_REFUSAL_TEXT && REFUSAL.test(text);
}

/** Throws unless the login holds on the browser's page. A script may leave a form in place and only hide it. */
export async function checkShown(session: Session, asked?: string): Promise<void> {
  const { login, loginStep, browserTab: tab } = session;
  if (!login || !tab || session.fetched || loginStep === 'typed' || (asked && isLoginUrl(asked))) return;
  const page = await session.currentPage();
  if (!isOnSite(page, login)) return;
  const root = await htmlOf(page, session);
  const field = `input[type=password]${login.field && `[name=${JSON.stringify(login.field)}]`}`;
  const asksAgain = page.status === 401 || (await tab.canClick(field)) || (root && demandsLogin(root));
  if (asksAgain && (loginStep === 'sent' || !offersLogout(root)))
    throw loginError(session, `${page.uri} asks for a login`);
  if (loginStep) session.loginStep = 'made';
}

/** Throws for a login page in place of the page that was asked for, where the query makes no login. */
export async function refuseLoginPage(page: Page, asked: string, session: Session): Promise<void> {
  const fault = session.context.loginPageFault;
  if (!fault || session.login || isLoginUrl(asked)) return;
  // A home page may be nothing but a login, and is then the page that was asked for.
  if ((page.uri === asked && pathOf(asked) === '/') || !Buffer.from(page.body).includes('password')) return;
  const root = await htmlOf(page, session);
  if (root && loginFormOf(root.markup.dom) && (isLoginUrl(page.uri) || demandsLogin(root)))
    throw new ActionError(fault, `${asked} gives a login page, and the query has not logged in`);
}

/** Throws for a login page that follows a page of a list, whether or not the query has logged in. */
export async function refuseLoginInList(page: Page, before: Page, session: Session): Promise<void> {
  const isAtLogin = isLoginUrl(page.uri) && !isLoginUrl(before.uri);
  if (page.body.length > MOST_WALL_BYTES && !isAtLogin) return;
  const root = await htmlOf(page, session);
  if (!root) return;
  const hasLeftSite = URL.parse(page.uri)?.host !== URL.parse(before.uri)?.host;
  const isLogin =
    (isAtLogin && (hasLeftSite || loginFormOf(root.markup.dom))) || wallOf(root.markup.dom)?.kind === 'login';
  if (!isLogin || offersLogout(root)) return;
  // A list may have a login form on each of its pages.
  const earlier = await htmlOf(before, session);
  if (
    earlier &&
    (demandsLogin(earlier) || (loginFormOf(earlier.markup.dom) && !isAtLogin && !demandsLogin(root)))
  )
    return;
  throw session.login
    ? loginError(session, `${page.uri} asks for a login`)
    : new ActionError('permanent', `${page.uri} gives a login page, and the query has not logged in`);
}

function loginError({ login, loginStep }: Session, sign: string): ActionError {
  return new ActionError(
    'login',
    loginStep && !login?.witness
      ? `the login at ${login?.url} failed: ${sign}; check the user name and the password`
      : `the login at ${login?.url} was lost: ${sign}`,
  );
}

function isOnSite(page: Page, { url, witness = url }: Login): boolean {
  return [url, witness].some((each) => URL.parse(each)?.host === URL.parse(page.uri)?.host);
}

function pathOf(url: string): string | undefined {
  return URL.parse(url)?.pathname;
}

async function htmlOf(page: Page, session: Session): Promise<MarkupNode | undefined> {
  const root = formatOfPage(page) === 'html' ? await session.parse(page) : undefined;
  return root instanceof MarkupNode ? root : undefined;
}

function showsLoginForm({ markup }: MarkupNode, { field }: Login): boolean {
  return loginFormOf(markup.dom)?.password.attribs.name === field;
}

function demandsLogin({ markup }: MarkupNode): boolean {
  const wall = wallOf(markup.dom);
  return wall?.kind === 'login' && wall.isExplicit;
}

function offersLogout(root: MarkupNode | undefined): boolean {
  return (root?.findAll('a[href], form[action]') ?? []).some((element) =>
    isLogoutUrl(element.link('href') ?? element.link('action') ?? '', element.text() ?? ''),
  );
}

function mayBeAnonymous({ status }: HttpPage, root: MarkupNode | undefined): boolean {
  return (status === 403 || status === 404 || root !== undefined) && !offersLogout(root);
}
