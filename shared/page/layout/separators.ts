import type { Rect } from './areas.ts';
import { bottom, right, union } from './geometry.ts';
import type { Sight } from './sight.ts';
import { isHeading, type VisualBlock } from './visual-blocks.ts';

/** The blocks between two neighbouring separators, and the weight of the one before them. */
export interface Band {
  blocks: VisualBlock[];
  rect: Rect;
  weight: number;
}

/** What each cue adds to a separator's weight. A weight of 1 costs one degree of coherence. */
export const WEIGHTS = {
  gap: 1,
  rule: 3,
  background: 2,
  headingAfter: 2,
  headingBefore: -3,
  alike: -0.5,
  prose: -3,
  size: 1,
  row: 1,
  column: 3,
  columnSize: 0.75,
  columnGap: 0.5,

  bulk: 0.5,
};

/** Boxes that overlap by no more than this still have a separator between them. */
const TOLERANCE = 6;
const LINE = 20;
const NEIGHBOURS = 3;
const RUNNING_TEXT =
  /^(#text|p|pre|blockquote|ul|ol|dl|dt|dd|li|tr|table|figure|img|a|b|i|em|strong|span|code|font)$/;

/** These are running text even inside wrappers. */
const INSET = /^(pre|table|figure|blockquote)$/;

/**
 * The second step of VIPS: the strips that cross no block, weighed by what meets there. Of rows and columns it gives
 * those with the heavier separator. Blocks that overlap both ways are parted in document order.
 */
export function findBands(blocks: VisualBlock[]): Band[] {
  const rows = weigh(
    sweep(blocks, (rect) => rect.y, bottom),
    weighRow,
  );
  const columns = weigh(
    sweep(blocks, (rect) => rect.x, right),
    weighColumn,
  );
  if (rows.length > 1 && (columns.length === 1 || heaviest(rows) >= heaviest(columns))) return rows;
  if (columns.length > 1) return columns;
  const piled = blocks.map((block) => ({ blocks: [block], rect: block.rect, weight: 0 }));
  return weigh(piled, weighRow);
}

export function heaviest(bands: Band[]): number {
  return bands.reduce((most, { weight }) => Math.max(most, weight), 0);
}

function sweep(blocks: VisualBlock[], start: (rect: Rect) => number, end: (rect: Rect) => number): Band[] {
  const bands: Band[] = [];
  for (const block of blocks.toSorted((a, b) => start(a.rect) - start(b.rect))) {
    const last = bands.at(-1);
    if (last && start(block.rect) < end(last.rect) - TOLERANCE) {
      last.blocks.push(block);
      last.rect = union(last.rect, block.rect);
    } else bands.push({ blocks: [block], rect: block.rect, weight: 0 });
  }
  return bands;
}

function weigh(bands: Band[], weightOf: (before: Band, after: Band, around: Band[]) => number): Band[] {
  for (const [index, band] of bands.entries()) {
    const around = bands.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS);
    if (index > 0) band.weight = Math.max(0, weightOf(bands[index - 1] as Band, band, around));
  }
  return bands;
}

function weighRow(before: Band, after: Band, around: Band[]): number {
  const [upper, lower] = [before.blocks.at(-1), after.blocks[0]] as [VisualBlock, VisualBlock];
  const rise = prominence(edgeText(lower, 0)) - prominence(edgeText(upper, -1));
  const isHeadingBefore = before.rect.height < 4 * LINE && (rise < -1 || isHeading(upper));
  const isHeadingAfter = !isHeadingBefore && (rise > 1 || isHeading(lower));
  const gap = Math.max(0, after.rect.y - bottom(before.rect));
  // A heading parts the sections round it, not just its own line from the one above.
  const [from, to] = (isHeading(lower) ? [around[0], around.at(-1)] : [before, after]) as [Band, Band];
  const heights = [bottom(before.rect) - from.rect.y, bottom(to.rect) - after.rect.y];
  // A listing or a table is framed, yet belongs to the text round it.
  const isOneText = isRunningText(upper) && isRunningText(lower);
  const frame =
    (upper.ruled[2] || lower.ruled[0] ? WEIGHTS.rule : 0) +
    (upper.backdrop === lower.backdrop ? 0 : WEIGHTS.background);
  return (
    WEIGHTS.row +
    WEIGHTS.gap * Math.min(2, Math.log2(1 + gap / LINE)) +
    WEIGHTS.size * scale(Math.min(...heights)) +
    WEIGHTS.bulk * scale(Math.max(...heights)) +
    (isOneText ? frame / 2 + WEIGHTS.prose : frame) +
    (isHeadingAfter ? WEIGHTS.headingAfter : 0) +
    (isHeadingBefore ? WEIGHTS.headingBefore : 0) +
    (areAlike(upper, lower) ? WEIGHTS.alike : 0)
  );
}

function weighColumn(before: Band, after: Band): number {
  const [left, next] = [before.blocks[0], after.blocks[0]] as [VisualBlock, VisualBlock];
  const gap = Math.max(0, after.rect.x - right(before.rect));
  const isCaption = [left, next].some((block) => !edgeText(block, 0) && !edgeText(block, -1));
  return (
    WEIGHTS.column +
    WEIGHTS.columnGap * Math.min(3, Math.log2(1 + gap / LINE)) +
    WEIGHTS.columnSize * scale(Math.min(before.rect.height, after.rect.height)) +
    (left.ruled[1] || next.ruled[3] ? WEIGHTS.rule / 2 : 0) +
    (left.backdrop === next.backdrop ? 0 : WEIGHTS.background / 2) +
    (areAlike(left, next) ? WEIGHTS.alike : 0) +
    (isCaption || (isRunningText(left) && isRunningText(next)) ? WEIGHTS.prose : 0)
  );
}

/** From -2 for a line to 2 for a third of a screen: what parts two small things parts little. */
function scale(height: number): number {
  return Math.max(-2, Math.min(2, Math.log2(Math.max(1, height) / (4 * LINE))));
}

/** The first (0) or last (-1) text of a block. */
function edgeText({ sights }: VisualBlock, end: 0 | -1): Sight | undefined {
  let sight = sights.at(end);
  while (sight && sight.children.length > 0) {
    const { children } = sight;
    const outermost = children.at(end) as Sight;
    sight = (outermost.box.replaced && children.at(end === 0 ? 1 : -2)) || outermost;
  }
  return sight?.box.replaced ? undefined : sight;
}

function prominence(text: Sight | undefined): number {
  if (!text?.style) return Number.NaN;
  return text.style.fontSize + (text.style.fontWeight >= 600 ? 2 : 0);
}

function isRunningText({ sights }: VisualBlock): boolean {
  let sight = sights[0];
  if (RUNNING_TEXT.test(sight?.box.name ?? '')) return true;
  while (sight?.box.name === 'div' && sight.children.length === 1) sight = sight.children[0];
  return INSET.test(sight?.box.name ?? '');
}

/** Items of one list have the same tags and styles on the way to their first text. */
function areAlike(a: VisualBlock, b: VisualBlock): boolean {
  let [one, other] = [a.sights[0], b.sights[0]];
  while (one && other && one.box.name === other.box.name && one.style?.fontSize === other.style?.fontSize) {
    [one, other] = [one.children[0], other.children[0]];
  }
  return !one && !other;
}
