import type { VisibilityRule } from '../page/layout/box-tree.ts';
import { attributesOf, BLOCK_TAGS, type Outline, type OutlineNode, TEXT } from '../page/layout/outline.ts';
import type { View } from '../page/layout/view.ts';
import { hidingRules, keepRules } from './visibility.ts';

const CONTAINER = /(?:^|;)\s*display\s*:\s*(inline-)?(flex|grid)/i;

/** The selectors of flex and grid containers that a template keeps: none that the founder's render contradicts. */
export function keepContainers(selectors: string[], outline: Outline, keys: string[], view: View): string[] {
  const runsOn = ({ children }: OutlineNode): boolean =>
    children.some(
      (child) => isInlineElement(child) && view.rects[child.index] && !view.stylings[child.index],
    );
  return keepRules(selectors.map(asRule), outline, keys, runsOn).map(({ selector }) => selector);
}

/** Tells the elements that are inline by their tag, but blocks as the items of a flex or grid container. */
export function flexItems(
  selectors: string[],
  outline: Outline,
  keys: string[],
): (node: OutlineNode) => boolean {
  const ruleOf = hidingRules(selectors.map(asRule), outline, keys);
  const isContainer = (node: OutlineNode): boolean =>
    ruleOf(node) !== undefined || CONTAINER.test(attributesOf(node).style ?? '');
  return (node) => isInlineElement(node) && node.parent !== undefined && isContainer(node.parent);
}

function isInlineElement({ name }: OutlineNode): boolean {
  return name !== TEXT && name !== 'br' && name !== 'wbr' && !BLOCK_TAGS.has(name);
}

/** Containers are matched as the rules that hide are, with nothing to undo them. */
function asRule(selector: string): VisibilityRule {
  return { selector, property: 'display', hides: true };
}
