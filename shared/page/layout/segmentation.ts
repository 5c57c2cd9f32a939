import type { Appearance, FontStatistics, Rect } from './areas.ts';
import { gridCells, union } from './geometry.ts';
import { type Band, findBands, heaviest } from './separators.ts';
import type { Sight } from './sight.ts';
import { extractBlocks, type VisualBlock } from './visual-blocks.ts';

export interface VisualArea extends Appearance {
  parentId: number | null;
}

export interface Segmentation {
  /** Parents first. */
  areas: VisualArea[];
  /** The leaf area of each box that one covers. No such box lies inside another. */
  areaOfBox: Map<number, number>;
}

interface Region {
  blocks: VisualBlock[];
  rect: Rect;
  coherence: number;
  parts: Region[];
}

const MAX_COHERENCE = 10;
const MAX_DEPTH = 64;
/** A longer page keeps its lower levels whole. */
const MAX_AREAS = 400;

/**
 * VIPS (Cai, Yu, Wen and Ma, 2003). Areas are divided until their degree of coherence is above `permitted`,
 * or is the highest there is.
 */
export function segment(sights: Sight[], permitted: number): Segmentation {
  const root = sights[0];
  const blocks = root ? extractBlocks(root, sights) : [];
  if (blocks.length === 0) return { areas: [{ parentId: null }], areaOfBox: new Map() };
  const page = structure(blocks, sights, 0);
  return describe(page, dividedRegions(page, permitted));
}

/**
 * The third step. Merging across the lightest separators first leaves the heaviest for last,
 * so parting at the heaviest first builds the same tree.
 */
function structure(blocks: VisualBlock[], sights: Sight[], depth: number): Region {
  const rect = blocks.reduce<Rect | undefined>((all, block) => union(all, block.rect), undefined) as Rect;
  const whole: Region = { blocks, rect, coherence: MAX_COHERENCE, parts: [] };
  if (depth >= MAX_DEPTH) return whole;
  if (blocks.length === 1) {
    const { divisible } = blocks[0] as VisualBlock;
    if (!divisible) return whole;
    const { coherence, parts } = structure(extractBlocks(divisible, sights), sights, depth + 1);
    return { blocks, rect, coherence, parts };
  }
  const bands = findBands(blocks);
  const own = coherenceAcross(heaviest(bands));
  const parts = partAt(bands, own).map((part) => structure(part, sights, depth + 1));
  return {
    blocks,
    rect,
    coherence: parts.reduce((least, part) => Math.min(least, part.coherence), own),
    parts,
  };
}

function coherenceAcross(weight: number): number {
  return Math.max(1, Math.min(MAX_COHERENCE - 1, MAX_COHERENCE - Math.floor(weight)));
}

function partAt(bands: Band[], coherence: number): VisualBlock[][] {
  const parts: Band[][] = [];
  for (const [index, band] of bands.entries()) {
    if (index === 0 || coherenceAcross(band.weight) === coherence) parts.push([band]);
    else parts.at(-1)?.push(band);
  }
  const position = (block: VisualBlock): number => block.sights[0]?.index ?? 0;
  return parts.map((part) => part.flatMap((band) => band.blocks).sort((a, b) => position(a) - position(b)));
}

function dividedRegions(page: Region, permitted: number): Set<Region> {
  const divided = new Set<Region>();
  const queue = [page];
  for (const region of queue) {
    const fits = queue.length + region.parts.length <= MAX_AREAS;
    if (region.coherence > permitted || region.parts.length === 0 || !fits) continue;
    divided.add(region);
    queue.push(...region.parts);
  }
  return divided;
}

function describe(page: Region, divided: Set<Region>): Segmentation {
  const areas: VisualArea[] = [];
  const areaOfBox = new Map<number, number>();
  const add = (region: Region, placed: Pick<VisualArea, 'parentId' | 'cell'>): FontSums => {
    const { rect, coherence, blocks, parts } = region;
    const area: VisualArea = { ...placed, rect, background: backgroundOf(blocks), coherence };
    const id = areas.push(area) - 1;
    const covered = blocks.flatMap((block) => block.sights);
    let sums: FontSums;
    if (divided.has(region)) {
      const cells = gridCells(parts.map((part) => part.rect));
      sums = parts.map((part, index) => add(part, { parentId: id, cell: cells[index] })).reduce(addSums);
    } else {
      for (const { index } of covered) areaOfBox.set(index, id);
      sums = fontSums(covered);
    }
    if (sums.characters > 0) area.font = meanFont(sums);
    return sums;
  };
  add(page, { parentId: null });
  return { areas, areaOfBox };
}

function backgroundOf(blocks: VisualBlock[]): string {
  const size = ({ rect }: VisualBlock): number => rect.width * rect.height;
  return blocks
    .reduce((largest, block) => (size(block) > size(largest) ? block : largest))
    .backdrop.slice(-7);
}

type FontSums = FontStatistics & { characters: number };

function fontSums(roots: Sight[]): FontSums {
  const sums = { characters: 0, size: 0, weight: 0, italic: 0, underlined: 0 };
  const pending = roots.map((sight) => ({ sight, underlined: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { box, style, children } = next.sight;
    // An underline is drawn through the descendants, though they do not inherit it.
    const underlined = next.underlined || style?.underlined === true;
    for (const sight of children) pending.push({ sight, underlined });
    if (!box.characters || !style) continue;
    sums.characters += box.characters;
    sums.size += box.characters * style.fontSize;
    sums.weight += box.characters * style.fontWeight;
    if (style.italic) sums.italic += box.characters;
    if (underlined) sums.underlined += box.characters;
  }
  return sums;
}

function addSums(a: FontSums, b: FontSums): FontSums {
  return {
    characters: a.characters + b.characters,
    size: a.size + b.size,
    weight: a.weight + b.weight,
    italic: a.italic + b.italic,
    underlined: a.underlined + b.underlined,
  };
}

function meanFont({ characters, size, weight, italic, underlined }: FontSums): FontStatistics {
  const mean = (sum: number): number => Math.round((sum / characters) * 100) / 100;
  return {
    size: mean(size),
    weight: Math.round(mean(weight)),
    italic: mean(italic),
    underlined: mean(underlined),
  };
}
