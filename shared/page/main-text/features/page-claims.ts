import { type Document, foldSpace } from '../../dom/dom.ts';
import { textOf } from '../../inline/text-of.ts';
import { metaContents, statementsOf } from '../../metadata/statements.ts';

/** What a page's address and markup say of it, apart from its text. */
export interface Claims {
  /** The path and query of its URL. */
  address: string;
  title: string;
  /** What OpenGraph and JSON-LD call the page or its product. */
  names: string[];
  siteName: string;
  /** Its descriptions, less the white space. */
  description: string;
  /** Its OpenGraph and schema.org types, and the name of the software that made it. */
  types: string;
  metas: number;
}

/** Every block is looked for in these. */
const MAX_TITLE = 300;
const MAX_DESCRIPTION = 3000;

export function claimsOf(dom: Document, url: string): Claims {
  const found = statementsOf(dom);
  const { linked } = found;
  const meta = (...names: string[]): string[] => metaContents(found, ...names);
  const short = (text = ''): string => foldSpace(text.slice(0, MAX_TITLE));
  const descriptions = [linked.product?.description, ...meta('og:description', 'description')];
  return {
    address: url.replace(/^[^/]*\/\/[^/]*/, '').slice(0, MAX_TITLE),
    title: short(found.title && textOf(found.title)),
    names: [meta('og:title')[0], linked.headline, linked.product?.name].map(short).filter(Boolean),
    siteName: short(meta('og:site_name')[0]),
    description: descriptions.join('').slice(0, MAX_DESCRIPTION).replace(/\s+/g, ''),
    types: [...meta('og:type', 'generator'), ...new Set(linked.types), ...found.itemTypes].join(' '),
    metas: found.contents.size,
  };
}
