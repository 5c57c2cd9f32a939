import { baseUrl, type Document, foldSpace } from '../dom/dom.ts';
import { textOf } from '../inline/text-of.ts';
import { authorOf } from './authors.ts';
import { bylineOf } from './byline.ts';
import { datesOf } from './page-dates.ts';
import { metaContents, type Statements, statementsOf } from './statements.ts';

export interface PageMetadata extends Pick<Statements, 'metas' | 'images' | 'imagesWithAlt' | 'embeds'> {
  title: string;
  declaredLanguage?: string;
  description?: string;
  author?: string;
  /** ISO 8601: a day, or a time with its offset. */
  publishedAt?: string;
  modifiedAt?: string;
  canonicalUrl?: string;
}

const MAX_FIELD_LENGTH = 2000;
const DESCRIPTION_NAMES = ['description', 'og:description', 'twitter:description', 'dc.description'];

/** What the page states about itself, in its markup or beside its headline. Nothing is guessed from the URL. */
export function readMetadata(dom: Document, url: string): PageMetadata {
  const found = statementsOf(dom);
  const { linked, metas, images, imagesWithAlt, embeds } = found;
  const meta = (...names: string[]): string[] => metaContents(found, ...names);
  const { lang, 'xml:lang': xmlLang } = found.html?.attribs ?? {};
  const declaredLanguage = firstOf([lang, xmlLang, ...meta('content-language', 'dc.language', 'og:locale')]);
  const heading = found.headings.find(({ name }) => name === 'h1');
  const byline = bylineOf(found);
  return {
    title:
      firstOf([found.title && textOf(found.title), ...meta('og:title'), linked.headline]) ??
      firstOf([heading && textOf(heading)]) ??
      '',
    declaredLanguage,
    description: firstOf([...meta(...DESCRIPTION_NAMES), linked.description]),
    author: firstOf([authorOf(found, byline)]),
    ...datesOf(found, byline, declaredLanguage),
    canonicalUrl: found.canonical ? webUrl(found.canonical, baseUrl(dom, url)) : undefined,
    metas,
    images,
    imagesWithAlt,
    embeds,
  };
}

function firstOf(candidates: (string | undefined)[]): string | undefined {
  const text = candidates.find((candidate) => candidate?.trim());
  return text && foldSpace(text).slice(0, MAX_FIELD_LENGTH).toWellFormed();
}

function webUrl(href: string, base: string): string | undefined {
  const url = URL.parse(href, base);
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}
