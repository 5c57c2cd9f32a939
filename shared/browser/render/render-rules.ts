import { parse, type Selector, stringify } from 'css-what';
import type { VisibilityRule } from '../../page/layout/box-tree.ts';
import { movesOutOfSight } from '../../page/layout/off-page.ts';

type Declaration = [
  selectors: string,
  property: VisibilityRule['property'],
  /** For `position`, all of the rule's declarations. */
  value: string,
  important: boolean,
];

const HIDING = /^(none|hidden|collapse)$/;
const MAX_RULES = 4000;
const MAX_SELECTOR_LENGTH = 200;
/** A page at rest is in none of these states. */
const INTERACTIVE = /^(hover|active|focus.*|target|visited|-.*)$/;

/**
 * Runs in the page. Lists the declarations of `display`, `visibility`, decoration and position that apply at this screen size.
 * A page may not read a stylesheet from another origin, so `texts` holds those.
 */
export function readDeclarations(texts: Record<string, string>): Declaration[] {
  const found: Declaration[] = [];
  const applies = (media: MediaList): boolean => media.length === 0 || matchMedia(media.mediaText).matches;
  const readSheet = (sheet: CSSStyleSheet): void => {
    if (sheet.disabled || !applies(sheet.media)) return;
    const text = texts[sheet.href ?? ''];
    const readable = text === undefined ? sheet : new CSSStyleSheet();
    if (text !== undefined) readable.replaceSync(text);
    try {
      readRules(readable.cssRules);
    } catch {
      // It did not load.
    }
  };
  const readStyle = (rule: CSSStyleRule): void => {
    // A selector is written out each time that it is read, and few rules need theirs.
    const { style } = rule;
    const isImportant = (property: string): boolean => style.getPropertyPriority(property) !== '';
    for (const property of ['display', 'visibility', 'text-decoration-line'] as const) {
      const value = style.getPropertyValue(property);
      if (value) found.push([rule.selectorText, property, value, isImportant(property)]);
    }
    const placing = ['position', 'left', 'top'].find((name) => style.getPropertyValue(name));
    if (placing) found.push([rule.selectorText, 'position', style.cssText, isImportant(placing)]);
  };
  const readRules = (rules: CSSRuleList): void => {
    for (const rule of Array.from(rules)) {
      if (rule instanceof CSSStyleRule) {
        readStyle(rule);
      } else if (rule instanceof CSSImportRule) {
        if (rule.styleSheet && applies(rule.media)) readSheet(rule.styleSheet);
      } else if (
        rule instanceof CSSLayerBlockRule ||
        (rule instanceof CSSMediaRule && applies(rule.media)) ||
        (rule instanceof CSSSupportsRule && CSS.supports(rule.conditionText))
      ) {
        readRules(rule.cssRules);
      }
    }
  };
  for (const sheet of Array.from(document.styleSheets)) readSheet(sheet);
  return found;
}

/** One rule for each selector, in the order of the cascade. Those before the first that hides can undo nothing. */
export function cascade(declarations: Declaration[]): VisibilityRule[] {
  const byProperty = Map.groupBy(declarations, ([, property]) => property);
  return [...byProperty.values()].flatMap(cascadeOfProperty);
}

function takesEffect(property: VisibilityRule['property'], value: string): boolean {
  if (property === 'text-decoration-line') return value.includes('line-through');
  return property === 'position' ? movesOutOfSight(value) : HIDING.test(value);
}

function cascadeOfProperty(declarations: Declaration[]): VisibilityRule[] {
  const ranked = declarations
    .flatMap(([selectors, property, value, important]) =>
      selectorsOf(selectors).map((tokens) => ({
        rule: {
          selector: stringify([tokens]),
          property,
          hides: takesEffect(property, value),
        },
        rank: specificity(tokens) + (important ? 1e9 : 0),
      })),
    )
    .filter(({ rule }) => rule.selector.length <= MAX_SELECTOR_LENGTH)
    .sort((a, b) => a.rank - b.rank)
    .map(({ rule }) => rule);
  const first = ranked.findIndex(({ hides }) => hides);
  return first < 0 ? [] : ranked.slice(first, first + MAX_RULES);
}

export function containersOf(declarations: Declaration[]): string[] {
  const selectors = declarations
    .filter(([, property, value]) => property === 'display' && /^(inline-)?(flex|grid)$/.test(value))
    .flatMap(([list]) => selectorsOf(list).map((tokens) => stringify([tokens])))
    .filter(({ length }) => length <= MAX_SELECTOR_LENGTH);
  return [...new Set(selectors)].slice(0, MAX_RULES);
}

function selectorsOf(list: string): Selector[][] {
  const isAtRest = (token: Selector): boolean =>
    token.type !== 'pseudo-element' && !(token.type === 'pseudo' && INTERACTIVE.test(token.name));
  try {
    return parse(list).filter((tokens) => tokens.every(isAtRest));
  } catch {
    return [];
  }
}

function specificity(tokens: Selector[]): number {
  return tokens.reduce((sum, token) => {
    if (token.type === 'tag') return sum + 1;
    if (token.type === 'attribute')
      return sum + (token.name === 'id' && token.ignoreCase === 'quirks' ? 1e6 : 1e3);
    if (token.type !== 'pseudo' || token.name === 'where') return sum;
    return sum + (Array.isArray(token.data) ? Math.max(0, ...token.data.map(specificity)) : 1e3);
  }, 0);
}
