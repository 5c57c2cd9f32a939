/** What a finished URL leads to. */
import { header } from '../../web/http/exchange.ts';
import { LEFT_OUT } from '../visit/judge.ts';
import type { VisitRule } from '../visit/open-site.ts';

export const followLinks: VisitRule = {
  observe(_open, visited): void {
    const { kept, row, facts } = visited;
    if (!facts || !(kept || LEFT_OUT.has(row.outcome))) return;
    // The links of a page that is itself left out, such as a wiki's history, are only counted in its row.
    const barred = kept ? facts.barred.map((url) => ({ url, nofollowFrom: visited.entry.url })) : [];
    visited.links = [...facts.follow.map((url) => ({ url })), ...barred];
  },
};

export const followRedirects: VisitRule = {
  async observe({ turn }, visited): Promise<void> {
    const { entry, row, capture } = visited;
    if (!capture || !row.target) return;
    const { url, via, depth, note, hops = 0 } = entry;
    const { exchange } = capture;
    if (via === 'seed' && row.target === `${url}/`) await turn.frontier.scope.addSeed(row.target, url);
    const cookie = entry.from?.cookie || header(exchange, 'set-cookie') !== undefined;
    visited.redirect = {
      url: row.target,
      via: via === 'sitemap' ? via : 'redirect',
      from: { url, status: exchange.status, cookie },
      hops: hops + 1,
      depth,
      note,
      isGuess: entry.isGuess,
    };
  },
};

export const informPolicy: VisitRule = {
  observe({ turn, site }, { entry: { url, depth, note }, row, kept, facts }): void {
    const page = kept || LEFT_OUT.has(row.outcome) ? facts?.observed : undefined;
    site.policy = turn.policy?.visited(
      { url, depth, note, site: site.name, outcome: row.outcome, page },
      site.policy,
    );
  },
};
