/** The forms that can be harvested, and the URL that sends a term through one. */
import type { Lead, VisitedPage } from '../../crawl/analysis/policy.ts';
import { formEncoded } from '../../page/forms/form-request.ts';
import { splitUrl } from '../../web/tracking.ts';
import { domainOf, normalizeUrl } from '../../web/urls.ts';
import { isTextBox, termField } from '../findings/form-query.ts';
import { visibleFields } from '../sites/search-forms.ts';
import { onSite, type ResultsNote, type Search, siteName } from '../sites/snapshot.ts';

const MAX_URL_LENGTH = 1000;

/** A form that sends its words to another domain, such as a web search engine's, is left alone. */
export function searchesOn({ url: pageUrl, depth, page }: VisitedPage): Search[] {
  const domain = (url: string): string => domainOf(new URL(url).hostname);
  return (page?.searches ?? []).flatMap(({ form, url, charset }): Search[] => {
    if (url.length > MAX_URL_LENGTH || domain(url) !== domain(pageUrl)) return [];
    if (!visibleFields(form).some(isTextBox)) return [];
    const { name, label } = termField(form);
    const field = formEncoded(name, charset);
    const { path, parameters } = splitUrl(onSite(pageUrl, url));
    if (!parameters.some((pair) => pair.startsWith(`${field}=`))) return [];
    // A form that goes to its own page may be on every page of the site.
    const target = form.action === pageUrl ? label : new URL(url).pathname;
    const key = `${siteName(url)} ${field} ${target}`;
    return [{ key, site: siteName(pageUrl), path, parameters, field, charset, depth: depth + 1 }];
  });
}

export function searchLead(search: Search, term: string): Lead {
  const { path, parameters, field, charset } = search;
  const at = parameters.findIndex((pair) => pair.startsWith(`${field}=`));
  const url = `${path}?${parameters.with(at, `${field}=${formEncoded(term, charset)}`).join('&')}`;
  return resultLead(normalizeUrl(url) ?? url, { kind: 'results', search, term, stalePages: 0 });
}

export function resultLead(url: string, note: ResultsNote): Lead {
  return { url, depth: note.search.depth, note };
}
