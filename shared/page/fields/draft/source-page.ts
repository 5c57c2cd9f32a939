import type { Document, Element } from '../../dom/dom.ts';
import type { PageAreas } from '../../layout/areas.ts';
import { searchedIn } from '../../results/result-records.ts';
import type { PageBlocks } from '../../text/page-blocks.ts';
import type { Address } from '../stated/address.ts';

/** What fields are read from. */
export interface SourcePage extends Address {
  dom: Document;
  areas: PageAreas;
  pageBlocks: PageBlocks;
  /** The element of each container. */
  elements: (Element | undefined)[];
  /** The text of its `<title>`. */
  title: string;
}

/** A page's number or a record's ID is no search, and a wiki's `title` names the page itself. */
export function searchedWords(url: string): string[] {
  if (!url.includes('?') || /[?&](?:title|name)=/.test(url)) return [];
  return (
    searchedIn(url)
      .join(' ')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

export function isSearch(url: string): boolean {
  return searchedWords(url).length > 0;
}
