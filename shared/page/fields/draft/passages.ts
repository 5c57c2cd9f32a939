/** Finds, from a page's blocks alone, the running text and the menus that need not be cut into pieces. */
import type { Element } from '../../dom/dom.ts';
import { STYLE } from '../../inline/text-line.ts';
import type { Block, Container, PageBlocks } from '../../text/page-blocks.ts';
import { KNOWN_NAMES, namesOf } from './element-names.ts';
import { isSearch, type SourcePage } from './source-page.ts';
import { endsSentence, isPriceOrDate } from './value-shapes.ts';

export interface Passages {
  /** Elements that are not read, each with the number of its blocks of running text. */
  unread: Map<Element, number>;
  /** Paragraphs that are one piece of running text, each with that text. */
  paragraphs: Map<Element, string>;
}

/** A `remark` may stand between paragraphs without being a field: a heading, a term, a short sentence. */
const KIND = { other: 0, prose: 1, remark: 2, link: 3 } as const;
const UNREAD = { text: 1, links: 2 } as const;

const LEAST_REMARK_LENGTH = 20;
const LEAST_PROSE_LENGTH = 90;
const LEAST_PARAGRAPH_LENGTH = 200;
/** An item of a listing, or a label's value, has fewer paragraphs in a row than this. */
const LEAST_PARAGRAPHS = 3;
/** A list of authors or of tags has no more links than this. */
const MOST_LINKS = { main: 30, beside: 12 };
const MENU_ROLES = new Set(['navigation', 'header', 'footer', 'sidebar']);
const HEADINGS = new Set(['h2', 'h3', 'h4', 'h5', 'h6']);
const LABEL_OR_PRICE = /^[^:：]{1,30}[:：].|^【|\p{Sc}/u;

export function findPassages(page: SourcePage): Passages {
  const { title } = page;
  const { blocks, containers } = page.pageBlocks;
  const kinds = new Uint8Array(blocks.length);
  const unread = new Uint8Array(blocks.length);
  // The results of a search may be bare links.
  const mayBeResults = isSearch(page.url);
  if (!mayBeResults) markMenus(page.pageBlocks, unread);
  let nextTag = '';
  for (let at = blocks.length - 1; at >= 0; at--) {
    if (unread[at]) continue;
    const block = blocks[at] as Block;
    const container = containers[block.container] as Container;
    const next = at + 1 < blocks.length ? kinds[at + 1] : KIND.other;
    // Terms with no definitions are an index.
    const isEntry = container.tag === 'dt' && nextTag === 'dt' && next !== KIND.remark;
    kinds[at] = isEntry ? KIND.link : kindOf(block, container, next, title);
    nextTag = container.tag;
  }
  markRunningText(blocks, kinds, unread);
  if (!mayBeResults) markLinkLists(blocks, kinds, unread);
  return passagesOf(page, kinds, unread);
}

function passagesOf(page: SourcePage, kinds: Uint8Array, unread: Uint8Array): Passages {
  const { blocks, containers } = page.pageBlocks;
  const passages: Passages = { unread: new Map(), paragraphs: new Map() };
  let done = 0;
  for (let at = 1; at < containers.length; at++) {
    const { first, end, tag, images } = containers[at] as Container;
    if (first < done || first === end) continue;
    const element = page.elements[at] as Element;
    let next = first;
    while (next < end && unread[next]) next++;
    if (next === end) {
      passages.unread.set(element, unread[first] === UNREAD.text ? end - first : 0);
      done = end;
    } else if (tag === 'p' && end === first + 1 && images === 0 && kinds[first] === KIND.prose) {
      const { text, runs } = blocks[first] as Block;
      // A word in bold may be a label.
      const isPlain = runs.every((run) => !(run[2] & (STYLE.strong | STYLE.hidden)));
      if (isPlain && text.length >= LEAST_PARAGRAPH_LENGTH) passages.paragraphs.set(element, text);
    }
  }
  return passages;
}

function kindOf(block: Block, container: Container, next: number | undefined, title: string): number {
  const { text, runs } = block;
  const { tag } = container;
  if (tag === 'pre') return KIND.prose;
  if (tag === 'td' || tag === 'th' || tag === 'h1') return KIND.other;
  const lead = runs.length > 0 && runs[0]?.[0] === 0 ? runs[0] : undefined;
  const isLong = text.length >= LEAST_PROSE_LENGTH && endsSentence(text);
  if (lead?.[3] !== undefined && !lead[3].startsWith('#') && !(isLong && tag === 'p' && lead[1] < 60)) {
    const isBare = lead[1] === text.length && container.images === 0 && (tag === 'li' || tag === 'dt');
    return isBare && !mayBeField(text) ? KIND.link : KIND.other;
  }
  if (isLong || (tag === 'p' && lead && lead[2] & STYLE.code)) return KIND.prose;
  if (tag === 'p') return isRemark(text, container) ? KIND.remark : KIND.other;
  const isHead = tag === 'dt' || (HEADINGS.has(tag) && !title.includes(text));
  return isHead && (next === KIND.prose || next === KIND.remark) && !mayBeField(text)
    ? KIND.remark
    : KIND.other;
}

function isRemark(text: string, { attributes }: Container): boolean {
  if (text.length < LEAST_REMARK_LENGTH || mayBeField(text)) return false;
  const { hint } = namesOf(attributes);
  return hint === 'title' || !KNOWN_NAMES.has(hint);
}

function mayBeField(text: string): boolean {
  return LABEL_OR_PRICE.test(text) || isPriceOrDate(text);
}

/** Of paragraphs with nothing but their headings between them, only the first and the last are read. */
function markRunningText(blocks: Block[], kinds: Uint8Array, unread: Uint8Array): void {
  for (let first = 0; first < blocks.length; first++) {
    if (kinds[first] !== KIND.prose) continue;
    const { role } = blocks[first] as Block;
    let [last, count] = [first, 1];
    for (let at = first + 1; at < blocks.length && blocks[at]?.role === role; at++) {
      if (kinds[at] === KIND.remark) continue;
      if (kinds[at] !== KIND.prose) break;
      last = at;
      count++;
    }
    if (count >= LEAST_PARAGRAPHS) unread.fill(UNREAD.text, first + 1, last);
    first = last;
  }
}

/** A short list may be the page's own tags, and cards or the title may lie in what was taken for a menu. */
function markMenus({ blocks, containers }: PageBlocks, unread: Uint8Array): void {
  for (let first = 0, end = 0; first < blocks.length; first = end) {
    const { role } = blocks[first] as Block;
    while (end < blocks.length && blocks[end]?.role === role) end++;
    if (end - first <= 3 || !MENU_ROLES.has(role)) continue;
    const own = blocks.slice(first, end);
    const has = (tag: string): boolean => own.some(({ container }) => containers[container]?.tag === tag);
    const isMenu =
      own.length > MOST_LINKS.beside
        ? role === 'navigation' || own.filter(({ runs }) => runs[0]?.[3]).length >= 0.7 * own.length
        : role === 'navigation' && !has('li');
    if (
      isMenu &&
      !has('h1') &&
      !has('h3') &&
      own.filter(({ text }) => mayBeField(text)).length <= own.length / 30
    )
      unread.fill(UNREAD.links, first, end);
  }
}

/** Of a long list of bare links only the start is read, and beside the content none of it. */
function markLinkLists(blocks: Block[], kinds: Uint8Array, unread: Uint8Array): void {
  for (let first = 0; first < blocks.length; first++) {
    if (kinds[first] !== KIND.link) continue;
    const { role } = blocks[first] as Block;
    let end = first + 1;
    while (kinds[end] === KIND.link && blocks[end]?.role === role) end++;
    if (role === 'main') unread.fill(UNREAD.links, first + MOST_LINKS.main, end);
    else if (end - first > MOST_LINKS.beside) unread.fill(UNREAD.links, first, end);
    first = end - 1;
  }
}
