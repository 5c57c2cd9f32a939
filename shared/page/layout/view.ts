import type { Display, Rect } from './areas.ts';
import { movesOutOfSight } from './off-page.ts';
import { attributesOf, BLOCK_TAGS, type Outline, type OutlineNode, TEXT } from './outline.ts';
import type { VisualArea } from './segmentation.ts';

/** What CSS does to an element, where that departs from its tag's default. */
export type Styling = Display | 'none';

/** How a page looks, as far as a render, a template or the bare DOM tells. Lists go by index in the outline. */
export interface View {
  areas: VisualArea[];
  /** The leaf area that starts at a node. It runs on, in document order, until the next one starts. */
  starts: Map<number, number>;
  rects: (Rect | undefined)[];
  stylings: (Styling | undefined)[];
  /** The elements that are fixed to the window. */
  pinned?: Set<number>;
}

const INLINE_DISPLAY = /(?:^|;)\s*display\s*:\s*([a-z-]+)/i;
const INLINE_INVISIBLE = /(?:^|;)\s*visibility\s*:\s*hidden/i;

/** What an element's own attributes say, with no stylesheet. */
export function declaredStyling(node: OutlineNode): Styling | undefined {
  const { hidden, style, open, type } = attributesOf(node);
  if (node.name === 'input' && type?.toLowerCase() === 'hidden') return 'none';
  if (hidden !== undefined || (node.name === 'dialog' && open === undefined)) return 'none';
  if (!style) return undefined;
  if (INLINE_INVISIBLE.test(style) || movesOutOfSight(style)) return 'none';
  const display = INLINE_DISPLAY.exec(style)?.[1]?.toLowerCase();
  return display === 'none' ? display : (display && stylingOf(node.name, display)) || undefined;
}

export function stylingOf(tag: string, display: string): Display | undefined {
  if (display === 'contents') return undefined;
  // An inline block has edges of its own, so it is neither a break in a line nor a part of a word.
  if (BLOCK_TAGS.has(tag)) return display === 'inline' ? 'inline' : undefined;
  return /^(block|flex|grid|flow-root|list-item|table)/.test(display) ? 'block' : undefined;
}

const OPENABLE =
  /(?<![a-z])(tabs?|tabbed|code-?group|pane|panel|tab-?(pane|panel|content)|accordion|collaps[a-z]*|expand[a-z]*|toggle[a-z]*|answer|faq|spoiler|(read|show|see)-?more|full-?(text|description)|slide|carousel)(?![a-z])/i;
const TAB_BAR = /(?<![a-z])(tabs?|tab-?(list|bar)|tabbed|switcher)(?![a-z])/i;
/** Panels and their controls. */
const MAX_TAB_GROUP = 60;
const OVERLAY =
  /modal|dialog|popup|pop-up|overlay|lightbox|cookie|consent|dropdown|menu|tooltip|offcanvas|drawer/i;
/** A page that hides this much of its text is waiting for a script to show it. */
const CLOAKED_SHARE = 0.8;

/** The roots of what no reader gets to see. What a click opens, such as a tab or an answer, is not among them. */
export function hiddenForGood(outline: Outline, { stylings }: Pick<View, 'stylings'>): OutlineNode[] {
  const hidden: OutlineNode[] = [];
  const total = outline[0]?.characters ?? 0;
  let controlled: Set<string> | undefined;
  for (let index = 1; index < outline.length; index++) {
    const node = outline[index] as OutlineNode;
    if (stylings[index] !== 'none' || node.name === TEXT) continue;
    if (node.characters > 0) {
      controlled ??= controlledIds(outline);
      const isCloaked = node.characters > CLOAKED_SHARE * total && !OVERLAY.test(namesOf(node));
      if (isCloaked || canBeOpened(node, controlled)) continue;
    }
    hidden.push(node);
    index = node.end - 1;
  }
  return hidden;
}

function canBeOpened(node: OutlineNode, controlled: Set<string>): boolean {
  const { id, role, hidden } = attributesOf(node);
  if (hidden === 'until-found' || role === 'tabpanel' || node.parent?.name === 'details') return true;
  const names = namesOf(node);
  if (OVERLAY.test(names)) return false;
  if (id !== undefined && controlled.has(id)) return true;
  if (!BLOCK_TAGS.has(node.name)) return false;
  return OPENABLE.test(`${names} ${node.parent ? namesOf(node.parent) : ''}`) || isClosedTab(node);
}

/** A panel with no telling name: it has a twin, and the controls that choose between them stand before it. */
function isClosedTab(node: OutlineNode): boolean {
  const { parent } = node;
  if (!parent || parent.children.length > MAX_TAB_GROUP) return false;
  const kindOf = (panel: OutlineNode): string =>
    `${panel.name} ${/^[a-z]*/i.exec(attributesOf(panel).class ?? '')?.[0]}`;
  if (!parent.children.some((other) => other !== node && kindOf(other) === kindOf(node))) return false;
  const before = [...parent.children, ...(parent.parent?.children.slice(0, MAX_TAB_GROUP) ?? [])];
  return before.some((bar) => bar.end <= node.index && [bar, ...bar.children.slice(0, 2)].some(choosesTabs));
}

function choosesTabs(node: OutlineNode): boolean {
  return attributesOf(node).type === 'radio' || TAB_BAR.test(namesOf(node));
}

function namesOf(node: OutlineNode): string {
  const { id = '', class: classes = '', role = '' } = attributesOf(node);
  return `${id} ${classes} ${role}`.replace(/([a-z])([A-Z])/g, '$1-$2');
}

function controlledIds(outline: Outline): Set<string> {
  const ids = new Set<string>();
  for (const node of outline) {
    const attributes = attributesOf(node);
    const target = attributes['aria-controls'] ?? attributes['data-target'] ?? attributes['data-bs-target'];
    if (target) for (const id of target.split(/\s+/)) ids.add(id.replace('#', ''));
  }
  return ids;
}
