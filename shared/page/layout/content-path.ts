import type { Role } from './areas.ts';
import { bottom, right } from './geometry.ts';
import { attributesOf, BLOCK_TAGS, contains, type OutlineNode, TEXT } from './outline.ts';
import { at, type Page, substance } from './role-evidence.ts';
import { hintOf } from './role-hints.ts';
import { add } from './text-measures.ts';

const DOMINANT_SHARE = 0.55;
/** The title weighs as much as a sentence, so that the way leads to it on a page with next to no text. */
const TITLE_MASS = 60;
const SIDEBAR_WIDTH = 0.62;
/** More links than these under the content are a footer's. */
const MAX_BAR_LINKS = 12;
const PARAGRAPH = /^(p|pre|ul|ol|dl|blockquote|figure|h\d|#text)$/;

/** Walks down to the content, and gives a role to what it passes. Past the title or the landmark, only columns are parted. */
export function followContent(page: Page, landmark?: OutlineNode, title?: OutlineNode): OutlineNode {
  weighMass(page, title);
  let node = page.outline[0] as OutlineNode;
  let content: OutlineNode | undefined;
  const isDeclared = landmark !== undefined && hintOf(landmark)?.sure === true;
  for (;;) {
    const isAbove = landmark !== undefined && node !== landmark && contains(node, landmark);
    if (node === landmark) content ??= node;
    const next = isAbove
      ? node.children.find((child) => contains(child, landmark))
      : dominantChild(page, node);
    if (!next) break;
    const siblings = node.children.filter((child) => child !== next && !page.regions.has(child));
    const leavesTitle = title !== undefined && siblings.some((child) => contains(child, title));
    if (!isAbove && (leavesTitle || siblings.some((child) => continues(page, child, next)))) content ??= node;
    const step = { next, title, isInContent: content !== undefined, isAbove, isDeclared };
    for (const sibling of siblings) {
      const role = roleOfPassed(page, sibling, step);
      if (role) page.regions.set(sibling, role);
    }
    node = next;
  }
  content ??= node;
  markLinkColumns(page, node);
  if (content !== landmark) markEdgeBars(page, content, title);
  return content;
}

/** One step on the way down to the content. */
interface Step {
  next: OutlineNode;
  title: OutlineNode | undefined;
  isInContent: boolean;
  /** Whether the landmark is still below, and whether a tag or ARIA declares that. */
  isAbove: boolean;
  isDeclared: boolean;
}

function roleOfPassed(
  page: Page,
  sibling: OutlineNode,
  { next, title, isInContent, isAbove, isDeclared }: Step,
): Role | undefined {
  const holdsTitle = title !== undefined && contains(sibling, title);
  if (!holdsTitle && isBeside(page, sibling, next)) return 'sidebar';
  if (isInContent || (holdsTitle && at(page.links, sibling) < 8)) return undefined;
  const isSlight = at(page.prose, sibling) < Math.max(400, isAbove ? 0.5 * at(page.prose, next) : 0);
  return isSlight || (isAbove && isDeclared) ? frameRole(page, sibling, next) : undefined;
}

function weighMass(page: Page, title?: OutlineNode): void {
  const lost = new Float64Array(page.outline.length);
  for (let index = page.outline.length - 1; index >= 0; index--) {
    const node = page.outline[index] as OutlineNode;
    const all = substance(page, node);
    if (node.name !== TEXT && page.regions.has(node)) lost[index] = all;
    page.mass[index] = Math.max(0, all - at(lost, node));
    if (node.parent) add(lost, node.parent.index, lost[index]);
  }
  for (let node = title?.parent; node; node = node.parent) add(page.mass, node.index, TITLE_MASS);
}

function dominantChild(page: Page, node: OutlineNode): OutlineNode | undefined {
  let best: OutlineNode | undefined;
  for (const child of node.children) if (!best || at(page.mass, child) > at(page.mass, best)) best = child;
  if (!best || PARAGRAPH.test(best.name) || at(page.mass, best) === 0) return undefined;
  const rivals = node.children.filter((child) => child !== best && !isBeside(page, child, best));
  const others = rivals.reduce((sum, child) => sum + at(page.mass, child), 0);
  return at(page.mass, best) >= DOMINANT_SHARE * (at(page.mass, best) + others) ? best : undefined;
}

/** Whether a sibling is more of the same content: a paragraph, a heading or a section like it. */
function continues(page: Page, sibling: OutlineNode, main: OutlineNode): boolean {
  if (at(page.mass, sibling) === 0 || isBeside(page, sibling, main)) return false;
  // Headlines are links too, but longer than a menu's.
  if (isLinkList(page, sibling))
    return at(page.linked, sibling) > Math.max(300, 25 * at(page.links, sibling));
  if (PARAGRAPH.test(sibling.name)) return at(page.prose, sibling) > 0 || /^h\d$/.test(sibling.name);
  const classes = attributesOf(main).class;
  const isTwin =
    sibling.name === main.name && classes !== undefined && classes === attributesOf(sibling).class;
  return isTwin || at(page.prose, sibling) > 0.25 * at(page.prose, main);
}

function isBeside(page: Page, side: OutlineNode, main: OutlineNode): boolean {
  if (!BLOCK_TAGS.has(side.name) || at(page.characters, side) === 0) return false;
  const [a, b] = [page.rects[side.index], page.rects[main.index]];
  if (!a || !b)
    return (
      side.name === 'td' && at(page.links, side) >= 4 && isLinkList(page, side) && !isLinkList(page, main)
    );
  const isApart = right(a) <= b.x + 10 || right(b) <= a.x + 10;
  const isLevel = a.y < bottom(b) && b.y < bottom(a);
  return isApart && isLevel && a.width < SIDEBAR_WIDTH * b.width && a.height >= 80 && b.width >= 300;
}

/** A column of links that floats beside the start of a text whose parts have no wrapper. */
function markLinkColumns(page: Page, { children }: OutlineNode): void {
  const foremost = children.slice(0, 8).filter((child) => !page.regions.has(child));
  for (const child of foremost) {
    const isColumn = (other: OutlineNode): boolean =>
      !isLinkList(page, other) && isBeside(page, child, other);
    if (at(page.links, child) >= 3 && isLinkList(page, child) && foremost.some(isColumn))
      page.regions.set(child, 'sidebar');
  }
}

function isLinkList(page: Page, node: OutlineNode): boolean {
  return at(page.links, node) >= 2 && at(page.linked, node) > 0.5 * at(page.characters, node);
}

function frameRole(page: Page, node: OutlineNode, main: OutlineNode): Role {
  const isBefore = node.index < main.index;
  const isBar =
    isLinkList(page, node) &&
    at(page.linked, node) > 0.8 * at(page.characters, node) &&
    (isBefore || at(page.links, node) <= MAX_BAR_LINKS);
  if (isBar) return 'navigation';
  if (isBefore) return 'header';
  return isLinkList(page, node) && precedesFooter(page, node) ? 'sidebar' : 'footer';
}

/** A box that shares the content's wrapper is no footer when the page's own follows that wrapper. */
function precedesFooter({ regions }: Page, { parent }: OutlineNode): boolean {
  return regions
    .entries()
    .some(([other, role]) => role === 'footer' && other.index >= (parent?.end ?? Infinity));
}

/** A page with no frame of its own still has a row of links above its title, or under its last rule. */
function markEdgeBars(page: Page, content: OutlineNode, title?: OutlineNode): void {
  const { children } = content;
  const isSlight = (node: OutlineNode): boolean => at(page.mass, node) < 0.2 * at(page.mass, content);
  for (const child of children) {
    if (!title || child.end > title.index) break;
    if (!page.regions.has(child) && isLinkList(page, child) && isSlight(child))
      page.regions.set(child, 'navigation');
  }
  const rule = content.name === 'body' ? children.findLastIndex(({ name }) => name === 'hr') : -1;
  const tail = rule > 0 ? children.slice(rule + 1).filter((child) => !page.regions.has(child)) : [];
  const characters = tail.reduce((sum, child) => sum + at(page.characters, child), 0);
  if (characters > Math.min(300, 0.3 * at(page.characters, content))) return;
  for (const child of tail) page.regions.set(child, 'footer');
}
