import type { CookieData, Page } from 'puppeteer-core';
import { Cookie, CookieJar, type SerializedCookieJar } from 'tough-cookie';

/** Puts a jar's cookies into a page's context. One that the browser refuses is left out. */
export async function lendCookies(page: Page, jar: SerializedCookieJar): Promise<void> {
  for (const cookie of jar.cookies.map((stored) => Cookie.fromJSON(stored))) {
    if (!cookie?.domain) continue;
    const expiry = cookie.expiryTime() ?? Number.POSITIVE_INFINITY;
    const data: CookieData = {
      name: cookie.key,
      value: cookie.value,
      domain: cookie.hostOnly ? cookie.domain : `.${cookie.domain}`,
      path: cookie.path ?? '/',
      secure: cookie.secure,
      httpOnly: cookie.httpOnly,
      ...(expiry !== Number.POSITIVE_INFINITY && { expires: Math.max(expiry, 0) / 1000 }),
    };
    await page
      .browserContext()
      .setCookie(data)
      .catch(() => {});
  }
}

/** The cookies of a page's context, with those that its scripts set. */
export async function collectCookies(page: Page): Promise<SerializedCookieJar> {
  const cookies = (await page.browserContext().cookies()).map((cookie) =>
    new Cookie({
      key: cookie.name,
      value: cookie.value,
      domain: cookie.domain.replace(/^\./, ''),
      hostOnly: !cookie.domain.startsWith('.'),
      path: cookie.path,
      secure: cookie.secure,
      httpOnly: cookie.httpOnly,
      expires: cookie.session ? 'Infinity' : new Date(cookie.expires * 1000),
    }).toJSON(),
  );
  return { ...(await new CookieJar().serialize()), cookies };
}
