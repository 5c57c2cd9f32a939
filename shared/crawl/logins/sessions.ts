/** Each site's cookies. Where the job has credentials they are stored sealed, and open only under the same ones. */
import { CookieJar, type SerializedCookieJar } from 'tough-cookie';
import type { Fetcher, FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import { givenCookieNames } from '../../web/http/http-request.ts';
import { seal, unseal } from '../../web/http/sealing.ts';
import { type Credential, credentialsBySite, type Secrets } from '../../web/http/secrets.ts';
import { siteOf } from '../../web/urls.ts';
import type { Site } from '../frontier/site.ts';

export interface Session {
  jar: CookieJar;
  readonly credential?: Credential;
  /** The job's login form has been sent, and the jar holds what came of it. */
  hasSentForm?: boolean;
}

interface SealedSession {
  cookies?: SerializedCookieJar;
  hasSentForm?: boolean;
}

const MOST_COOKIES = 200;

/** A fetcher that gives each request the cookies of its site, so that a session which the site renews stays one. */
export class Sessions implements Fetcher {
  readonly #fetcher: Fetcher;
  readonly #credentials: Map<string, Credential>;
  readonly #secret: string | undefined;
  readonly #open = new Map<string, Session>();

  constructor(fetcher: Fetcher, secrets: Secrets = {}) {
    this.#fetcher = fetcher;
    this.#credentials = credentialsBySite(secrets);
    // Every site's jar is sealed then, since one site's scripts may bring home another's cookies.
    this.#secret = this.#credentials.size > 0 ? JSON.stringify(secrets.credentials) : undefined;
  }

  fetch(request: FetchRequest): Promise<FetchResult> {
    const session = request.anonymous ? undefined : this.#open.get(siteOf(request.url));
    return this.#fetcher.fetch({ cookies: session?.jar, ...request });
  }

  close(): Promise<void> {
    return this.#fetcher.close();
  }

  resume(site: Site): Session {
    const credential = this.#credentials.get(site.name);
    const text = site.sealedSession && this.#secret && unseal(site.sealedSession, this.#secret);
    const { cookies = withoutGiven(site.cookies, credential), hasSentForm }: SealedSession = JSON.parse(
      text || '{}',
    );
    const session = { jar: jarOf(cookies), credential, hasSentForm };
    this.#open.set(site.name, session);
    return session;
  }

  /** Stores the site's session for a later turn. */
  suspend(site: Site, { jar, hasSentForm }: Session): void {
    this.#open.delete(site.name);
    const all = jar.serializeSync();
    const cookies = all?.cookies.length ? { ...all, cookies: all.cookies.slice(-MOST_COOKIES) } : undefined;
    const sealed: SealedSession = { cookies, hasSentForm };
    site.cookies = this.#secret ? undefined : cookies;
    site.sealedSession = this.#secret && cookies && seal(JSON.stringify(sealed), this.#secret);
  }
}

export function jarOf(cookies?: SerializedCookieJar): CookieJar {
  return cookies ? CookieJar.deserializeSync(cookies) : new CookieJar(undefined, { looseMode: true });
}

/** What a run without these credentials stored must not replace the job's own values. */
function withoutGiven(
  jar: SerializedCookieJar | undefined,
  credential?: Credential,
): SerializedCookieJar | undefined {
  const given = givenCookieNames(credential);
  return jar && { ...jar, cookies: jar.cookies.filter(({ key = '' }) => !given.includes(key)) };
}
