import {
  type AnyNode,
  type ChildNode,
  type Document,
  Element,
  isTag,
  isText,
  type ParentNode,
  Text,
} from 'domhandler';
import { html, serialize, type Token } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { BoundedParser } from './bounded-parser.ts';
import { compose, isComposed } from './composition.ts';
import { RunTokenizer } from './run-tokenizer.ts';
import { walk } from './walk.ts';

export type { AnyNode, Document, Element, Text } from 'domhandler';
export { walk };

export const MAX_NESTING = 5000;
const MAX_NODES = 1_000_000;

/** A page is past a stated limit. It costs that page, and nothing else. */
export class PageLimitError extends Error {
  override readonly name: string = 'PageLimitError';
}

/** `typesetter` is a script or stylesheet of MathJax or KaTeX. */
type RareTag = 'base' | 'form' | 'typesetter';

const rareTags = new WeakMap<AnyNode, Set<RareTag>>();

/** False when the parser met no such element, which saves a walk on most pages. */
export function mayHold(dom: AnyNode, name: RareTag): boolean {
  return rareTags.get(dom)?.has(name) ?? name !== 'typesetter';
}

const TYPESETTER = /mathjax|katex/i;
/** A script that sets a typesetter up says so at its start. */
const SETUP_LENGTH = 500;

function loadsTypesetter({ name, attribs, children: [code] }: Element): boolean {
  if (name === 'link') return TYPESETTER.test(attribs.href ?? '');
  const start = code && isText(code) ? code.data.slice(0, SETUP_LENGTH) : '';
  return TYPESETTER.test(`${attribs.src} ${attribs.id} ${start}`);
}

const rewritten = new WeakSet<Document>();

/**
 * A page with markup from which any parser gets the same tree: its own, unless `parseHtml` had to change the tree.
 * That markup is what is rendered, and what is kept as the normalized page.
 */
export function parsePage(text: string): { dom: Document; html: string } {
  const dom = parseHtml(text);
  if (!rewritten.has(dom)) return { dom, html: text };
  const composed = serialize(dom, { treeAdapter: adapter, scriptingEnabled: false });
  return { dom: parseHtml(composed), html: composed };
}

/**
 * Parses as a browser with scripts off does, so `<noscript>` holds elements. Declarative shadow trees and streamed
 * segments are put where they are shown.
 */
export function parseHtml(text: string): Document {
  let depth = 0;
  let nodes = 0;
  const rare = new Set<RareTag>();
  const counted = <T>(node: T): T => {
    if (++nodes > MAX_NODES) throw new PageLimitError(`The page has over ${MAX_NODES} elements and comments`);
    return node;
  };
  const loaders: Element[] = [];
  const parts: Element[] = [];
  const treeAdapter: typeof adapter = {
    ...adapter,
    adoptAttributes,
    appendChild,
    insertText,
    createElement(name, namespace, attributes): Element {
      const element = counted(createElement(name, namespace, attributes));
      if (name === 'base' || name === 'form') rare.add(name);
      else if (name === 'script' || name === 'link') loaders.push(element);
      else if (attributes.length > 0 && isComposed(element)) parts.push(element);
      return element;
    },
    createCommentNode: (data) => counted(adapter.createCommentNode(data)),
    onItemPush(): void {
      if (++depth > MAX_NESTING) throw new PageLimitError(`Elements are nested over ${MAX_NESTING} deep`);
    },
    onItemPop(): void {
      depth--;
    },
  };
  const parser = new BoundedParser({ treeAdapter, scriptingEnabled: false });
  const tokenizer = new RunTokenizer(parser.options, parser);
  parser.tokenizer = tokenizer;
  tokenizer.read(text);
  if (loaders.some(loadsTypesetter)) rare.add('typesetter');
  if (compose(parts) || parser.hasDroppedTags) rewritten.add(parser.document);
  rareTags.set(parser.document, rare);
  return parser.document;
}

const NO_ATTRIBUTES: object = Object.freeze(Object.create(null));

/** The stock adapter gives each element three hash tables, two of which only SVG and MathML need. */
function createElement(name: string, namespace: html.NS, attributes: Token.Attribute[]): Element {
  if (namespace !== html.NS.HTML) return adapter.createElement(name, namespace, attributes);
  const element = new Element(name, Object.create(NO_ATTRIBUTES), []);
  element.namespace = namespace;
  for (const attribute of attributes) element.attribs[attribute.name] = attribute.value;
  return element;
}

/** Most elements have one child, and a first `push` makes room for seventeen. */
function appendChild(parent: ParentNode, child: ChildNode): void {
  if (parent.children.length > 0) {
    adapter.appendChild(parent, child);
    return;
  }
  parent.children = [child];
  child.parent = parent;
}

function insertText(parent: ParentNode, text: string): void {
  const last = parent.children.at(-1);
  if (last && isText(last)) last.data += text;
  else appendChild(parent, new Text(text));
}

function adoptAttributes({ attribs }: Element, attributes: Token.Attribute[]): void {
  for (const { name, value } of attributes) attribs[name] ??= value;
}

const UNREAD = new Set(['script', 'style', 'template', 'rt', 'rp', 'iframe', 'noframes', 'noembed']);

const WORD_BREAKING = new Set(
  `address article aside blockquote br button caption center dd details dialog dir div dl dt fieldset figcaption figure
  footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol optgroup option p pre section select summary
  table td textarea th tr ul`.split(/\s+/),
);

/** Whether an element's content is code, a fallback or a ruby reading, and so no part of the running text. */
export function isUnread(element: Element): boolean {
  return UNREAD.has(element.name);
}

export function breaksWords(element: Element): boolean {
  return WORD_BREAKING.has(element.name);
}

/** White space that is not already one space. Replacing every space would take the text apart into words. */
export const UNFOLDED_SPACE = /\s{2,}|[^\S ]/g;

export function foldSpace(text: string): string {
  return text.trim().replace(UNFOLDED_SPACE, ' ');
}

/** The characters under a node, as the source has them. */
export function rawText(root: AnyNode): string {
  let text = '';
  walk(root, (node) => {
    if (isText(node)) text += node.data;
  });
  return text;
}

export function rootOf(node: AnyNode): AnyNode {
  let root = node;
  while (root.parent) root = root.parent;
  return root;
}

/** The URL that the page's relative URLs resolve against. */
export function baseUrl(dom: Document, url: string): string {
  if (!mayHold(dom, 'base')) return url;
  let base: Element | undefined;
  walk(dom, (node) => {
    if (base) return false;
    if (!isTag(node)) return true;
    if (node.name === 'base' && node.attribs.href !== undefined) base = node;
    return node.name !== 'template';
  });
  const resolved = base && URL.parse(base.attribs.href ?? '', url);
  return resolved?.protocol.startsWith('http') ? resolved.href : url;
}

export function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Plain text as a browser shows it. */
export function plainTextToHtml(text: string): string {
  return `<!DOCTYPE html><html><head></head><body><pre>\n${escapeHtml(text)}</pre></body></html>`;
}
