import type { VisibilityRule } from '../page/layout/box-tree.ts';
import { contains, type Outline, type OutlineNode, TEXT } from '../page/layout/outline.ts';
import { EMPTY, MIXED, type Reading } from '../page/layout/page-areas.ts';
import { declaredStyling, type Styling, type View } from '../page/layout/view.ts';
import { kindOf } from './element-keys.ts';
import { keepContainers } from './flex-items.ts';
import type { Slot, Template } from './template.ts';
import { hidingRules, keepRules } from './visibility.ts';

/** These keep a template small, however large its founder. */
const MAX_SLOTS = 600;
const MAX_STYLINGS = 400;
/** An element with this share of the text may have columns inside it on another page. */
const LARGE_SHARE = 0.3;

export interface Founder {
  outline: Outline;
  keys: string[];
  view: View;
  reading: Reading;
  rules: VisibilityRule[];
  containers: string[];
  strikes: VisibilityRule[];
}

/** Whether another page can tell an element's styling from its attributes or from the rules. */
type Explained = (node: OutlineNode) => boolean;

/** The part of a template that carries a render over to other pages. */
export function mappingOf(
  founder: Founder,
): Pick<Template, 'areas' | 'slots' | 'rules' | 'containers' | 'strikes' | 'stylings'> {
  const { outline, keys, view } = founder;
  const rules = keepRules(founder.rules, outline, keys, ({ index }) => view.rects[index] !== undefined);
  const ruleOf = hidingRules(rules, outline, keys);
  const isExplained = (node: OutlineNode): boolean =>
    declaredStyling(node) !== undefined ||
    (view.stylings[node.index] === 'none' && ruleOf(node) !== undefined);
  return {
    areas: view.areas,
    slots: slotsOf(founder, isExplained),
    rules,
    containers: keepContainers(founder.containers, outline, keys, view),
    strikes: founder.strikes,
    stylings: stylingsOf(founder, isExplained),
  };
}

function slotsOf(founder: Founder, isExplained: Explained): Slot[] {
  const { outline, keys, view, reading } = founder;
  const nodes = skeletonOf(founder).sort((a, b) => a.index - b.index);
  const positions = new Map<OutlineNode | undefined, number>(nodes.map((node, position) => [node, position]));
  return nodes.map((node) => {
    const { index } = node;
    let first = index;
    while (first < node.end && (reading.leaves[first] as number) < 0) first++;
    const styling = isExplained(node) ? undefined : view.stylings[index];
    const isFrame = !reading.content || !contains(reading.content, node);
    return {
      parent: positions.get(outline[index]?.parent) ?? -1,
      key: keys[index] as string,
      ...(view.rects[index] && { rect: view.rects[index] }),
      ...(first < node.end && view.rects[index] && { area: reading.leaves[first] }),
      ...(styling && { styling }),
      ...(view.pinned?.has(index) && { pinned: true }),
      ...(isFrame && reading.leaves[index] === MIXED && { strict: true }),
    };
  });
}

/** Level by level, so that the bound costs only detail. */
function skeletonOf({ outline, keys, reading }: Founder): OutlineNode[] {
  const nodes = outline.slice(0, 1);
  const large = LARGE_SHARE * (outline[0]?.characters ?? 0);
  const { ids } = reading;
  for (const node of nodes) {
    if (ids[node.index] !== MIXED && node.characters <= large) continue;
    const seen = new Set<string>();
    const children = node.children.filter(({ index, name }) => {
      const key = keys[index] as string;
      if (ids[index] === MIXED) return true;
      if (ids[index] === EMPTY && key === name) return false;
      return !seen.has(`${ids[index]} ${key}`) && seen.add(`${ids[index]} ${key}`);
    });
    nodes.push(...children.slice(0, Math.min(MAX_SLOTS / 3, MAX_SLOTS - nodes.length)));
  }
  return nodes;
}

/** Keeps what held for every element of a kind, or else for every one under a kind of parent. */
function stylingsOf({ outline, keys, view }: Founder, isExplained: Explained): Template['stylings'] {
  const seen = new Map<string, Map<string, Styling | undefined>>();
  const note = (parent: string, kind: string, styling: Styling | undefined): void => {
    const byParent = seen.get(kind) ?? new Map();
    byParent.set(parent, !byParent.has(parent) || byParent.get(parent) === styling ? styling : undefined);
    seen.set(kind, byParent);
  };
  for (let index = 1; index < outline.length; index++) {
    const node = outline[index] as OutlineNode;
    if (node.name === TEXT) continue;
    const styling = view.stylings[index];
    if (styling === 'none') index = node.end - 1;
    if (isExplained(node)) continue;
    const kind = kindOf(keys[node.index] as string);
    const parent = kindOf(keys[node.parent?.index ?? 0] as string);
    if (kind !== node.name) note('', kind, styling);
    if (kind !== node.name || parent !== node.parent?.name) note(parent, kind, styling);
  }
  const stylings: Template['stylings'] = [];
  for (const [kind, byParent] of seen) {
    for (const [parent, styling] of byParent) {
      if (styling && (parent === '' || !byParent.get(''))) stylings.push([parent, kind, styling]);
    }
  }
  return stylings.slice(0, MAX_STYLINGS);
}
