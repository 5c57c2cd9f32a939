import { STYLE, type StyledSpan } from '../inline/text-line.ts';
import type { Role } from '../layout/areas.ts';
import type { MediaSource } from './media.ts';

/** A block-level element that holds text or an image. Containers are in document order, and 0 is the page. */
export interface Container {
  parent: number;
  /** `pre` for a block of code, whatever its element. */
  tag: string;
  attributes: Record<string, string>;
  /** Its blocks are those from `first` up to `end`. */
  first: number;
  end: number;
  images: number;
  controls: number;
  /** The way down from its parent's element: tags, each with its place among its siblings, as in `a:2>div:1`. */
  steps: string;
  /** Of a block of code. Empty where the page names none. */
  language?: string;
}

/** A paragraph, a heading, a cell, a line that `<br>` ends or a whole block of code. */
export interface Block {
  container: number;
  text: string;
  runs: StyledSpan[];
  area: number;
  role: Role;
  /** Whether a single `<br>` is all that parts it from the block before. */
  continues: boolean;
  /** The classes of the inline elements around its first word. */
  inlineNames: string;
}

/** An image or an embed, in a block's text or between two blocks. */
export interface Media extends MediaSource {
  /** The block that it is in, or else the next one. */
  block: number;
  /** Its place in the block's text, or `BETWEEN_BLOCKS`. */
  offset: number;
  container: number;
  /** The container of the `<figure>` that it is in. */
  figure?: number;
  role: Role;
  /** Of the link around it. */
  href?: string;
}

export const BETWEEN_BLOCKS = -1;

/** An element that a link can point to. */
export interface Target {
  id: string;
  /** The block that it starts in, or else the next one, and how far into it. */
  block: number;
  offset: number;
  /** The container that it is, if it is one. */
  container?: number;
  isEmpty: boolean;
}

/** A footnote: the blocks from `first` up to `end`. */
export interface Note {
  label: string;
  first: number;
  end: number;
}

export interface PageBlocks {
  blocks: Block[];
  containers: Container[];
  media: Media[];
  targets: Target[];
  notes: Note[];
}

/** A block's text without what CSS hides, and with `~~` around what is struck through. */
export function visibleText(text: string, runs: readonly StyledSpan[]): string {
  if (!runs.some((run) => run[2] & (STYLE.hidden | STYLE.struck))) return text;
  let visible = '';
  let at = 0;
  let struckEnd = -2;
  for (const [start, end, style] of runs) {
    if (!(style & (STYLE.hidden | STYLE.struck))) continue;
    const gap = text.slice(at, start);
    if (style & STYLE.hidden) {
      visible += gap;
      at = text[end] === ' ' && (start === 0 || text[start - 1] === ' ') ? end + 1 : end;
      continue;
    }
    const goesOn = struckEnd === at && gap.trim() === '';
    visible = `${goesOn ? visible.slice(0, -2) + gap : `${visible}${gap}~~`}${text.slice(start, end)}~~`;
    at = struckEnd = end;
  }
  return (visible + text.slice(at)).trimEnd();
}
