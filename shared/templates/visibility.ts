import { compile } from 'css-select';
import { isTraversal, parse, type Selector } from 'css-what';
import type { Element } from '../page/dom/dom.ts';
import { textMemo } from '../page/dom/text-memo.ts';
import type { VisibilityRule } from '../page/layout/box-tree.ts';
import { type Outline, type OutlineNode, TEXT } from '../page/layout/outline.ts';
import { generalize, keysOf } from './element-keys.ts';

/** A selector, with the names by which a page or an element is ruled out without running it. */
interface Matcher {
  /** The IDs and classes that a page must have. */
  needs: string[];
  /** A name, or else the tag, of the elements that it selects; `*` when it has neither. */
  subject: string;
  matches(element: Element): boolean;
}

interface Applicable {
  rule: VisibilityRule;
  order: number;
  matcher: Matcher;
}

const MAX_HIDING_RULES = 400;
const MAX_SHOWING_RULES = 200;
const MAX_PLACING_RULES = 100;
/** Whatever looks along siblings or into descendants could cost the square of a page's size. */
const COSTLY = /~(?!=)|:has\(|:nth-|:(first|last|only)-of-type/;
/** The last class, attribute or pseudo-class of a selector, such as `.active`. */
const STATE = /(?:[.:][\w-]+|\[[^[\]]*\])$/;

const matcherOf = textMemo(2_500_000, readMatcher);
const namesByPage = new WeakMap<string[], Set<string>>();

export function isDecoration({ property }: VisibilityRule): boolean {
  return property === 'text-decoration-line';
}

/** Finds the rule that hides each element, if one does. */
export function hidingRules(
  rules: VisibilityRule[],
  outline: Outline,
  keys: string[],
): (node: OutlineNode) => VisibilityRule | undefined {
  if (rules.length === 0) return () => undefined;
  const names = namesOn(outline, keys);
  const applicable = rules
    .map((rule, order) => ({ rule, order, matcher: matcherOf(rule.selector) }))
    .filter(({ matcher }) => matcher.needs.every((name) => names.has(name)));
  const bySubject = Map.groupBy(applicable, ({ matcher }) => matcher.subject);
  const byKey = new Map<string, Applicable[]>();
  const candidatesFor = (key: string): Applicable[] => {
    const found = [...key.split(' '), '*'].flatMap((name) => bySubject.get(name) ?? []);
    const candidates = found.some(({ rule }) => rule.hides) ? found.sort((a, b) => b.order - a.order) : [];
    byKey.set(key, candidates);
    return candidates;
  };
  return (node) => {
    const key = keys[node.index] as string;
    let decided = '';
    for (const { rule, matcher } of byKey.get(key) ?? candidatesFor(key)) {
      if (decided.includes(rule.property) || !matcher.matches(node.dom as Element)) continue;
      if (rule.hides) return rule;
      decided += rule.property;
    }
    return undefined;
  };
}

/**
 * The rules that a template keeps: those that hide and those likely to undo them, the founder's own first.
 * One that would hide what the browser showed is dropped, for its cascade was not understood.
 */
export function keepRules(
  all: VisibilityRule[],
  outline: Outline,
  keys: string[],
  isShown: (node: OutlineNode) => boolean,
): VisibilityRule[] {
  const names = namesOn(outline, keys);
  const usable = all.filter(({ selector }) => !COSTLY.test(selector));
  const foremost = (rules: VisibilityRule[], most: number): VisibilityRule[] =>
    rules
      .map((rule) => ({
        rule,
        missing: matcherOf(rule.selector).needs.filter((name) => !names.has(name)).length,
      }))
      .sort((a, b) => a.missing - b.missing)
      .slice(0, most)
      .map(({ rule }) => rule);
  const hiding = foremost(
    usable.filter(({ hides }) => hides),
    MAX_HIDING_RULES,
  );
  const subjects = new Set(hiding.map(({ selector }) => matcherOf(selector).subject));
  const selectors = new Set(hiding.map(({ selector }) => selector));
  const addsState = (selector: string): boolean => selectors.has(selector.replace(STATE, ''));
  const needed = new Set(hiding.flatMap(({ selector }) => matcherOf(selector).needs));
  const mayUndo = (rule: VisibilityRule): boolean => {
    const { selector, hides } = rule;
    if (hides) return false;
    const { subject, needs } = matcherOf(selector);
    const isRelated = isDecoration(rule) ? needs.some((name) => needed.has(name)) : addsState(selector);
    return isRelated || subjects.has(subject) || !selector.includes(' ');
  };
  const { placing = [], showing = [] } = Object.groupBy(usable.filter(mayUndo), ({ property }) =>
    property === 'position' ? 'placing' : 'showing',
  );
  const kept = new Set([
    ...hiding,
    ...foremost(showing, MAX_SHOWING_RULES),
    ...foremost(placing, MAX_PLACING_RULES),
  ]);
  const ruleOf = hidingRules(
    usable.filter((rule) => kept.has(rule)),
    outline,
    keys,
  );
  for (const node of outline) {
    const rule = node.name !== TEXT && isShown(node) && ruleOf(node);
    if (rule) kept.delete(rule);
  }
  return usable.filter((rule) => kept.has(rule));
}

/** The rules whose IDs and classes are all on the page. */
export function rulesInPlay<Rule extends { selector: string }>(
  rules: Rule[],
  outline: Outline,
  keys: string[],
): Rule[] {
  if (rules.length === 0) return rules;
  const names = namesOn(outline, keys);
  return rules.filter(({ selector }) => matcherOf(selector).needs.every((name) => names.has(name)));
}

/** A selector that is too costly to run is judged by the tag or name that it ends in. */
export function maySelect(selector: string, node: OutlineNode): boolean {
  const { subject, matches } = matcherOf(selector);
  if (!COSTLY.test(selector)) return matches(node.dom as Element);
  return subject === '*' || (keysOf([node])[0] as string).split(' ').includes(subject);
}

function namesOn(outline: Outline, keys: string[]): Set<string> {
  const known = namesByPage.get(keys);
  if (known) return known;
  const { id = '', class: classes = '' } = (outline[0]?.dom.parent as Element | undefined)?.attribs ?? {};
  const ofRoot = [`#${id}`, ...classes.split(/\s+/).map((name) => `.${name}`)].map(generalize);
  const names = new Set(ofRoot);
  for (const key of new Set(keys)) for (const name of key.split(' ')) names.add(name);
  namesByPage.set(keys, names);
  return names;
}

function readMatcher(selector: string): Matcher {
  const tokens = parse(selector)[0] ?? [];
  const last = tokens.slice(tokens.findLastIndex(isTraversal) + 1);
  const subject = last.flatMap(nameOf)[0] ?? last.find((token) => token.type === 'tag')?.name ?? '*';
  let test: Matcher['matches'] | undefined;
  return {
    needs: tokens.flatMap(nameOf),
    subject,
    matches(element: Element): boolean {
      test ??= testOf(selector);
      return test(element);
    },
  };
}

function testOf(selector: string): Matcher['matches'] {
  try {
    return compile(selector);
  } catch {
    // A pseudo-class that only browsers know.
    return () => false;
  }
}

function nameOf(token: Selector): string[] {
  if (token.type !== 'attribute' || token.ignoreCase !== 'quirks') return [];
  return [generalize(`${token.name === 'id' ? '#' : '.'}${token.value}`)];
}
