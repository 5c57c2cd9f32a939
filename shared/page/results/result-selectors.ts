import type { Document, Element } from '../dom/dom.ts';
import { findNextPage } from './result-pager.ts';
import { findRecords, titleOf } from './result-records.ts';

/** The pseudo-classes `:record`, `:record-title` and `:next-page` for one page. Each looks only when it is first used. */
export function resultSelectors(dom: Document, url: string): Record<string, (element: Element) => boolean> {
  let records: Element[] | undefined;
  const allRecords = (): Element[] => {
    records ??= findRecords(dom, url);
    return records;
  };
  return {
    record: among(allRecords),
    'record-title': among(() => allRecords().map(titleOf)),
    'next-page': among(() => [findNextPage(dom)]),
  };
}

function among(find: () => (Element | undefined)[]): (element: Element) => boolean {
  let found: Set<Element | undefined> | undefined;
  return (element) => {
    found ??= new Set(find());
    return found.has(element);
  };
}
