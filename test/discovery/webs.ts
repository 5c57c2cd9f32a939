import { discoveryPolicy as policy } from '../../shared/discovery/policy.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { extractForms } from '../../shared/page/forms/forms.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { extractLinks } from '../../shared/page/metadata/links.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { siteOf } from '../../shared/web/urls.ts';

export const STARS =
  'Astronomy for everybody: a telescope shows each planet, comet, nebula and galaxy in the night sky.';
export const COOKING =
  'Recipes for the kitchen: bake bread, roast garlic, simmer soup and season a sauce with butter.';
export const LOGIN =
  '<form method="post" action="/login"><input name="user"><input type="password" name="pass"><button>Log in</button></form>';

export const searchForm = (action = '/results') =>
  `<form action="${action}"><input name="q"><button>Search</button></form>`;

/** A link is a URL, or a URL and its anchor. */
export function html(text, links = [], more = '') {
  const anchors = links
    .map((link) => [link].flat())
    .map(([url, anchor = 'More']) => `<li><a href="${url}">${anchor}</a>`);
  return `<!doctype html><meta charset="utf-8"><title>${text.slice(0, 24)}</title><p>${text}</p>${more}<ul>${anchors.join('')}</ul>`;
}

export const word = (number) => String(number).replace(/\d/g, (digit) => 'bcdfghjklm'[digit]);

/**
 * Drives the policy over a map of URL to HTML as the crawl does, passing all state through JSON.
 * `backwards` finishes each round's sites in the opposite order.
 */
export async function discover(pages, seeds, discovery = {}, { fetcher, backwards } = {}) {
  const settings = settingsSchema.parse({
    delay: 0,
    discovery: { topic: 'astronomy telescope', ...discovery },
  });
  const stored = (value) => JSON.parse(JSON.stringify(value));
  const fetched = [];
  const states = new Map();
  let merged = { leads: seeds.map((url) => ({ url, depth: 0 })) };
  while (merged.leads.length > 0) {
    const turn = policy.beginTurn(settings, merged.snapshot);
    const sites = [...Map.groupBy(merged.leads, ({ url }) => siteOf(url))];
    for (const [site, leads] of backwards ? sites.reverse() : sites) {
      for (let lead = leads.shift(); lead; lead = leads.shift() ?? turn.next(site, states.get(site))) {
        if (fetched.includes(lead.url)) continue;
        fetched.push(lead.url);
        const dom = pages[lead.url] && parseHtml(pages[lead.url]);
        const links = dom && extractLinks(dom, lead.url, 'UTF-8', { nearby: true });
        const page = dom && { title: '', text: textOf(dom), links, forms: extractForms(dom, lead.url) };
        states.set(
          site,
          stored(
            turn.visited(
              { ...stored(lead), site, outcome: page ? 'ok' : 'http_error', page },
              states.get(site),
            ),
          ),
        );
      }
    }
    const reports = [stored(turn.report())];
    merged = stored(
      await policy.merge({
        settings,
        snapshot: merged.snapshot,
        reports,
        activeSites: 0,
        pagesLeft: 10_000,
        fetcher,
      }),
    );
  }
  const paths = (site) => fetched.filter((url) => siteOf(url) === site).map((url) => url.slice(site.length));
  return { fetched, paths, states, settings, snapshot: merged.snapshot };
}
