import { type Outline, type OutlineNode, TEXT } from '../page/layout/outline.ts';
import { declaredStyling, type Styling, type View } from '../page/layout/view.ts';
import { alignSiblings } from './alignment.ts';
import { kindOf } from './element-keys.ts';
import { flexItems } from './flex-items.ts';
import { hidesAlike, mayLoseText, rulesFor, type StyledPage } from './restyling.ts';
import type { Slot, Template } from './template.ts';
import { hidingRules } from './visibility.ts';

/** A template that cannot place more than this share of a page's text is not the page's. */
const MAX_UNMAPPED_SHARE = 0.2;

/** A template's lists, indexed for the many pages that it is laid over. */
interface Index {
  childrenOf: Map<Slot | undefined, Slot[]>;
  /** By an element's kind, and then by its parent's; `''` stands for any parent. */
  stylings: Map<string, Map<string, Styling>>;
}

const indexes = new WeakMap<Template, Index>();

/** Lays a template over a page. Gives nothing when it does not fit. */
export function mapTemplate(template: Template, page: StyledPage): View | undefined {
  if (!hidesAlike(template, page)) return undefined;
  const { outline, keys } = page;
  const index = indexes.get(template) ?? indexOf(template);
  indexes.set(template, index);
  const { slotOf, unmapped } = fillSlots(index, outline, keys);
  if (unmapped > MAX_UNMAPPED_SHARE * (outline[0]?.characters ?? 0)) return undefined;
  const ruleOf = hidingRules(rulesFor(template, page), outline, keys);
  const isItem = flexItems(template.containers, outline, keys);
  const stylingOf = (node: OutlineNode, slot: Slot | undefined): Styling | undefined =>
    declaredStyling(node) ??
    (ruleOf(node) ? 'none' : learnedStyling(node, keys, slot, index)) ??
    (isItem(node) ? 'block' : undefined);
  const view: View = { areas: template.areas, starts: new Map(), rects: [], stylings: [], pinned: new Set() };
  let concealedUntil = 0;
  for (const node of outline) {
    const slot = slotOf[node.index];
    if (slot?.area !== undefined) view.starts.set(node.index, slot.area);
    view.rects.push(slot?.rect);
    // As in a render, only the root of what is concealed is marked. A cloak's rule often selects its insides too.
    const isInside = node.index < concealedUntil;
    const styling = node.name === TEXT ? undefined : isInside ? declaredStyling(node) : stylingOf(node, slot);
    if (styling === 'none' && !isInside && node.index > 0) concealedUntil = node.end;
    view.stylings.push(styling);
    if (slot?.pinned && slot.key === keys[node.index]) view.pinned?.add(node.index);
  }
  return mayLoseText(template, page, view) ? undefined : view;
}

function indexOf(template: Template): Index {
  const stylings: Index['stylings'] = new Map();
  for (const [parent, kind, styling] of template.stylings) {
    stylings.set(kind, (stylings.get(kind) ?? new Map()).set(parent, styling));
  }
  return { childrenOf: Map.groupBy(template.slots, ({ parent }) => template.slots[parent]), stylings };
}

function fillSlots(
  { childrenOf }: Index,
  outline: Outline,
  keys: string[],
): { slotOf: (Slot | undefined)[]; unmapped: number } {
  const slotOf = new Array<Slot | undefined>(outline.length);
  slotOf[0] = childrenOf.get(undefined)?.[0];
  let unmapped = 0;
  for (const node of outline) {
    const slot = slotOf[node.index];
    const inner = slot && childrenOf.get(slot);
    if (!inner) continue;
    const pairs = alignSiblings(
      node.children.map(({ index }) => keys[index] as string),
      inner.map(({ key }) => key),
    );
    for (const [position, child] of node.children.entries()) {
      slotOf[child.index] = inner[pairs[position] ?? -1];
      if (slot.strict && !slotOf[child.index]) unmapped += child.characters;
    }
  }
  return { slotOf, unmapped };
}

/** A slot speaks only for an element of the same names: to hide text on a guess would lose it. */
function learnedStyling(
  node: OutlineNode,
  keys: string[],
  slot: Slot | undefined,
  { stylings }: Index,
): Styling | undefined {
  const key = keys[node.index] as string;
  if (slot?.key === key && key !== node.name) return slot.styling;
  const byParent = stylings.get(kindOf(key));
  return byParent && (byParent.get('') ?? byParent.get(kindOf(keys[node.parent?.index ?? 0] as string)));
}
