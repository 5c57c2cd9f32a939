/** The parts of a link that say who followed it, and not which page it is. */

const TRACKING =
  /^(utm_\w+|(fb|g|d|ms|y|tw|tt|igs)clid|[gw]braid|gclsrc|gad_(source|campaignid)|srsltid|igshid|mc_[ce]id|_ga|_gl|_hs(enc|mi)|__hs(tc|sc|fp)|hsctatracking|mkt_tok|(pk|mtm|piwik)_(campaign|kwd|keyword|source|medium|content|cid)|vero_(id|conv)|oly_(anon|enc)_id|li_fat_id|s_kwcid|_openstat)=/i;
const SESSION = /^(jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|moodlesession)=/i;
/** Names that stand for a session on one site, and for a story or a conference's sitting on another. */
const MAYBE_SESSION = /^(s|sid|sess|sessid|session|session_?id)=[\w,-]{16,}$/i;
const SESSION_IN_PATH = /;(jsessionid|phpsessid|sessionid|sid)=[^/;]*|\/\((?:[SAF]\([\w-]{16,}\))+\)(?=\/)/gi;
const WORTH_A_LOOK = /[?;(]/;

/** A normalized URL without tracking parameters and session IDs. `sessions` are further `name=value` to drop. */
export function withoutTracking(url: string, sessions?: ReadonlySet<string>): string {
  if (!WORTH_A_LOOK.test(url)) return url;
  const { path, parameters, route } = splitUrl(url);
  const kept = parameters.filter(
    (pair) => !TRACKING.test(pair) && !SESSION.test(pair) && !sessions?.has(pair),
  );
  return path.replace(SESSION_IN_PATH, '') + (kept.length > 0 ? `?${kept.join('&')}` : '') + route;
}

/** A session's ID is the same on most of a page's links into its own site. The ID of a story is not. */
export function sessionsAmong(urls: Iterable<string>, site: string): Set<string> {
  const own = [...urls].filter((url) => url.startsWith(`${site}/`));
  const candidates = own
    .filter((url) => url.includes('?'))
    .flatMap((url) => splitUrl(url).parameters.filter((pair) => MAYBE_SESSION.test(pair)));
  const byName = Map.groupBy(candidates, (pair) => pair.slice(0, pair.indexOf('=')));
  return new Set(
    [...byName.values()]
      .filter((pairs) => new Set(pairs).size === 1 && pairs.length > Math.max(1, own.length / 2))
      .flat(),
  );
}

/** `path` starts with the site. `route` is a fragment such as `#/about`, or empty. */
export function splitUrl(url: string): { path: string; parameters: string[]; route: string } {
  const [, path = '', query, route = ''] = /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(url) ?? [];
  return { path, parameters: query === undefined ? [] : query.split('&'), route };
}
