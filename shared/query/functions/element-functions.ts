import { JsonNode } from '../values/json-node.ts';
import { htmlNode } from '../values/markup-node.ts';
import { fieldOf, recordsOf } from '../values/page-fields.ts';
import { RecordNode } from '../values/record-node.ts';
import { headerOf, linkedFrom } from '../values/response-headers.ts';
import { PageNode, toJson, toList, toText, type Value } from '../values/values.ts';
import { type Arity, type Builtin, type Call, scalar } from './builtin.ts';

type Reader = (node: PageNode, ...args: Value[]) => Value | undefined;

function nodeOf(item: Value): PageNode {
  return item instanceof PageNode ? item : new JsonNode(toJson(item));
}

/** Text has no parts to find, unless it is JSON or HTML. */
function opened(item: Value, call: Call): PageNode {
  const node = nodeOf(item);
  const text = node instanceof JsonNode ? node.toJson() : null;
  if (typeof text !== 'string') return node;
  const json = /^\s*[[{]/.test(text) ? JsonNode.parse(text) : undefined;
  return json ?? (text.includes('<') ? htmlNode(text, node.page.uri ?? call.base()) : node);
}

function search(
  arity: Arity,
  find: (node: PageNode, selector?: string) => PageNode[],
  isFirst = false,
): Builtin {
  const run = (call: Call, subject: Value, selector?: Value): Value | undefined => {
    if (selector === null) return null;
    const found = toList(subject).flatMap((item) =>
      find(opened(item, call), selector === undefined ? undefined : toText(selector)),
    );
    return isFirst ? found[0] : found;
  };
  return { arity, takes: 'selector', traverses: true, givesNodes: true, run };
}

/** Reads the first of the elements. */
function first(read: Reader, arity: Arity = 'property', open: typeof opened = nodeOf): Builtin {
  const run = (call: Call, subject: Value, ...args: Value[]): Value | undefined => {
    const [item] = toList(subject);
    return item === undefined ? item : read(open(item, call), ...args);
  };
  return { arity, traverses: true, run };
}

function ofMarkup(read: Reader): Builtin {
  return first(read, 'property', opened);
}

function each(read: Reader, arity: Arity = 'property'): Builtin {
  const run = (_: Call, subject: Value, ...args: Value[]): Value =>
    toList(subject).map((item) => read(nodeOf(item), ...args) ?? null);
  return { arity, traverses: true, run };
}

const readAttribute: Reader = (node, name, nullable) =>
  node.attr(toText(name)) ?? (nullable === false ? '' : null);

export const ELEMENT_FUNCTIONS: Record<string, Builtin> = {
  findAll: search([1, 1], (node, selector = '') => node.findAll(selector)),
  findFirst: search([1, 1], (node, selector = '') => node.findAll(selector), true),
  children: search([0, 1], (node, selector) => node.children(selector)),
  child: search([0, 1], (node, selector) => node.children(selector), true),
  uri: first(({ page }) => page.uri),
  uris: each(({ page }) => page.uri),
  status: first(({ page }) => page.status),
  contentType: first(({ page }) => page.contentType),
  header: first(({ page }, name) => headerOf(page, toText(name)), [1, 1]),
  link: first(({ page }, relation) => linkedFrom(page, toText(relation)), [1, 1]),
  error: first(({ page }) => page.error),
  fetchedAt: first(({ page }) =>
    page.fetchedAt === undefined ? null : new Date(page.fetchedAt).toISOString(),
  ),
  code: first((node) => node.code()),
  text: first((node) => node.text()),
  texts: each((node) => node.text()),
  ownText: first((node) => node.ownText()),
  ownTexts: each((node) => node.ownText()),
  attr: first(readAttribute, [1, 2]),
  attrs: each(readAttribute, [1, 2]),
  href: first((node) => node.link('href')),
  hrefs: each((node) => node.link('href')),
  src: first((node) => node.link('src')),
  srcs: each((node) => node.link('src')),
  boilerpipe: ofMarkup((node) => node.boilerpipe()),
  records: { ...ofMarkup(RecordNode.allIn), givesNodes: true },
  field: first((node, name) => fieldOf(node, toText(name)), [1, 1], opened),
  fields: { ...ofMarkup((node) => recordsOf(node)[0]), givesNodes: true },
  items: { ...ofMarkup((node) => recordsOf(node).slice(1)), givesNodes: true },
  value: { ...first((node) => node.toJson()), givesNodes: true },

  parseHtml: { ...scalar([0, 0], (call, text) => htmlNode(toText(text), call.base())), givesNodes: true },
  parseJson: {
    ...scalar([0, 0], (call, text) => JsonNode.parse(toText(text)) ?? void call.failed(toText(text))),
    givesNodes: true,
  },
};
