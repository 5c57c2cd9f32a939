/** Login and consent pages that stand in for other URLs. Each of those is reported, and no wall is worked round. */
import { isLoginUrl } from '../../page/access/action-links.ts';
import { isConsentUrl } from '../../page/access/walls.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import { siteOf } from '../../web/urls.ts';
import { gateOf, hasWayBack, isSameAddress } from '../frontier/gates.ts';
import type { Entry } from '../lane-state/messages.ts';
import { loseLogin } from '../logins/site-login.ts';
import { WALL_OUTCOMES } from '../visit/judge.ts';
import type { OpenSite, Visited, VisitRule } from '../visit/open-site.ts';

/** A target of redirects: the URLs that were sent there, until it is known for a wall. */
interface Gate {
  sent?: { url: string; status?: number }[];
  outcome?: Refusal['outcome'];
}

const gateKey = keysOf<Gate>('gate');
/** By site and notice: the first URL that showed it. */
const noticeKey = keysOf<{ url: string; status: number }>('notice');

const MOST_SENT = 5000;
const MOST_SCRIPTED_DEMANDS = 3;
const OUTCOMES: readonly Refusal['outcome'][] = Object.values(WALL_OUTCOMES);

export const walls: VisitRule = {
  async skip({ turn }, entry): Promise<Refusal | undefined> {
    const outcome = wasSent(entry) && (await turn.table.get(gateKey(gateOf(entry.url))))?.outcome;
    return outcome ? { outcome } : undefined;
  },

  async judge({ turn, site }, { entry, capture, facts: { wall } }): Promise<Refusal | undefined> {
    if (!wall) return undefined;
    const refusal = { outcome: WALL_OUTCOMES[wall.kind] };
    const isNamed = outcomeByLook(entry.url) !== undefined;
    if (wasSent(entry) && (wall.isExplicit || isNamed || hasWayBack(entry.url))) return refusal;
    // A login page that is linked as such stands in for nothing.
    if (isNamed) return undefined;
    const key = noticeKey(`${site.name} ${wall.notice}`);
    const first = await turn.table.get(key);
    if (!first) turn.table.set(key, { url: entry.url, status: capture.exchange.status });
    if (!first || first.url === entry.url) return undefined;
    turn.output.addFetch(first.url, { ...refusal, status: first.status });
    return refusal;
  },

  async observe(open, visited): Promise<void> {
    watchScriptedLogin(open, visited);
    const { entry, row } = visited;
    if (row.outcome === 'redirect') await noteRedirect(open, visited);
    // robots.txt often keeps crawlers off the login page, whose address then has to tell.
    const outcome = row.outcome === 'robots_disallowed' ? outcomeByLook(entry.url) : row.outcome;
    if (outcome && OUTCOMES.includes(outcome) && wasSent(entry)) await closeGate(open, entry, outcome);
  },
};

/** It was reached in place of a URL that is not itself the way to log in. */
function wasSent({ url, from, hops = 1 }: Entry): boolean {
  return from !== undefined && !isSameAddress(from.url, url) && (hops > 1 || !outcomeByLook(from.url));
}

function outcomeByLook(url: string): Refusal['outcome'] | undefined {
  if (isLoginUrl(url)) return WALL_OUTCOMES.login;
  return isConsentUrl(url) ? WALL_OUTCOMES.consent : undefined;
}

async function noteRedirect({ turn, site }: OpenSite, visited: Visited): Promise<void> {
  const { redirect, row } = visited;
  if (!redirect || redirect.via === 'sitemap' || !wasSent(redirect)) return;
  const sent = { url: visited.entry.url, status: row.status };
  const key = gateKey(gateOf(redirect.url));
  const isElsewhere = !isSameAddress(siteOf(redirect.url), site.name);
  const gate = isElsewhere ? {} : ((await turn.table.get(key)) ?? {});
  // Another site's gate is outside the crawl, or another lane's to ask.
  const isOutside = isElsewhere && !redirect.isMovedSeed && hasWayBack(redirect.url);
  const outcome = isOutside ? outcomeByLook(redirect.url) : gate.outcome;
  if (outcome) {
    turn.output.addFetch(sent.url, { outcome, status: sent.status, detail: `redirects to ${redirect.url}` });
    visited.redirect = undefined;
  } else if (!isElsewhere && (gate.sent?.length ?? 0) < MOST_SENT) {
    turn.table.set(key, { sent: [...(gate.sent ?? []), sent] });
  }
}

async function closeGate(
  { turn }: OpenSite,
  { url, from }: Entry,
  outcome: Refusal['outcome'],
): Promise<void> {
  const key = gateKey(gateOf(url));
  const gate = await turn.table.get(key);
  const sent = gate?.sent ?? (from && !gate?.outcome ? [from] : []);
  const detail = `redirects to ${url.split('?', 1)[0]}`;
  for (const source of sent) turn.output.addFetch(source.url, { outcome, status: source.status, detail });
  turn.table.set(key, { outcome });
}

/** The login's own watch reads responses, and so cannot see a wall or a redirect that scripts make. */
function watchScriptedLogin({ turn, site }: OpenSite, visited: Visited): void {
  const { entry, row, facts } = visited;
  const { login } = site;
  const movedTo = row.status === 200 ? row.target : undefined;
  if (!login || !(facts?.isScripted || movedTo) || isLoginUrl(entry.url)) return;
  const demands = movedTo ? isLoginUrl(movedTo) : facts?.wall?.kind === 'login';
  login.scriptedDemands = demands ? (login.scriptedDemands ?? 0) + 1 : 0;
  if (!demands || (entry.depth > 0 && login.scriptedDemands < MOST_SCRIPTED_DEMANDS)) return;
  const lost = loseLogin(site, `the login is lost: ${entry.url} asks for a login`);
  Object.assign(visited, { row: lost, links: undefined, redirect: undefined });
  turn.output.addFetch(entry.url, lost);
}
