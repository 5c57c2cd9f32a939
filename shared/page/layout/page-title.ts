import { isTag } from 'domhandler';
import { type Element, textOf } from '../dom/dom.ts';
import { attributesOf, type OutlineNode } from './outline.ts';

const MAX_TITLE_LENGTH = 300;
const MAX_CANDIDATES = 12;

/** The heading that names the page: a high one, early, that the `<title>` repeats. */
export function findTitle(body: OutlineNode, headings: OutlineNode[]): OutlineNode | undefined {
  const declared = letterPairs(declaredTitle(body));
  const short = headings.filter(({ characters }) => characters > 0 && characters < MAX_TITLE_LENGTH);
  const candidates = new Set([
    ...short.slice(0, MAX_CANDIDATES),
    ...short.filter(({ name }) => name === 'h1').slice(0, 4),
  ]);
  let best: OutlineNode | undefined;
  let bestScore = 0.9;
  for (const heading of candidates) {
    const echo = likeness(letterPairs(textOf(heading.dom)), declared);
    const score =
      (heading.name === 'h1' ? 1 : 0) + (echo > 0 ? 0.8 + echo : 0) - (isSiteName(heading) ? 1.5 : 0);
    if (score > bestScore) [best, bestScore] = [heading, score];
  }
  return best;
}

function declaredTitle(body: OutlineNode): string {
  const named = (parent: Element | undefined, name: string): Element | undefined =>
    parent?.children.find((node): node is Element => isTag(node) && node.name === name);
  const title = named(named(body.dom.parent as Element, 'head'), 'title');
  return title ? textOf(title).slice(0, MAX_TITLE_LENGTH) : '';
}

/** Pairs of letters need no word boundaries, which Japanese lacks. */
function letterPairs(text: string): Set<number> {
  const letters = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
  const pairs = new Set<number>();
  for (let at = 1; at < letters.length; at++)
    pairs.add((letters.charCodeAt(at - 1) << 16) | letters.charCodeAt(at));
  return pairs;
}

/** The share of the longer text that both have, or 0 unless most of the shorter is in it. */
function likeness(a: Set<number>, b: Set<number>): number {
  const shared = a.intersection(b).size;
  const share = shared / Math.max(a.size, b.size, 1);
  return shared >= 0.8 * Math.min(a.size, b.size) && share > 0.2 ? share : 0;
}

function isSiteName(heading: OutlineNode): boolean {
  return [heading, heading.parent, heading.children[0]].some((node) => {
    const { id = '', class: classes = '', href = '' } = node ? attributesOf(node) : {};
    return (
      /logo|brand|(site|blog)-?(title|name)/i.test(id + classes) || /^(https?:\/\/[^/]+\/?|\/)$/.test(href)
    );
  });
}
