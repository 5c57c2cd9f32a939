import type { Rect } from './areas.ts';

export const BOX_TREE_VERSION = 3;

export const VIEWPORT = { width: 1280, height: 900 } as const;

/** The computed style that bears on segmentation. Boxes share these. */
export interface BoxStyle {
  display: string;
  /** Floated, or positioned out of the flow. */
  placement: 'flow' | 'float' | 'absolute' | 'fixed';
  visible: boolean;
  /** What becomes of content that does not fit. */
  overflow: 'visible' | 'scroll' | 'clip';
  /** `#rrggbb`; absent when transparent. */
  background?: string;
  backgroundImage: boolean;
  color: string;
  fontSize: number;
  fontWeight: number;
  italic: boolean;
  underlined: boolean;
  /** Widths of the visible borders: top, right, bottom, left. */
  borders: [number, number, number, number];
  /** Written from right to left, or in columns that are, so that what does not fit lies at a negative x. */
  runsLeft?: true;
}

/** An element, or a text node that is not blank. */
export interface Box {
  /** Index of the parent; -1 for the root element. */
  parent: number;
  /** The tag, or `#text`. */
  name: string;
  /** Absent, with `style`, when the node was not laid out. */
  rect?: Rect;
  style?: number;
  /** Of a text node, without white space. */
  characters?: number;
  /** An image, a frame, a control or the like. */
  replaced?: true;
}

/** A CSS rule that hides what it selects, or shows it again. */
export interface VisibilityRule {
  selector: string;
  /** `position` stands for all that moves an element off the page or clips it to a speck. */
  property: 'display' | 'visibility' | 'position' | 'text-decoration-line';
  /** For a decoration, whether it strikes through. */
  hides: boolean;
}

/** All that segmentation needs of a render. Boxes are in document order. */
export interface BoxTree {
  version: number;
  width: number;
  height: number;
  styles: BoxStyle[];
  boxes: Box[];
  /** In the order of the cascade. They tell what is hidden or struck on other pages with the same stylesheets. */
  rules?: VisibilityRule[];
  /** The selectors of flex and grid containers, whose children are blocks whatever their tags. */
  containers?: string[];
}
