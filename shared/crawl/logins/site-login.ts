import { formatOf } from '../../page/dom/formats.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { type Exchange, header } from '../../web/http/exchange.ts';
import type { Fetcher, FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import { givenCookieNames } from '../../web/http/http-request.ts';
import type { FormLogin } from '../../web/http/secrets.ts';
import { Postponed } from '../../web/politeness/pacer.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import type { Capture } from '../analysis/capture.ts';
import type { Site } from '../frontier/site.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';
import type { Entry } from '../lane-state/messages.ts';
import type { Task } from '../protocol/leased-task.ts';
import type { CrawlPlatform } from '../protocol/platform.ts';
import type { TimeSlice } from '../protocol/time-slice.ts';
import type { TurnOutput } from '../protocol/turn-output.ts';
import { captureKey, importedCapture } from '../sources/imported.ts';
import { readFacts } from '../sources/page-facts.ts';
import type { ResponseSource } from '../sources/source.ts';
import { type LoginFailure, logIn } from './form-login.ts';
import { LoginWatch } from './login-watch.ts';
import { jarOf, type Session } from './sessions.ts';

/** What a login needs of its turn. */
export interface LoginTurn {
  task: Task<CrawlPlatform>;
  slice: TimeSlice;
  source: ResponseSource;
  sessions: Fetcher;
  table: LaneTable;
  output: TurnOutput;
}

/** Before each further try at a login that got no proper answer. */
const RETRY_WAITS_MS = [2000, 10_000];
/** A login's few requests have the host to themselves, and must fit in one turn. */
const LONGEST_PAUSE_MS = 5000;

/** Fetches for a site that has credentials: logs in, again when needed, and closes the site when that fails. */
export class SiteLogin {
  readonly #turn: LoginTurn;
  readonly #site: Site;
  readonly #session: Session;
  readonly #watch: LoginWatch;

  constructor(turn: LoginTurn, site: Site, session: Session) {
    this.#turn = turn;
    this.#site = site;
    this.#session = session;
    this.#watch = new LoginWatch({
      site,
      cookieNames: session.credential?.form ? [] : givenCookieNames(session.credential),
      ask: (request) => turn.source.fetch(request, { kind: 'optional', isFresh: true }),
      read: (exchange) => this.#read(exchange),
      earlier: (url) => importedCapture(turn.table, turn.output, captureKey(url)),
    });
  }

  async fetch(entry: Entry, send: () => Promise<Capture | Refusal>): Promise<Capture | Refusal> {
    const session = this.#session;
    const form = session.credential?.form;
    for (let isRenewed = false; ; isRenewed = true) {
      const isNew = form !== undefined && !session.hasSentForm;
      const failure = isNew ? await this.#logIn(form) : undefined;
      if (failure) return this.#lose(`the login failed: ${failure.reason}`);
      const result = await send();
      const loss = await this.#watch.lossShownBy(entry, result);
      if (!loss) return result;
      // Without a form, starting again can only mean going back to the job's own cookies.
      const hasCookies = (session.jar.serializeSync()?.cookies.length ?? 0) > 0;
      if (isRenewed || isNew || !(form || hasCookies)) return this.#lose(`the login is lost: ${loss}`);
      this.#forget();
    }
  }

  #lose(detail: string): Refusal {
    this.#forget();
    return loseLogin(this.#site, detail);
  }

  #forget(): void {
    Object.assign(this.#session, { jar: jarOf(), hasSentForm: false });
  }

  /** The job names the form, so robots.txt, which often keeps crawlers off it, is not asked. */
  async #logIn(form: FormLogin): Promise<LoginFailure | undefined> {
    const { source, slice, sessions, task } = this.#turn;
    const { clock } = task.platform;
    const { name } = this.#site;
    return source.lendHost(`${name}/`, async ({ crawlDelayMs = 0 }) => {
      let pauseMs = 0;
      const send = async (request: FetchRequest): Promise<FetchResult> => {
        await clock.sleep(pauseMs);
        pauseMs = Math.min(Math.max(task.plan.settings.delay, crawlDelayMs), LONGEST_PAUSE_MS);
        const result = await slice.track((signal) =>
          sessions.fetch({ ...request, cookies: this.#session.jar, signal }),
        );
        if (result.kind === 'failure' && result.reason === 'aborted') throw new Postponed();
        return result;
      };
      let failure = await logIn(name, form, send);
      for (const wait of RETRY_WAITS_MS) {
        if (!failure?.mayPass) break;
        pauseMs = wait;
        failure = await logIn(name, form, send);
      }
      this.#session.hasSentForm = !failure;
      return failure;
    });
  }

  async #read(exchange: Exchange): Promise<PageFacts | undefined> {
    const isHtml = formatOf(header(exchange, 'content-type'), exchange.url) === 'html';
    const isWhole = exchange.truncated !== 'unspecified' && exchange.body.length > 0;
    return isHtml && isWhole ? readFacts(this.#turn.task, exchange, true) : undefined;
  }
}

/** Every URL that the site has left gets this outcome, with no request. */
export function loseLogin(site: Site, detail: string): Refusal {
  site.closed = { outcome: 'login_lost', detail };
  if (site.login) Object.assign(site.login, { demands: 0, scriptedDemands: 0 });
  return site.closed;
}
