import type { Element } from '../page/dom/dom.ts';
import type { VisibilityRule } from '../page/layout/box-tree.ts';
import { type Outline, TEXT } from '../page/layout/outline.ts';
import { hidingRules, isDecoration, keepRules, rulesInPlay } from './visibility.ts';

/** Rules that strike text through have a cascade like those that hide, so they are kept and matched alike. */
export function keepStrikes(rules: VisibilityRule[], outline: Outline, keys: string[]): VisibilityRule[] {
  return keepRules(rules.filter(isDecoration), outline, keys, () => false);
}

export function struckElements(rules: VisibilityRule[], outline: Outline, keys: string[]): Set<Element> {
  const inPlay = rulesInPlay(rules, outline, keys);
  if (!inPlay.some(({ hides }) => hides)) return new Set();
  const ruleOf = hidingRules(inPlay, outline, keys);
  return new Set(
    outline.filter((node) => node.name !== TEXT && ruleOf(node)).map(({ dom }) => dom as Element),
  );
}
