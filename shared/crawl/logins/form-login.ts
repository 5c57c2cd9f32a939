/** Logs in as a browser without scripts would. Nothing of it is archived. */
import { isLogoutUrl } from '../../page/access/action-links.ts';
import { loginFormOf } from '../../page/access/login-form.ts';
import { decodePage } from '../../page/dom/decode.ts';
import { PageLimitError, parseHtml } from '../../page/dom/dom.ts';
import { FormError, type FormPage, formRequest } from '../../page/forms/form-request.ts';
import { extractLinks } from '../../page/metadata/links.ts';
import { decodeBody, header, isServerError, redirectTarget } from '../../web/http/exchange.ts';
import type { FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import type { FormLogin } from '../../web/http/secrets.ts';
import { normalizeUrl, siteOf } from '../../web/urls.ts';

type Send = (request: FetchRequest) => Promise<FetchResult>;
type Landing = FormPage & { status: number };

export interface LoginFailure {
  reason: string;
  /** The site did not answer properly, so another try may work and risks no lock-out. */
  mayPass?: boolean;
}

const MOST_REDIRECTS = 10;
const PAGE_BYTES = 2 << 20;

/** `send` keeps the cookies. The password goes to the site or to that of the form's `url`, and nowhere else. */
export async function logIn(site: string, login: FormLogin, send: Send): Promise<LoginFailure | undefined> {
  const url = normalizeUrl(login.url, `${site}/`) ?? site;
  const isTrusted = (target: string): boolean =>
    [site, siteOf(url)].some((named) => [named, named.replace(/^http:/, 'https:')].includes(siteOf(target)));
  try {
    const page = await land({ url }, send, isTrusted);
    if ('reason' in page) return page;
    const request = filledForm(page, login);
    if (!request) return { reason: `${withoutQuery(page.url)} (status ${page.status}) has no login form` };
    if (!isTrusted(request.url))
      return {
        reason: `the form would send the password to ${siteOf(request.url)}, which the job does not name`,
      };
    const answer = await land(request, send, isTrusted);
    if ('reason' in answer) return answer;
    return isRefusal(answer)
      ? { reason: `${withoutQuery(page.url)} did not accept the username and password` }
      : undefined;
  } catch (error) {
    if (error instanceof FormError || error instanceof PageLimitError) return { reason: error.message };
    throw error;
  }
}

function filledForm(page: FormPage, { username, password, fields }: FormLogin): FetchRequest | undefined {
  const form = loginFormOf(page.dom);
  if (!form) return undefined;
  const nameField = form.username?.attribs.name;
  const passwordField = form.password.attribs.name;
  if (!passwordField) throw new FormError('the form is sent by a script; give the site its cookies instead');
  const typed = {
    ...(nameField && username !== undefined && { [nameField]: username }),
    [passwordField]: password,
  };
  return formRequest(page, form.element, { ...typed, ...fields });
}

function isRefusal({ dom, url, charset, status }: Landing): boolean {
  if (extractLinks(dom, url, charset).some((link) => isLogoutUrl(link.url, link.anchor))) return false;
  return status === 401 || loginFormOf(dom) !== undefined;
}

/** The page at which the request's redirects end. */
async function land(
  first: FetchRequest,
  send: Send,
  isTrusted: (url: string) => boolean,
): Promise<Landing | LoginFailure> {
  let request = first;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const result = await send({ ...request, maxBodyBytes: PAGE_BYTES });
    if (result.kind === 'failure')
      return { reason: result.detail, mayPass: result.reason !== 'address_refused' };
    const { exchange } = result;
    const { url, status } = exchange;
    if (isServerError(status) || status === 429)
      return { reason: `${withoutQuery(url)} answered ${status}`, mayPass: true };
    const target = redirectTarget(exchange);
    if (!target) {
      const body = decodeBody(exchange, PAGE_BYTES);
      const { text, charset } = decodePage(
        body.kind === 'ok' ? body.bytes : new Uint8Array(),
        header(exchange, 'content-type'),
        url,
      );
      return { url, status, charset, dom: parseHtml(text) };
    }
    request = status >= 307 && isTrusted(target) ? { ...request, url: target } : { url: target };
  }
  return { reason: `the login redirects more than ${MOST_REDIRECTS} times` };
}

/** A form that is sent by GET has the password there. */
function withoutQuery(url: string): string {
  return url.split('?', 1)[0] as string;
}
