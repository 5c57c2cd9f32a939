import { type AnyNode, type Document, Element, isTag, isText, type ParentNode } from 'domhandler';
import { html, Parser, type Token } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { RunTokenizer } from './run-tokenizer.ts';

export type { AnyNode, Document, Element, Text } from 'domhandler';

export const MAX_NESTING = 5000;
const MAX_NODES = 1_000_000;

/** A page is past a stated limit. It costs that page, and nothing else. */
export class PageLimitError extends Error {
  override readonly name: string = 'PageLimitError';
}

type RareTag = 'base' | 'form';

const rareTags = new WeakMap<Document, Set<RareTag>>();

/** False when the parser met no such element, which saves a walk on most pages. */
export function mayHold(dom: Document, name: RareTag): boolean {
  return rareTags.get(dom)?.has(name) ?? true;
}

/** Parses as a browser with scripts off does, so `<noscript>` holds elements. */
export function parseHtml(text: string): Document {
  let depth = 0;
  let nodes = 0;
  const rare = new Set<RareTag>();
  const counted = <T>(node: T): T => {
    if (++nodes > MAX_NODES) throw new PageLimitError(`The page has over ${MAX_NODES} elements and comments`);
    return node;
  };
  const treeAdapter: typeof adapter = {
    ...adapter,
    adoptAttributes,
    createElement(name, namespace, attributes): Element {
      if (name === 'base' || name === 'form') rare.add(name);
      return counted(createElement(name, namespace, attributes));
    },
    createCommentNode: (data) => counted(adapter.createCommentNode(data)),
    onItemPush(): void {
      if (++depth > MAX_NESTING) throw new PageLimitError(`Elements are nested over ${MAX_NESTING} deep`);
    },
    onItemPop(): void {
      depth--;
    },
  };
  const parser = new Parser({ treeAdapter, scriptingEnabled: false });
  parser.tokenizer = new RunTokenizer(parser.options, parser);
  parser.tokenizer.write(text, true);
  rareTags.set(parser.document, rare);
  return parser.document;
}

const NO_ATTRIBUTES: object = Object.freeze(Object.create(null));

/** The stock adapter gives each element three hash tables, two of which only SVG and MathML need. */
function createElement(name: string, namespace: html.NS, attributes: Token.Attribute[]): Element {
  if (namespace !== html.NS.HTML) return adapter.createElement(name, namespace, attributes);
  const element = new Element(name, Object.create(NO_ATTRIBUTES), []);
  element.namespace = namespace;
  adoptAttributes(element, attributes);
  return element;
}

function adoptAttributes({ attribs }: Element, attributes: Token.Attribute[]): void {
  for (const { name, value } of attributes) attribs[name] ??= value;
}

/** Visits `root` and its descendants in document order. `enter` returns false to skip a node's children and its `leave`. */
export function walk(
  root: AnyNode,
  enter: (node: AnyNode) => unknown,
  leave?: (node: AnyNode) => void,
): void {
  let node = root;
  for (;;) {
    if (enter(node) !== false) {
      const { children } = node as Partial<ParentNode>;
      if (children !== undefined && children.length > 0) {
        node = children[0] as AnyNode;
        continue;
      }
      leave?.(node);
    }
    while (node !== root && !node.next) {
      node = node.parent as AnyNode;
      leave?.(node);
    }
    if (node === root) return;
    node = node.next as AnyNode;
  }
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

export function foldSpace(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** What a reader sees under a node, with words apart where blocks meet and white space folded. */
export function textOf(root: AnyNode): string {
  let text = '';
  const separate = (node: AnyNode): void => {
    if (isTag(node) && breaksWords(node)) text += ' ';
  };
  walk(
    root,
    (node) => {
      if (isText(node)) text += node.data;
      else if (node !== root && isTag(node) && isUnread(node)) return false;
      separate(node);
      return true;
    },
    separate,
  );
  return foldSpace(text);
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
