/** A page's blocks as people count them: a table's row and a paragraph with line breaks are one each. */
import { textMemo } from '../dom/text-memo.ts';
import { STYLE } from '../inline/text-line.ts';
import { type CookedBlock, type CookedPage, unpackBlocks } from './cooked-page.ts';
import type { Container, PageBlocks, Target } from './page-blocks.ts';
import { type Shapes, separator } from './structure.ts';

/** Where a page's blocks are, which only its DOM tells. JSON. */
export interface BlockPlaces {
  /** By block. */
  areas: number[];
  /** By container. */
  steps: string[];
  /** By the block of a heading. */
  anchors: Record<number, string>;
}

export interface BlockRow {
  block_index: number;
  area_id: number | undefined;
  kind: 'heading' | 'paragraph' | 'list_item' | 'table_row' | 'code' | 'formula' | 'quote' | 'caption';
  level: number | undefined;
  is_main: boolean;
  text: string;
  selector: string | undefined;
  anchor: string | undefined;
}

/** Characters of selectors for a page. Each repeats the way down to its block, which may be thousands of steps. */
const SELECTOR_BUDGET = 20_000_000;
const CAPTION = /(?:^|>)(?:fig)?caption:\d+$/;

/** Of the IDs that start at a heading: its own, else the last one around or in it, else an empty anchor's. */
function anchorAmong(targets: Target[], heading: number): string | undefined {
  const own = targets.find(({ container }) => container === heading);
  return (own ?? targets.findLast(({ isEmpty, offset }) => !isEmpty && offset === 0) ?? targets.at(-1))?.id;
}

export function blockPlaces({ blocks, containers, targets }: PageBlocks): BlockPlaces {
  const anchors: BlockPlaces['anchors'] = {};
  const headingOf = (container: number): number | undefined =>
    [container, (containers[container] as Container).parent].find((at) =>
      /^h\d$/.test(containers[at]?.tag ?? ''),
    );
  for (const [index, own] of Map.groupBy(targets, ({ block }) => block)) {
    const heading = headingOf(blocks[index]?.container ?? 0);
    const anchor = heading === undefined ? undefined : anchorAmong(own, heading);
    if (anchor) anchors[index] = anchor.toWellFormed();
  }
  return { areas: blocks.map(({ area }) => area), steps: containers.map(({ steps }) => steps), anchors };
}

function cssStep(step: string): string {
  const colon = step.lastIndexOf(':');
  const tag = step.slice(0, colon);
  if (tag === 'html' || tag === 'body') return tag;
  return `${/^[a-z][a-z\d-]*$/.test(tag) ? tag : '*'}:nth-child(${step.slice(colon + 1)})`;
}

const cssSteps = textMemo(500_000, (way) => way.split('>').map(cssStep).join(' > '));

function selectorsOf(parents: number[], steps: string[]): (string | undefined)[] {
  const selectors: (string | undefined)[] = ['html'];
  for (let container = 1; container < parents.length; container++) {
    const parent = parents[container] as number;
    const way = steps[container] ?? '';
    const own = way !== '' && cssSteps(way);
    const outer = selectors[parent];
    selectors.push(own && outer ? (parent === 0 ? own : `${outer} > ${own}`) : undefined);
  }
  return selectors;
}

function isFormula({ text, runs, visible }: CookedBlock): boolean {
  const [formula, other] = runs.filter((run) => run[2] & STYLE.formula && !(run[2] & STYLE.hidden));
  if (!formula || other) return false;
  // It may have a number, and the sentence's full stop.
  return /^[\s.,;()\d]*$/.test(visible.replace(text.slice(formula[0], formula[1]), ''));
}

function kindOf(block: CookedBlock, shapes: Shapes, isCaption: boolean): Pick<BlockRow, 'kind' | 'level'> {
  const { heading, language, row, nesting } = block.setting;
  if (row !== undefined) return { kind: 'table_row', level: undefined };
  if (heading !== undefined) return { kind: 'heading', level: heading };
  if (language !== undefined) return { kind: 'code', level: undefined };
  if (isFormula(block)) return { kind: 'formula', level: undefined };
  if (isCaption) return { kind: 'caption', level: undefined };
  const kinds = nesting.map((container) => shapes[container]?.[0]);
  const innermost = kinds.at(-1);
  if (!innermost) return { kind: 'paragraph', level: undefined };
  const level = kinds.filter((kind) => kind === innermost).length;
  return { kind: innermost === 'quote' ? 'quote' : 'list_item', level };
}

function goesOn(previous: CookedBlock, block: CookedBlock): boolean {
  if (block.setting.row !== undefined) return block.setting.row === previous.setting.row;
  return block.continues && block.container === previous.container;
}

/** A page from a pack of version 1 has no `places`, and gives rows without areas, selectors and anchors. */
export function blockRows(
  cooked: CookedPage,
  isMain: readonly boolean[],
  places: BlockPlaces | null,
): BlockRow[] {
  const { parents, shapes } = cooked.containers;
  const selectors = places ? selectorsOf(parents, places.steps) : [];
  const captions = places?.steps.map((way) => way.includes('caption') && CAPTION.test(way));
  const isCaption = (container = 0): boolean => captions?.[container] === true;
  const rows: BlockRow[] = [];
  let budget = SELECTOR_BUDGET;
  let previous: CookedBlock | undefined;
  for (const [index, block] of unpackBlocks(cooked).entries()) {
    const { visible, setting, container } = block;
    if (visible === '') continue;
    const last = rows.at(-1);
    if (last && previous && last.is_main === isMain[index] && goesOn(previous, block)) {
      last.text += separator(previous.setting, setting) + visible;
    } else {
      const selector = selectors[setting.row ?? container];
      budget -= selector?.length ?? 0;
      const { kind, level } = kindOf(block, shapes, isCaption(container) || isCaption(parents[container]));
      rows.push({
        block_index: rows.length,
        area_id: places?.areas[index],
        kind,
        level,
        is_main: isMain[index] === true,
        text: separator(undefined, setting) + visible,
        selector: budget > 0 ? selector : undefined,
        anchor: places?.anchors[index],
      });
    }
    previous = block;
  }
  return rows;
}
