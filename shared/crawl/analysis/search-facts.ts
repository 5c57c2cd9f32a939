/** What a policy needs in order to send a page's search forms, and to read a page of results. */
import { baseUrl, type Element } from '../../page/dom/dom.ts';
import { withEncodedQuery } from '../../page/dom/encoded-query.ts';
import { readFormMarkup } from '../../page/forms/form-markup.ts';
import { charsetOf, FormError, type FormPage, formRequest } from '../../page/forms/form-request.ts';
import { extractForms, type Form } from '../../page/forms/forms.ts';
import { textOf } from '../../page/inline/text-of.ts';
import { findNextPage } from '../../page/results/result-pager.ts';
import { findRecords, titleOf } from '../../page/results/result-records.ts';
import { withoutTracking } from '../../web/tracking.ts';
import { normalizeUrl } from '../../web/urls.ts';
import type { AnalysisTask } from './analysis-task.ts';
import type { BlankSearch, ObservedPage, Results } from './policy.ts';

const MAX_FORMS = 10;
const MAX_RECORDS = 1000;
const MAX_RECORD_LENGTH = 1000;

export function searchFacts(
  page: FormPage,
  { observeResults }: AnalysisTask,
): Pick<ObservedPage, 'forms' | 'searches' | 'results'> {
  const forms = extractForms(page.dom, page.url);
  return {
    forms,
    searches: blankSearches(page, forms),
    results: observeResults ? readResults(page) : undefined,
  };
}

function blankSearches(page: FormPage, forms: Form[]): BlankSearch[] {
  const searches = forms.filter(({ kind }) => kind === 'search').slice(0, MAX_FORMS);
  const markup = searches.length > 0 ? readFormMarkup(page.dom) : [];
  return searches.flatMap((form) => {
    const element = markup[form.index]?.element;
    const url = element && sentTo(page, element);
    return url ? { form, url, charset: charsetOf(element, page) } : [];
  });
}

function readResults(page: FormPage): Results {
  const records = findRecords(page.dom, page.url)
    .slice(0, MAX_RECORDS)
    .map((record) => ({
      url: linkedTo(page, titleOf(record)),
      text: textOf(record).slice(0, MAX_RECORD_LENGTH),
    }));
  const control = records.length > 0 ? findNextPage(page.dom) : undefined;
  return { records, next: control && (control.name === 'a' ? linkedTo : sentTo)(page, control) };
}

function linkedTo({ dom, url, charset }: FormPage, { attribs: { href } }: Element): string | undefined {
  return href ? cleanUrl(URL.parse(withEncodedQuery(href, charset), baseUrl(dom, url))?.href) : undefined;
}

/** Where a form or its button leads, if a GET request takes it there. */
function sentTo(page: FormPage, element: Element): string | undefined {
  try {
    const { url, method } = formRequest(page, element, {});
    return method === 'POST' ? undefined : cleanUrl(url);
  } catch (error) {
    if (error instanceof FormError) return undefined;
    throw error;
  }
}

function cleanUrl(url = ''): string | undefined {
  const normalized = normalizeUrl(url);
  return normalized && withoutTracking(normalized);
}
