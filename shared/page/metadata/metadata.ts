import { isTag, isText } from 'domhandler';
import { baseUrl, type Document, type Element, foldSpace, textOf, walk } from '../dom/dom.ts';
import { isoDate } from './dates.ts';
import { embeddedType } from './embeds.ts';
import { readLinkedData } from './linked-data.ts';

export interface PageMetadata {
  title: string;
  declaredLanguage?: string;
  description?: string;
  author?: string;
  /** ISO 8601: a day, or a time with its offset. */
  publishedAt?: string;
  canonicalUrl?: string;
  /** The `<meta name>` tags, names in lower case, for robots directives. */
  metas: { name: string; content: string }[];
  images: number;
  imagesWithAlt: number;
  /** The media type of each embedded object. */
  embeds: string[];
}

const MAX_FIELD_LENGTH = 2000;
const MAX_CANDIDATES = 50;

const DATE_NAMES =
  `article:published_time og:article:published_time og:published_time citation_publication_date
  citation_date dcterms.issued dc.date.issued datepublished parsely-pub-date sailthru.date pubdate publishdate publish-date
  publish_date published_time publication_date article.published dcterms.created dc.date.created dcterms.date dc.date
  date`.split(/\s+/);
const AUTHOR_NAMES = [
  'citation_author',
  'author',
  'dc.creator',
  'dcterms.creator',
  'article:author',
  'parsely-author',
];
const DESCRIPTION_NAMES = ['description', 'og:description', 'twitter:description', 'dc.description'];

/** What one pass over the DOM finds. */
interface Statements {
  /** The contents of `<meta>` tags by name, property or http-equiv. */
  meta: Map<string, string[]>;
  metas: PageMetadata['metas'];
  scripts: string[];
  dates: Element[];
  authors: Element[];
  times: Element[];
  html?: Element;
  title?: Element;
  heading?: Element;
  canonical?: string;
  images: number;
  imagesWithAlt: number;
  embeds: string[];
}

/** What the page states about itself. Nothing is guessed from running text or from the URL. */
export function readMetadata(dom: Document, url: string): PageMetadata {
  const found = findStatements(dom);
  const linked = readLinkedData(found.scripts);
  const meta = (...names: string[]): string[] => names.flatMap((name) => found.meta.get(name) ?? []);
  const { lang, 'xml:lang': xmlLang } = found.html?.attribs ?? {};
  const authors = [
    linked.author,
    ...AUTHOR_NAMES.map((name) => [...new Set(meta(name).filter(isName))].join('; ')),
    ...ownValues(found.authors, authorOf),
  ];
  const dates = [
    linked.datePublished,
    ...meta(...DATE_NAMES),
    ...ownValues(found.dates, statedValue),
    ...ownValues(found.times, statedValue),
  ];
  return {
    title:
      firstOf([found.title && textOf(found.title), ...meta('og:title'), linked.headline]) ??
      firstOf([found.heading && textOf(found.heading)]) ??
      '',
    declaredLanguage: firstOf([lang, xmlLang, ...meta('content-language', 'dc.language', 'og:locale')]),
    description: firstOf([...meta(...DESCRIPTION_NAMES), linked.description]),
    author: firstOf(authors.filter(isName))?.replace(/^by:? /i, ''),
    publishedAt: dates.map((date) => date && isoDate(date.slice(0, 100))).find(Boolean),
    canonicalUrl: found.canonical ? webUrl(found.canonical, baseUrl(dom, url)) : undefined,
    metas: found.metas,
    images: found.images,
    imagesWithAlt: found.imagesWithAlt,
    embeds: found.embeds,
  };
}

function findStatements(dom: Document): Statements {
  const found: Statements = {
    meta: new Map(),
    metas: [],
    scripts: [],
    dates: [],
    authors: [],
    times: [],
    images: 0,
    imagesWithAlt: 0,
    embeds: [],
  };
  walk(dom, (node) => {
    if (!isTag(node)) return true;
    if (node.name === 'svg' || node.name === 'template') return false;
    noteElement(node, found);
    const { itemprop, rel } = node.attribs;
    if (itemprop !== undefined && /\bdatePublished\b/i.test(itemprop)) found.dates.push(node);
    if (itemprop?.includes('author') || (rel === 'author' && node.name === 'a')) found.authors.push(node);
    return true;
  });
  return found;
}

function noteElement(element: Element, found: Statements): void {
  const { attribs } = element;
  switch (element.name) {
    case 'html':
      found.html ??= element;
      break;
    case 'title':
      found.title ??= element;
      break;
    case 'h1':
      found.heading ??= element;
      break;
    case 'meta':
      noteMeta(element, found);
      break;
    case 'link':
      if (/(^|\s)canonical(\s|$)/i.test(attribs.rel ?? '')) found.canonical ||= attribs.href?.trim();
      break;
    case 'script': {
      const [code] = element.children;
      if (code && isText(code) && /ld\+json/i.test(attribs.type ?? '')) found.scripts.push(code.data);
      break;
    }
    case 'time':
      if ('pubdate' in attribs || /publish|entry-date|post-date/i.test(attribs.class ?? ''))
        found.dates.push(element);
      else if (!/updat|modif/i.test(`${attribs.class} ${attribs.itemprop}`) && isInArticle(element)) {
        found.times.push(element);
      }
      break;
    case 'img':
      found.images++;
      if (attribs.alt?.trim()) found.imagesWithAlt++;
      break;
    default: {
      const type = embeddedType(element);
      if (type) found.embeds.push(type);
    }
  }
}

function noteMeta({ attribs }: Element, found: Statements): void {
  const content = attribs.content?.trim();
  if (!content) return;
  if (attribs.name) found.metas.push({ name: attribs.name.trim().toLowerCase(), content });
  for (const key of new Set([attribs.name, attribs.property, attribs['http-equiv']])) {
    const name = key?.trim().toLowerCase();
    if (!name) continue;
    const contents = found.meta.get(name) ?? [];
    if (contents.length < MAX_CANDIDATES) found.meta.set(name, [...contents, content]);
  }
}

/** The nearest ancestors, which are enough to tell what an element belongs to. */
function ancestorsOf(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (
    let at = element.parent;
    at && isTag(at) && at.name !== 'body' && ancestors.length < 12;
    at = at.parent
  ) {
    ancestors.push(at);
  }
  return ancestors;
}

function isInArticle(element: Element): boolean {
  return ancestorsOf(element).some(({ name }) => name === 'article');
}

function isAside({ name, attribs }: Element): boolean {
  const names = `${attribs.id} ${attribs.class}`;
  return (
    name === 'aside' ||
    name === 'nav' ||
    /(Comment|Review|Answer)$/.test(attribs.itemtype ?? '') ||
    /(^|\s)(comments?|comment-?list|related[\w-]*)(\s|$)/i.test(names)
  );
}

/** The value that the elements agree on. A page that lists several, as an index of posts does, has none of its own. */
function ownValues(elements: Element[], read: (element: Element) => string): string[] {
  const own = elements.slice(0, MAX_CANDIDATES).filter((element) => !ancestorsOf(element).some(isAside));
  const values = new Set(own.slice(0, 5).map(read).filter(Boolean));
  return values.size === 1 ? [...values] : [];
}

function statedValue(element: Element): string {
  return element.attribs.content ?? element.attribs.datetime ?? textOf(element);
}

function authorOf(element: Element): string {
  let name: Element | undefined;
  walk(element, (node) => {
    if (isTag(node) && node.attribs.itemprop === 'name') name ??= node;
  });
  const author = statedValue(name ?? element);
  return author.length <= 100 ? author : '';
}

/** `article:author` is often the address of a profile. */
function isName(author: string | undefined): boolean {
  return author !== undefined && /\p{L}/u.test(author) && !/^\s*(https?:|\/)/i.test(author);
}

function firstOf(candidates: (string | undefined)[]): string | undefined {
  const text = candidates.find((candidate) => candidate?.trim());
  return text && foldSpace(text).slice(0, MAX_FIELD_LENGTH).toWellFormed();
}

function webUrl(href: string, base: string): string | undefined {
  const url = URL.parse(href, base);
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}
