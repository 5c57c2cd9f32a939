import { isTag } from 'domhandler';
import type { Element } from '../dom/dom.ts';
import { letterPairs, likeness, namesSite } from '../dom/title-likeness.ts';
import { textOf } from '../inline/text-of.ts';
import type { OutlineNode } from './outline.ts';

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
      (heading.name === 'h1' ? 1 : 0) +
      (echo > 0 ? 0.8 + echo : 0) -
      (namesSite(heading.dom as Element) ? 1.5 : 0);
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
