/**
 * Notices that a site's login is lost. An answer that looks like it proves little, since any user meets pages that
 * are forbidden or gone. So a page that worked is asked for again: the witness.
 */
import { actionOf, isLoginUrl } from '../../page/access/action-links.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { type Exchange, isSuccess, redirectTarget } from '../../web/http/exchange.ts';
import type { FetchRequest } from '../../web/http/fetcher.ts';
import { siteOf } from '../../web/urls.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import type { Capture } from '../analysis/capture.ts';
import { isSameAddress } from '../frontier/gates.ts';
import type { LoginState, Site } from '../frontier/site.ts';
import type { Entry } from '../lane-state/messages.ts';

export interface WatchOptions {
  site: Site;
  /** Of the cookies that the job gives, unless it also has a form. */
  cookieNames: string[];
  /** A request of the watch's own, answered by the site and not from an earlier collection. */
  ask(request: FetchRequest): Promise<Capture | Refusal>;
  /** Nothing for a response that is no page. */
  read(exchange: Exchange): Promise<PageFacts | undefined>;
  /** The URL's response in the collection that is being refreshed. */
  earlier(url: string): Promise<Capture | undefined>;
}

interface Answer {
  exchange: Exchange;
  facts?: PageFacts;
}

/** Where nothing shows whether the login holds, this many requests for one mean that it does not. */
const MOST_DEMANDS = 3;
const MOST_HOPS = 4;
/** Set for a logged-in user alone, by WordPress, DokuWiki, MediaWiki, Drupal, XenForo, MyBB and Joomla, which then mark every page. */
const LOGIN_COOKIE =
  /^(wordpress_logged_in_\w+|DW[\da-f]{32}|\w+UserID|S?SESS[\da-f]{32}|xf_user|mybbuser|joomla_user_state)$/;
const MOST_INTERRUPTED_CHECKS = 3;
/** A site may show its log-out link on some pages only. Its absence counts while it has seldom misled. */
const FALSE_ALARMS = { free: 3, share: 0.2 };

export class LoginWatch {
  readonly #options: WatchOptions;
  readonly #state: LoginState;
  #lastText: string | undefined;

  constructor(options: WatchOptions) {
    this.#options = options;
    options.site.login ??= { demands: 0, falseAlarms: 0 };
    this.#state = options.site.login;
  }

  /** Why the login counts as lost, if this answer shows that it is. */
  async lossShownBy(entry: Entry, result: Capture | Refusal): Promise<string | undefined> {
    if ('outcome' in result) return undefined;
    const answer = await this.#answerOf(result);
    if (await this.#hasLostLogout(answer)) return `${entry.url} no longer has its log-out link`;
    if (await this.#isStranger(entry, answer)) return `${entry.url} is the same without the login's cookie`;
    if (!this.#isDoubtful(entry, answer)) {
      this.#trust(answer);
      return undefined;
    }

    const state = this.#state;
    const tries = state.checking?.url === entry.url ? state.checking.tries : 0;
    state.checking = { url: entry.url, tries: tries + 1 };
    // Under a very long delay a turn ends before the check does, every time.
    const loss = tries < MOST_INTERRUPTED_CHECKS ? await this.#check(entry, answer) : undefined;
    state.checking = undefined;
    return loss;
  }

  async #check(entry: Entry, answer: Answer): Promise<string | undefined> {
    const { witness } = this.#state;
    if (witness && witness.url !== entry.url) {
      const again = await this.#options.ask({ url: witness.url });
      if ('outcome' in again || again.exchange.status >= 500 || again.exchange.status === 429)
        return undefined;
      if (!this.#stillWorks(await this.#answerOf(again), answer))
        return `${witness.url} no longer answers as it did`;
      if (witness.proof) return this.#falseAlarm(answer);
    } else if (witness?.proof === 'logout' && !answer.facts?.offersLogout) {
      return `${witness.url} no longer has its log-out link`;
    }
    return this.#lossWithoutProof(entry, answer);
  }

  #falseAlarm({ exchange }: Answer): undefined {
    if (isSuccess(exchange)) this.#state.falseAlarms++;
  }

  async #answerOf({ exchange }: Capture): Promise<Answer> {
    return { exchange, facts: await this.#options.read(exchange) };
  }

  /** On a refresh, a site that also serves the public shows an expired cookie in no other way. */
  async #hasLostLogout({ exchange, facts }: Answer): Promise<boolean> {
    if (this.#state.witness?.proof || !facts || facts.offersLogout || !isSuccess(exchange)) return false;
    const earlier = await this.#options.earlier(exchange.url);
    return Boolean(earlier && (await this.#options.read(earlier.exchange))?.offersLogout);
  }

  /**
   * On a first crawl, a site that also serves the public shows an expired cookie only by ignoring it. Any other cookie,
   * such as one for consent, may rightly change nothing on the first page.
   */
  async #isStranger({ url }: Entry, { exchange, facts }: Answer): Promise<boolean> {
    const { cookieNames, ask } = this.#options;
    if (this.#state.witness || !facts || facts.offersLogout || !isSuccess(exchange)) return false;
    if (!cookieNames.some((name) => LOGIN_COOKIE.test(name))) return false;
    const result = await ask({ url, anonymous: true });
    if ('outcome' in result) return false;
    if (Buffer.compare(result.exchange.body, exchange.body) === 0) return true;
    return (
      Boolean(facts.offersLogin) && (await this.#answerOf(result)).facts?.textDigest === facts.textDigest
    );
  }

  #isDoubtful(entry: Entry, answer: Answer): boolean {
    const { exchange, facts } = answer;
    const { witness, falseAlarms } = this.#state;
    const repeats = facts !== undefined && facts.textLength > 0 && facts.textDigest === this.#lastText;
    this.#lastText = facts?.textDigest;
    if (facts?.offersLogout) return false;
    const target = redirectTarget(exchange);
    if (target) return !isSameAddress(entry.url, target);
    if ([401, 403, 404, 410].includes(exchange.status) || facts?.wall?.kind === 'login') return true;
    if (!facts || !isSuccess(exchange)) return false;
    const isOdd = repeats || facts.missing || witness?.proof === 'logout';
    return isOdd && falseAlarms < FALSE_ALARMS.free + this.#options.site.documents * FALSE_ALARMS.share;
  }

  /** The latest good page is the witness, unless an earlier one is a better proof. */
  #trust({ exchange, facts }: Answer): void {
    if (!facts || !isSuccess(exchange)) return;
    const proof = facts.offersLogout ? 'logout' : undefined;
    if (proof || !this.#state.witness?.proof)
      this.#state.witness = {
        url: exchange.url,
        text: facts.textDigest,
        proof,
        offersLogin: facts.offersLogin,
      };
  }

  #stillWorks({ exchange, facts }: Answer, doubted: Answer): boolean {
    const { witness } = this.#state;
    if (!facts || !isSuccess(exchange) || facts.wall?.kind === 'login') return false;
    if (witness?.proof === 'logout') return Boolean(facts.offersLogout);
    return facts.textDigest === witness?.text || facts.textDigest !== doubted.facts?.textDigest;
  }

  /** There is no witness, or it may be a page that anyone can read. */
  async #lossWithoutProof(entry: Entry, answer: Answer): Promise<string | undefined> {
    const state = this.#state;
    const { witness } = state;
    const isForbidden = !witness && answer.exchange.status === 403;
    const asks = await this.#asksForLogin(entry, answer);
    if (!asks && !isForbidden) return this.#falseAlarm(answer);
    if (witness && (await this.#isPrivate(witness.url))) {
      witness.proof = 'private';
      return undefined;
    }
    state.demands++;
    const isCertain = witness ? witness.offersLogin : asks || entry.via === 'seed';
    if (!isCertain && state.demands < MOST_DEMANDS) return undefined;
    return asks ? `${entry.url} asks for a login` : `${entry.url} is forbidden`;
  }

  async #isPrivate(url: string): Promise<boolean> {
    const result = await this.#options.ask({ url, anonymous: true });
    if ('outcome' in result || result.exchange.status >= 429) return false;
    const { exchange, facts } = await this.#answerOf(result);
    return !isSuccess(exchange) || facts?.wall !== undefined;
  }

  /** By itself, or at the end of its redirects. One that comes back has only renewed the session. */
  async #asksForLogin({ url }: Entry, first: Answer): Promise<boolean> {
    if (isLoginUrl(url)) return false;
    let answer = first;
    for (let hops = 0; hops < MOST_HOPS; hops++) {
      const target = redirectTarget(answer.exchange);
      if (!target) return answer.exchange.status === 401 || answer.facts?.wall?.kind === 'login';
      if (target === url || actionOf(target, true)) return false;
      const next = siteOf(target) === siteOf(url) ? await this.#options.ask({ url: target }) : undefined;
      if (!next || 'outcome' in next) return isLoginUrl(target);
      answer = await this.#answerOf(next);
    }
    return false;
  }
}
