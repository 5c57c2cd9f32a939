import { ROLES } from '../page/layout/areas.ts';
import type { VisibilityRule } from '../page/layout/box-tree.ts';
import type { Outline, OutlineNode } from '../page/layout/outline.ts';
import { assignRoles } from '../page/layout/roles.ts';
import { declaredStyling, hiddenForGood, type View } from '../page/layout/view.ts';
import type { InlineRule } from './inline-rules.ts';
import type { Signature, Template } from './template.ts';
import { maySelect } from './visibility.ts';

/** A page whose CSS need not be its template's. */
export interface StyledPage {
  outline: Outline;
  keys: string[];
  stylesheets: string[];
  inlineRules: InlineRule[];
  signature: Signature;
}

const MAX_INLINE_HASHES = 4000;

/** Notes which of a founder's rules are its own, and so need not hold for another page. */
export function withInlineRules(
  rules: VisibilityRule[],
  inlineRules: InlineRule[],
): Pick<Template, 'rules' | 'inline'> {
  const shapes = new Map(inlineRules.map(({ hides, selector, shape }) => [`${hides} ${selector}`, shape]));
  const hashes = inlineRules
    .toSorted((a, b) => Number(b.hides) - Number(a.hides))
    .flatMap(({ hash, shape }) => [hash, shape]);
  return {
    rules: rules.map((rule) => {
      const shape = shapes.get(`${rule.hides} ${rule.selector}`);
      return shape === undefined ? rule : { ...rule, shape };
    }),
    inline: [...new Set(hashes)].slice(0, MAX_INLINE_HASHES),
  };
}

/** The template's rules, with the page's inline ones in the place of the founder's. They may be numbered otherwise. */
export function rulesFor(template: Template, { inlineRules }: StyledPage): VisibilityRule[] {
  const known = new Set(template.inline);
  const own = new Set(inlineRules.map(({ shape, selector }) => `${shape} ${selector}`));
  const renumbered = Map.groupBy(
    inlineRules.filter(({ hash }) => !known.has(hash)),
    ({ shape }) => shape,
  );
  return template.rules.flatMap((rule) => {
    if (rule.shape === undefined) return rule;
    const added = renumbered.get(rule.shape)?.map(({ selector }) => ({ ...rule, selector })) ?? [];
    renumbered.delete(rule.shape);
    return own.has(`${rule.shape} ${rule.selector}`) ? [rule, ...added] : added;
  });
}

/** Whether the founder's render saw all that may hide something on the page, and nothing that the page lacks. */
export function hidesAlike(template: Template, page: StyledPage): boolean {
  const known = new Set(template.inline);
  const shapes = new Set(page.inlineRules.map(({ shape }) => shape));
  const sheets = new Set(template.stylesheets.map(sheetName));
  return (
    page.signature.hiding.every((shape) => known.has(shape)) &&
    template.hiding.every((shape) => shapes.has(shape)) &&
    page.stylesheets.every((url) => sheets.has(sheetName(url)))
  );
}

/** Whether the view hides text that the page's own CSS may show. */
export function mayLoseText(template: Template, page: StyledPage, view: View): boolean {
  const known = new Set(template.inline);
  const showing = page.inlineRules.filter(({ hides, shape }) => !hides && !known.has(shape));
  const hasOtherSheets = template.links.join() !== page.signature.links.join();
  if (showing.length === 0 && !hasOtherSheets) return false;
  const hidden = hiddenForGood(page.outline, view).filter(
    (node) => node.characters > 0 && declaredStyling(node) !== 'none',
  );
  if (hidden.length === 0) return false;
  const isShown = (node: OutlineNode): boolean => showing.some(({ selector }) => maySelect(selector, node));
  return hidden.some(isShown) || (hasOtherSheets && holdContent(hidden, page.outline, view));
}

function holdContent(nodes: OutlineNode[], outline: Outline, view: View): boolean {
  const { roles } = assignRoles(outline, view, []);
  const content = [ROLES.indexOf('main'), ROLES.indexOf('title')];
  return nodes.some(({ index, end }) => roles.subarray(index, end).some((role) => content.includes(role)));
}

/** Some sites give each page a numbered stylesheet. */
function sheetName(url: string): string {
  return url.replace(/\?.*/, '').replace(/\d+/g, '0');
}
