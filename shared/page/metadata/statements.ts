import { isTag, isText } from 'domhandler';
import { type Document, type Element, walk } from '../dom/dom.ts';
import { embeddedType } from './embeds.ts';
import { type LinkedData, readLinkedData } from './linked-data.ts';

/** What a page's markup states about the page. */
export interface Statements {
  /** The contents of `<meta>` tags by name, property or http-equiv. */
  contents: Map<string, string[]>;
  /** The `<meta name>` tags, names in lower case. */
  metas: { name: string; content: string }[];
  linked: LinkedData;
  /** The schema.org types in its microdata. */
  itemTypes: Set<string>;
  /** `<time>` elements, and those whose microdata is a date. */
  dates: Element[];
  /** The elements that microdata or a link's `rel` calls an author. */
  authors: Element[];
  /** Those whose class calls them an author's name. */
  signatures: Element[];
  /** The first `<h1>` and `<h2>` elements. */
  headings: Element[];
  /** The `<link>` elements. */
  relations: Element[];
  /** Scripts of JSON-LD, `<meta>` elements and microdata items, in the page's order. */
  sources: Element[];
  html?: Element;
  title?: Element;
  canonical?: string;
  images: number;
  imagesWithAlt: number;
  /** The media type of each embedded object. */
  embeds: string[];
}

type Found = Omit<Statements, 'linked'> & { scripts: string[] };

const MAX_CANDIDATES = 50;
const MAX_SUBHEADINGS = 8;

const SIGNATURE = /author[\w-]*name|(^|\s)(post-|entry-)?author(\s|$)/i;

const known = new WeakMap<Document, Statements>();

/** The metadata and the main text both draw on these, so a page is read for them once. */
export function statementsOf(dom: Document): Statements {
  const statements = known.get(dom) ?? findStatements(dom);
  known.set(dom, statements);
  return statements;
}

/** The contents of the `<meta>` tags of these names, in that order. */
export function metaContents({ contents }: Statements, ...names: string[]): string[] {
  return names.flatMap((name) => contents.get(name) ?? []);
}

function findStatements(dom: Document): Statements {
  const found: Found = {
    contents: new Map(),
    metas: [],
    scripts: [],
    itemTypes: new Set(),
    dates: [],
    authors: [],
    signatures: [],
    headings: [],
    relations: [],
    sources: [],
    images: 0,
    imagesWithAlt: 0,
    embeds: [],
  };
  walk(dom, (node) => {
    if (!isTag(node)) return true;
    if (node.name === 'svg' || node.name === 'template') return false;
    noteElement(node, found);
    const { itemprop, itemtype, rel, class: classes } = node.attribs;
    if (itemtype) {
      found.itemTypes.add(itemtype.slice(itemtype.lastIndexOf('/') + 1));
      found.sources.push(node);
    }
    if (node.name === 'time' || itemprop?.includes('date')) collect(found.dates, node);
    if (itemprop?.includes('author') || (rel === 'author' && node.name === 'a')) collect(found.authors, node);
    if (classes?.includes('author') && SIGNATURE.test(classes)) collect(found.signatures, node);
    return true;
  });
  return { ...found, linked: readLinkedData(found.scripts) };
}

function collect(elements: Element[], element: Element, most: number = MAX_CANDIDATES): void {
  if (elements.length < most) elements.push(element);
}

function noteElement(element: Element, found: Found): void {
  const { attribs } = element;
  switch (element.name) {
    case 'html':
      found.html ??= element;
      break;
    case 'title':
      found.title ??= element;
      break;
    case 'h1':
      collect(found.headings, element, 2 * MAX_SUBHEADINGS);
      break;
    case 'h2':
      collect(found.headings, element, MAX_SUBHEADINGS);
      break;
    case 'meta':
      noteMeta(element, found);
      found.sources.push(element);
      break;
    case 'link':
      found.relations.push(element);
      if (/(^|\s)canonical(\s|$)/i.test(attribs.rel ?? '')) found.canonical ||= attribs.href?.trim();
      break;
    case 'script': {
      const [code] = element.children;
      if (!code || !isText(code) || !/ld\+json/i.test(attribs.type ?? '')) break;
      found.scripts.push(code.data);
      found.sources.push(element);
      break;
    }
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

function noteMeta({ attribs }: Element, found: Found): void {
  const content = attribs.content?.trim();
  if (!content) return;
  if (attribs.name) found.metas.push({ name: attribs.name.trim().toLowerCase(), content });
  for (const key of new Set([attribs.name, attribs.property, attribs['http-equiv']])) {
    const name = key?.trim().toLowerCase();
    if (!name) continue;
    const contents = found.contents.get(name) ?? [];
    if (contents.length < MAX_CANDIDATES) found.contents.set(name, [...contents, content]);
  }
}
