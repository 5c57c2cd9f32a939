import { attributesOf, contains, type OutlineNode } from './outline.ts';
import { at, type Page, substance } from './role-evidence.ts';
import { type Hint, hintOf } from './role-hints.ts';

/** An element that holds this much of a page's substance is a wrapper, whatever it is called. */
const WRAPPER_SHARE = { named: 0.5, sure: 0.8 };

const TEXT_PARTS = 5;

/** The element that the markup calls the main content, if the text bears that out. */
export function findLandmark(page: Page, hints: Map<OutlineNode, Hint>): OutlineNode | undefined {
  const total = substance(page, page.outline[0] as OutlineNode);
  let best: OutlineNode | undefined;
  let bestScore = 0;
  for (const [node, { role, sure }] of hints) {
    const share = role === 'main' ? substance(page, node) / total : 0;
    const score = sure ? (share > 0.02 ? 1 + share : 0) : share > 0.4 ? share : 0;
    if (score > bestScore) [best, bestScore] = [node, score];
  }
  return best;
}

/** Makes regions of the elements whose markup names a role, unless their text or their place says otherwise. */
export function nameRegions(
  page: Page,
  hints: Map<OutlineNode, Hint>,
  landmark?: OutlineNode,
  title?: OutlineNode,
): void {
  for (const [node, hint] of hints) {
    const { role } = hint;
    if (role === 'main' || (landmark && contains(node, landmark))) continue;
    if (holdsContent(page, node, hint, landmark, title)) continue;
    const isMisplaced =
      !hint.sure && (role === 'header' || role === 'footer') && !isAtEdge(page, node, role, title);
    const isInside = landmark !== undefined && contains(landmark, node);
    if (!isMisplaced && fitsRole(page, node, hint, isInside)) page.regions.set(node, role);
  }
}

/** Whether an element wraps the content or its title, whatever it is called. */
function holdsContent(
  page: Page,
  node: OutlineNode,
  { role, sure }: Hint,
  landmark?: OutlineNode,
  title?: OutlineNode,
): boolean {
  const isInside = landmark !== undefined && contains(landmark, node);
  const holdsTitle = title !== undefined && contains(node, title);
  if (holdsTitle && (role !== 'header' || at(page.links, node) < 8)) return true;
  const share =
    substance(page, node) / substance(page, isInside ? landmark : (page.outline[0] as OutlineNode));
  if (!(share > WRAPPER_SHARE[sure && !holdsTitle ? 'sure' : 'named'])) return false;
  const followsTitle = role === 'comments' && title !== undefined && title.index < node.index;
  return (!followsTitle || isOneText(page, node)) && (isInside || !landmark || holdsTitle);
}

/** Comments may outgrow their post, but they come in boxes of their own, and not as one run of paragraphs or sections. */
function isOneText(page: Page, wrapper: OutlineNode): boolean {
  const half = at(page.prose, wrapper) / 2;
  for (
    let node: OutlineNode | undefined = wrapper;
    node;
    node = node.children.find((child) => at(page.prose, child) > half)
  ) {
    const parts = node.children.filter(
      (child) => /^(p|section)$/.test(child.name) && at(page.prose, child) > 0 && !hintOf(child),
    );
    if (parts.length >= TEXT_PARTS && parts.reduce((sum, part) => sum + at(page.prose, part), 0) > half)
      return true;
  }
  return false;
}

/** Many a box inside a page has a `header` or a `footer`. The page's own have no sentences beyond them. */
function isAtEdge(page: Page, node: OutlineNode, role: 'header' | 'footer', title?: OutlineNode): boolean {
  if (title && (role === 'header' ? title.end <= node.index : node.end <= title.index)) return false;
  const all = at(page.prose, page.outline[0] as OutlineNode);
  const beyond = role === 'header' ? page.proseBefore[node.index] : all - (page.proseBefore[node.end] ?? all);
  return (beyond ?? 0) <= (role === 'header' ? 0.1 : 0.3) * all + 100;
}

function fitsRole(page: Page, node: OutlineNode, { role, sure }: Hint, isInside: boolean): boolean {
  const characters = at(page.characters, node);
  const isProse = at(page.prose, node) > 0.5 * characters;
  switch (role) {
    case 'header':
    case 'footer':
      // Articles, cards and tables have headers and footers of their own.
      return !isInside && !hasAncestor(node, /^(article|section|blockquote|figure|li|aside|dl)$/);
    case 'navigation':
      return sure || (!isProse && (at(page.links, node) > 0 || characters < 200));
    case 'sidebar':
      return (
        !/note|doc-/.test(attributesOf(node).role ?? '') && !(isInside && isProse && isInColumn(page, node))
      );
    case 'comments':
      return !hasAncestor(node, /^(pre|code)$/);
    default:
      return sure || at(page.prose, node) < 1000;
  }
}

function hasAncestor(node: OutlineNode, tags: RegExp): boolean {
  let ancestor = node.parent;
  for (let steps = 0; ancestor && steps < 8; steps++, ancestor = ancestor.parent) {
    if (tags.test(ancestor.name)) return true;
  }
  return false;
}

/** Whether an aside interrupts running text, as a note does. */
function isInColumn(page: Page, { parent }: OutlineNode): boolean {
  return (
    parent?.children.slice(0, 20).some((child) => child.name === 'p' && at(page.prose, child) > 0) ?? false
  );
}
