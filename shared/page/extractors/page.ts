import { select } from 'cheerio-select';
import { render } from 'dom-serializer';
import { isTag } from 'domhandler';
import { baseUrl, type Document, type Element } from '../dom/dom.ts';
import { textOf } from '../inline/text-of.ts';
import { areaAt, type PageAreas, type Role } from '../layout/areas.ts';
import { statementsOf } from '../metadata/statements.ts';
import { type PageBlocks, readBlocks, visibleText } from '../text/blocks.ts';

/** A paragraph, a heading, a cell or the like. */
export interface PageBlock {
  text: string;
  /** Of the area that it lies in. */
  role: Role;
  /** The block-level element around it. */
  element: PageElement | undefined;
}

/** What an extractor is given. */
export class Page {
  readonly url: string;
  /** A domhandler tree, after the page's scripts where they ran. Every extractor gets the same one. */
  readonly dom: Document;
  readonly areas: PageAreas;
  /** The blocks as the cooked text has them, with their containers. */
  readonly pageBlocks: PageBlocks;
  /** The element of each container. */
  readonly elements: (Element | undefined)[];
  #base?: string;
  #blocks?: PageBlock[];

  constructor(url: string, dom: Document, areas: PageAreas) {
    this.url = url;
    this.dom = dom;
    this.areas = areas;
    ({ pageBlocks: this.pageBlocks, elements: this.elements } = readBlocks(dom, areas));
  }

  /** The text of its `<title>`. */
  get title(): string {
    const { title } = statementsOf(this.dom);
    return title ? textOf(title) : '';
  }

  /** The visible text, in reading order. */
  get blocks(): PageBlock[] {
    this.#blocks ??= this.pageBlocks.blocks.flatMap(({ text: all, runs, role, container }) => {
      const [text, element] = [visibleText(all, runs), this.elements[container]];
      return text ? { text, role, element: element && new PageElement(this, element) } : [];
    });
    return this.#blocks;
  }

  /** Takes a CSS selector, with jQuery's additions such as `:contains()` and `:eq()`. */
  findAll(selector: string): PageElement[] {
    return matches(this, selector, this.dom);
  }

  findFirst(selector: string): PageElement | undefined {
    return this.findAll(selector)[0];
  }

  /** The absolute form of a URL that the page holds. */
  resolve(href: string): string | undefined {
    this.#base ??= baseUrl(this.dom, this.url);
    return URL.parse(href, this.#base)?.href;
  }
}

export class PageElement {
  readonly node: Element;
  readonly #page: Page;

  constructor(page: Page, node: Element) {
    this.#page = page;
    this.node = node;
  }

  get text(): string {
    return textOf(this.node);
  }

  get html(): string {
    return render(this.node, { encodeEntities: 'utf8' });
  }

  /** Of the area that it lies in. */
  get role(): Role {
    return areaAt(this.#page.areas, this.node).role;
  }

  attr(name: string): string | undefined {
    return this.node.attribs[name] ?? this.node.attribs[name.toLowerCase()];
  }

  get href(): string | undefined {
    return this.#link('href');
  }

  get src(): string | undefined {
    return this.#link('src');
  }

  findAll(selector: string): PageElement[] {
    return matches(this.#page, selector, this.node);
  }

  findFirst(selector: string): PageElement | undefined {
    return this.findAll(selector)[0];
  }

  #link(name: string): string | undefined {
    const href = this.attr(name);
    return href === undefined ? undefined : this.#page.resolve(href);
  }
}

// cheerio-select is typed against an older domhandler, whose nodes have the same shape.
function matches(page: Page, selector: string, within: Document | Element): PageElement[] {
  const options = { root: page.dom, ...(within !== page.dom && { context: [within] }) };
  const roots = /^\s*[+~]/.test(selector) ? [within] : within.children.filter(isTag);
  return select(selector, roots as never, options as never).map(
    (node) => new PageElement(page, node as unknown as Element),
  );
}
