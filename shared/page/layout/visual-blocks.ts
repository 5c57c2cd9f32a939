import type { Rect } from './areas.ts';
import { intersection, union } from './geometry.ts';
import { TEXT } from './outline.ts';
import type { Sight } from './sight.ts';

/** A part of the page that one round of segmentation leaves whole: an element, or a run of inline content. */
export interface VisualBlock {
  sights: Sight[];
  rect: Rect;
  /** Its own colour or image, or else the colour behind it. */
  backdrop: string;
  /** Whether a line is drawn along its top, right, bottom and left. */
  ruled: [boolean, boolean, boolean, boolean];
  /** The element whose children the next round extracts; absent when there is nothing to divide. */
  divisible: Sight | undefined;
}

/** A picture this large stands apart from the line that it is in. */
const FIGURE_HEIGHT = 80;
const MAX_DISSOLVED_DEPTH = 4;
const ROW_GROUPS = /^table-(row|header|footer)-group$/;

/**
 * The first step of VIPS: the blocks that an element shows. Its rules for tables are stated here by what the boxes
 * do, not by their tags, so they hold for floats, flex and grid as well.
 */
export function extractBlocks(parent: Sight, all: Sight[], depth = 0): VisualBlock[] {
  const blocks = runsOf(parent).map((run) => blockOf(run, parent));
  markRules(blocks, all);
  if (depth >= MAX_DISSOLVED_DEPTH) return blocks;
  return blocks.flatMap((block, index) => {
    const { divisible } = block;
    const isLoose = divisible && isMereWrapper(block, parent, [blocks[index - 1], blocks[index + 1]]);
    return isLoose ? extractBlocks(divisible, all, depth + 1) : [block];
  });
}

/** Inline neighbours are one block: the paper's virtual text node. */
function runsOf(parent: Sight): Sight[][] {
  const runs: Sight[][] = [];
  let isOpen = false;
  for (const child of parent.children) {
    const inline = isInline(child);
    if (inline && isOpen) runs.at(-1)?.push(child);
    else runs.push([child]);
    isOpen = inline;
  }
  return runs;
}

function isInline(sight: Sight, depth = 0): boolean {
  const { box, style, ink, children } = sight;
  if (box.name === TEXT) return true;
  if (style && !style.display.startsWith('inline') && !style.display.startsWith('ruby')) return false;
  if (box.replaced || (style && style.display !== 'inline')) return (ink?.height ?? 0) < FIGURE_HEIGHT;
  return depth > MAX_DISSOLVED_DEPTH || children.every((child) => isInline(child, depth + 1));
}

/** An element with one visible child is that child, with the decoration of both. */
function blockOf(run: Sight[], parent: Sight): VisualBlock {
  const rect = run.reduce<Rect | undefined>((all, { ink }) => union(all, ink as Rect), undefined) as Rect;
  const block: VisualBlock = {
    sights: run,
    rect,
    backdrop: parent.background,
    ruled: [false, false, false, false],
    divisible: undefined,
  };
  let sight = run.length === 1 ? run[0] : undefined;
  while (sight && !isInline(sight)) {
    decorate(block, sight);
    if (sight.children.length > 1) block.divisible = sight;
    sight = sight.children.length === 1 ? sight.children[0] : undefined;
  }
  if (block.divisible?.children.every((child) => isInline(child))) block.divisible = undefined;
  return block;
}

function decorate(block: VisualBlock, { style, box }: Sight): void {
  if (!style || !box.rect || box.replaced) return;
  const backdrop = style.background ?? (style.backgroundImage ? `image ${block.backdrop}` : block.backdrop);
  const isFramed = backdrop !== block.backdrop || style.borders.some((width) => width > 0);
  // A list's bullets are background images too.
  if (style.background || box.rect.height > FIGURE_HEIGHT / 2) block.backdrop = backdrop;
  for (const [side, width] of style.borders.entries()) block.ruled[side] ||= width > 0;
  const shown = intersection(box.rect, block.rect);
  const holdsContent = shown?.width === block.rect.width && shown.height === block.rect.height;
  if (isFramed && holdsContent && box.rect.x >= 0 && box.rect.y >= 0) block.rect = box.rect;
}

/** An `<hr>`, or an empty element drawn as a line, just before a block rules its top. */
function markRules(blocks: VisualBlock[], all: Sight[]): void {
  for (const block of blocks) {
    const first = block.sights[0] as Sight;
    for (let index = first.index - 1; index > first.box.parent && !all[index]?.ink; index--) {
      const { box, style } = all[index] as Sight;
      const isDrawn = style?.visible && (style.background || style.borders[0] > 0 || style.borders[2] > 0);
      if (isDrawn && box.rect && box.rect.height <= 6 && box.rect.width > 50) block.ruled[0] = true;
    }
  }
}

export function isHeading({ sights, divisible }: VisualBlock): boolean {
  let sight = sights.length === 1 ? sights[0] : undefined;
  while (sight && !/^h[1-6]$/.test(sight.box.name))
    sight = sight === divisible ? undefined : sight.children[0];
  return sight !== undefined;
}

/**
 * A block that draws nothing itself is dissolved where it wraps round its neighbour, as a column does round a float,
 * and where it follows a heading, which then stays with the start of it.
 */
function isMereWrapper(block: VisualBlock, parent: Sight, neighbours: (VisualBlock | undefined)[]): boolean {
  if (ROW_GROUPS.test(block.divisible?.style?.display ?? '')) return true;
  if (block.backdrop !== parent.background || block.ruled.includes(true)) return false;
  if (neighbours[0] && isHeading(neighbours[0])) return true;
  return neighbours.some((other) => {
    const shared = other && intersection(block.rect, other.rect);
    const size = (rect: Rect): number => rect.width * rect.height;
    return other && shared && size(block.rect) > size(other.rect) && size(shared) > size(other.rect) / 2;
  });
}
