import { filter, select } from 'cheerio-select';
import { render } from 'dom-serializer';
import { type AnyNode, type Document, type Element, hasChildren, isCDATA, isTag, isText } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import { LRUCache } from 'lru-cache';
import { baseUrl, foldSpace, parseHtml, walk } from '../../page/dom/dom.ts';
import { withEncodedQuery } from '../../page/dom/encoded-query.ts';
import { type FormRequest, formRequest } from '../../page/forms/form-request.ts';
import { textOf } from '../../page/inline/text-of.ts';
import { knownLocale } from '../../page/language/locales.ts';
import { domAreas } from '../../page/layout/dom-areas.ts';
import { cookPage } from '../../page/main-text/cook.ts';
import { finishPage } from '../../page/main-text/main-text.ts';
import { resultSelectors } from '../../page/results/result-selectors.ts';
import type { Json } from '../plan/plan.ts';
import { isJsonPath } from './json-paths.ts';
import { headerOf } from './response-headers.ts';
import { PageNode, type PageOrigin, type Pivot, toText } from './values.ts';

const MOST_PRICE_PIECES = 20;

type Pseudos = Record<string, (element: Element) => boolean>;

function pseudosOf(dom: Document, url: string): Pseudos {
  return { ...resultSelectors(dom, url), hidden: isHidden, visible: (element) => !isHidden(element) };
}

/** As far as the markup tells: stylesheets are not read. */
function isHidden(element: Element): boolean {
  for (let node: AnyNode | null = element; node && isTag(node); node = node.parent) {
    const { hidden, type, style = '' } = node.attribs;
    if (hidden !== undefined || type === 'hidden' || /(^|;)\s*display\s*:\s*none/i.test(style)) return true;
  }
  return false;
}

/** Throws for a selector that is not jQuery's. */
export function checkSelector(selector: string): void {
  const dom = parseHtml('');
  select(selector, dom as never, { pseudos: pseudosOf(dom, 'about:blank') } as never);
}

/** A parsed page of HTML or XML. PDF, Office and text files are HTML by the time they get here. */
export class Markup {
  readonly page: PageOrigin;
  readonly dom: Document;
  /** Null for a page that has none to show: an image, or the error page of a failed connection. */
  readonly source: string | null;
  readonly charset: string;
  readonly isXml: boolean;
  readonly pseudos: Pseudos;
  #base?: string;
  #language?: string | null;
  #nodes?: AnyNode[];
  #places?: Map<AnyNode, number>;

  constructor(page: Markup['page'], dom: Document, source: string | null, charset = 'UTF-8', isXml = false) {
    this.page = page;
    this.dom = dom;
    this.source = source;
    this.charset = charset;
    this.isXml = isXml;
    this.pseudos = pseudosOf(dom, page.uri);
  }

  resolve(href: string): string | null {
    this.#base ??= baseUrl(this.dom, this.page.base ?? this.page.uri);
    const encoded = withEncodedQuery(href, this.charset);
    return URL.parse(encoded, URL.canParse(this.#base) ? this.#base : undefined)?.href ?? null;
  }

  language(): string | undefined {
    if (this.#language === undefined) {
      const root = new MarkupNode(this);
      const stated = (selector: string, name: string): string | undefined =>
        knownLocale(root.findAll(selector)[0]?.attr(name));
      const { lang, 'xml:lang': xmlLang } = this.dom.children.find(isTag)?.attribs ?? {};
      this.#language =
        knownLocale(lang ?? xmlLang) ??
        knownLocale(headerOf(this.page, 'content-language')) ??
        stated('meta[http-equiv=content-language i], meta[property="og:locale"]', 'content') ??
        null;
    }
    return this.#language ?? undefined;
  }

  /** An element's place in document order, by which a spilled row finds it again. */
  placeOf(node: AnyNode): number {
    this.#places ??= new Map(this.#allNodes().map((each, place) => [each, place]));
    return this.#places.get(node) ?? 0;
  }

  nodeAt(place: number): MarkupNode {
    return new MarkupNode(this, this.#allNodes()[place] ?? this.dom);
  }

  #allNodes(): AnyNode[] {
    if (this.#nodes) return this.#nodes;
    const nodes: AnyNode[] = [];
    walk(this.dom, (node) => (node === this.dom || isTag(node) ? nodes.push(node) : true));
    this.#nodes = nodes;
    return nodes;
  }
}

export class MarkupNode extends PageNode {
  readonly page: PageOrigin;
  readonly markup: Markup;
  readonly node: AnyNode;

  constructor(markup: Markup, node: AnyNode = markup.dom) {
    super();
    this.page = markup.page;
    this.markup = markup;
    this.node = node;
  }

  // cheerio-select is typed against an older domhandler, whose nodes have the same shape.
  findAll(selector: string): MarkupNode[] {
    const { dom, isXml, pseudos } = this.markup;
    // An error page stands in for JSON too, whose selectors are none of jQuery's.
    if (dom.children.length === 0 || isJsonPath(selector)) return [];
    // A record that is a bare link is its own title.
    if (selector === ':record-title' && isTag(this.node) && pseudos['record-title']?.(this.node))
      return [this];
    const options = {
      xmlMode: isXml,
      pseudos,
      root: dom,
      ...(this.node !== dom && { context: [this.node] }),
    };
    const roots = /^\s*[+~]/.test(selector) ? [this.node] : this.#elements();
    return this.#wrap(select(selector, roots as never, options as never));
  }

  children(selector?: string): MarkupNode[] {
    const { isXml: xmlMode, pseudos } = this.markup;
    const elements = this.#elements();
    return this.#wrap(
      selector ? filter(selector, elements as never, { xmlMode, pseudos } as never) : elements,
    );
  }

  code(): string | null {
    const { dom, source, isXml } = this.markup;
    return this.node === dom ? source : render(this.node, { xmlMode: isXml, encodeEntities: 'utf8' });
  }

  text(): string | null {
    if (this.markup.source === null) return null;
    if (!this.markup.isXml) return textOf(this.node);
    // No element of XML is known to be inline, so each one sets its words apart.
    let text = '';
    walk(this.node, (node) => {
      text += isText(node) ? node.data : isTag(node) ? ' ' : '';
      return true;
    });
    return foldSpace(text);
  }

  ownText(): string {
    const children = hasChildren(this.node) ? this.node.children : [];
    const pieces = children
      .flatMap((child) => (isCDATA(child) ? child.children : child))
      .map((child) => (isText(child) ? child.data : isTag(child) && child.name === 'br' ? ' ' : ''));
    return foldSpace(pieces.join(''));
  }

  attr(name: string): string | null {
    if (!isTag(this.node)) return null;
    const { attribs } = this.node;
    const key = this.markup.isXml || Object.hasOwn(attribs, name) ? name : name.toLowerCase();
    return Object.hasOwn(attribs, key) ? (attribs[key] ?? null) : null;
  }

  link(name: string): string | null {
    const href = this.attr(name);
    return href === null ? null : this.markup.resolve(href);
  }

  boilerpipe(): string | null {
    if (this.markup.source === null) return null;
    const isWhole = this.node === this.markup.dom && !this.markup.isXml;
    const dom = isWhole ? this.markup.dom : parseHtml(this.code() ?? '');
    return finishPage(cookPage(dom, domAreas(dom), this.page.uri)).mainText;
  }

  /** What sending this element's form would ask for. */
  formRequest(given: Record<string, Json>, button?: MarkupNode): FormRequest {
    const { dom, charset, page } = this.markup;
    const fields = Object.entries(given).map(([name, value]) => [
      name,
      value === null || typeof value === 'boolean'
        ? value
        : Array.isArray(value)
          ? value.map(toText)
          : toText(value),
    ]);
    return formRequest({ dom, url: page.uri, charset }, this.node, Object.fromEntries(fields), button?.node);
  }

  /** As in `$<b>19</b><small>99</small>`, whose text is $1999. */
  hasSplitDigits(): boolean {
    const pieces: string[] = [];
    walk(this.node, (node) => pieces.length < MOST_PRICE_PIECES && (!isText(node) || pieces.push(node.data)));
    return pieces.length < MOST_PRICE_PIECES && /\d\0+\d\d(?!\0*[.,]?\0*\d)/.test(pieces.join('\0'));
  }

  language(): string | undefined {
    for (let node: AnyNode | null = this.node; node && isTag(node); node = node.parent) {
      const language = knownLocale(node.attribs.lang ?? node.attribs['xml:lang']);
      if (language) return language;
    }
    return this.markup.language();
  }

  toJson(): Json {
    return this.text();
  }

  toPivot(): Pivot {
    const { ref } = this.markup.page;
    if (ref) return { page: ref, node: this.markup.placeOf(this.node) };
    return { html: this.code() ?? '', uri: this.markup.resolve('') ?? '', language: this.language() };
  }

  #elements(): Element[] {
    return hasChildren(this.node) ? this.node.children.filter(isTag) : [];
  }

  #wrap(nodes: unknown[]): MarkupNode[] {
    return nodes.map((node) => new MarkupNode(this.markup, node as AnyNode));
  }
}

/** A row's columns are worked out one by one, and each may search the same HTML. */
const parsed = new LRUCache<string, Document>({ max: 4 });

/** The HTML that a column or a JSON value holds. A browser's parser would drop a row or a cell that has no table. */
export function htmlNode(html: string, uri = 'about:blank'): MarkupNode {
  const dom =
    parsed.get(html) ?? (/^\s*<t([rdh]|body|head)\b/i.test(html) ? parseDocument(html) : parseHtml(html));
  parsed.set(html, dom);
  return new MarkupNode(new Markup({ uri }, dom, html));
}

/** The element that `toPivot` wrote out. */
export function elementOf(html: string, uri: string, language: string | undefined): MarkupNode {
  const dom = parseDocument(html);
  const markup = new Markup({ uri, headers: language ? [['content-language', language]] : [] }, dom, html);
  const [element, ...others] = dom.children;
  return new MarkupNode(markup, element && isTag(element) && others.length === 0 ? element : dom);
}
