import type { Rect } from './areas.ts';
import type { Box, BoxStyle, BoxTree } from './box-tree.ts';
import { bottom, intersection, right, union } from './geometry.ts';
import { TEXT } from './outline.ts';

/** What a reader sees of one box. */
export interface Sight {
  index: number;
  box: Box;
  style: BoxStyle | undefined;
  /** The children of which something is in view. */
  children: Sight[];
  /** Around the text and replaced content in view. The box's own rectangle says little: floats leave it flat. */
  ink: Rect | undefined;
  /** Whether CSS shows nothing of it, here or by scrolling. */
  concealed: boolean;
  /** The colour that it is drawn on, its own or an ancestor's. */
  background: string;
}

const EVERYWHERE: Rect = { x: 0, y: 0, width: 1e8, height: 1e8 };
const BOTH_WAYS: Rect = { ...EVERYWHERE, x: -1e8, width: 2e8 };
const PAPER = '#ffffff';
/** Spacer images, counters and text for screen readers are no larger. */
export const SPECK = 2;

export function sightsOf({ boxes, styles }: BoxTree): Sight[] {
  const reachesLeft = leftwardReach(boxes, styles);
  const sights: Sight[] = [];
  /** What each box lets its children show; null when it has shut them away. */
  const windows: (Rect | undefined | null)[] = [];
  const isShown: boolean[] = [];
  const isLaidOut: boolean[] = [];
  const hasText: boolean[] = [];
  for (const [index, box] of boxes.entries()) {
    const { rect } = box;
    const style = styles[box.style ?? -1];
    const outer = box.parent < 0 || style?.placement === 'fixed' ? EVERYWHERE : windows[box.parent];
    const background = style?.background ?? sights[box.parent]?.background ?? PAPER;
    const isContent = box.name === TEXT || box.replaced === true;
    isShown[index] =
      isContent && outer !== null && style?.visible === true && isLegible(rect, reachesLeft[index]);
    isLaidOut[index] = rect !== undefined;
    hasText[index] = box.name === TEXT;
    windows[index] = windowOf(box, style, outer === EVERYWHERE && reachesLeft[index] ? BOTH_WAYS : outer);
    const ink = isShown[index] && rect && outer ? intersection(rect, outer) : undefined;
    sights.push({ index, box, style, children: [], ink, concealed: false, background });
  }
  const strays = new Set<Sight>();
  for (const sight of sights.toReversed()) {
    const { index, box } = sight;
    sight.children.reverse();
    gatherInk(sight, strays);
    sight.concealed = !isShown[index] && (hasText[index] || !isLaidOut[index]);
    const parent = sights[box.parent];
    if (!parent) continue;
    for (const flags of [isShown, isLaidOut, hasText]) flags[box.parent] ||= flags[index] as boolean;
    if (sight.ink) parent.children.push(sight);
  }
  return sights;
}

/** What is positioned far from its parent, such as a pinned button, would stretch it over the page. */
function gatherInk(sight: Sight, strays: Set<Sight>): void {
  const { box, style, children } = sight;
  const isAway = (child: Sight): boolean =>
    strays.has(child) && !(box.rect && intersection(box.rect, child.ink as Rect));
  const near = children.filter((child) => !isAway(child));
  for (const child of near.length > 0 ? near : children) sight.ink = union(sight.ink, child.ink as Rect);
  const isPositioned = style?.placement === 'absolute' || style?.placement === 'fixed';
  if (isPositioned || (near.length === 0 && children.length > 0)) strays.add(sight);
}

/** Whether a reader can scroll to each box left of the first screen. What is positioned there is being hidden. */
function leftwardReach(boxes: Box[], styles: BoxStyle[]): (boolean | undefined)[] {
  const reach: (boolean | undefined)[] = [];
  for (const { parent, rect, style } of boxes) {
    const { placement, runsLeft } = styles[style ?? -1] ?? {};
    const isPutAway = (placement === 'absolute' || placement === 'fixed') && rect && right(rect) <= 0;
    reach.push(isPutAway ? false : (reach[parent] ?? runsLeft));
  }
  return reach;
}

function isLegible(rect: Rect | undefined, reachesLeft = false): boolean {
  if (!rect) return false;
  return rect.width > 0 && rect.height > SPECK && (reachesLeft || right(rect) > 0) && bottom(rect) > 0;
}

function windowOf(
  { name, rect }: Box,
  style: BoxStyle | undefined,
  outer: Rect | undefined | null,
): Rect | undefined | null {
  const limits = style && style.overflow !== 'visible' && style.display !== 'inline';
  if (!limits || !rect || outer === null || name === 'html' || name === 'body') return outer;
  if (rect.width <= SPECK && rect.height <= SPECK) return null;
  // What scrolls into view is read as if it ran on down the page. A flat box that clips is a closed panel.
  return (
    outer && intersection(outer, style.overflow === 'scroll' ? { ...rect, height: EVERYWHERE.height } : rect)
  );
}
