import type { Rect } from '../page/layout/areas.ts';
import type { VisibilityRule } from '../page/layout/box-tree.ts';
import type { VisualArea } from '../page/layout/segmentation.ts';
import type { Styling } from '../page/layout/view.ts';

/** Rises with the format and with the segmenter. A template of another version is never matched. */
export const TEMPLATE_VERSION = 6;

/** What a page is looked up by. The lists are sorted hashes. */
export interface Signature {
  /** Of the skeleton: the path set and the linked stylesheets. */
  hash: string;
  paths: number[];
  links: number[];
  /** A sample of the names used anywhere on the page. It tells the halves of a split template apart. */
  vocabulary: number[];
  /** The shapes of the inline rules that may hide something on the page. */
  hiding: number[];
}

/** An element of the founder that a later page's element can stand in for. */
export interface Slot {
  /** Index of the parent; -1 for the body. */
  parent: number;
  key: string;
  rect?: Rect;
  /** The leaf area in which its content starts. */
  area?: number;
  /** Absent when CSS leaves it as its tag is. */
  styling?: Styling;
  /** Fixed to the window. */
  pinned?: true;
  /** Part of the frame, with several areas in it: the template cannot place a child that it does not know. */
  strict?: true;
}

/** What one render teaches about the pages that are built like it. The box tree is stored beside it. */
export interface Template extends Signature {
  version: number;
  /** Unique within the site, also after a split. */
  id: string;
  /** Normalized URLs of the stylesheets that the founder's markup names. */
  stylesheets: string[];
  /** The permitted degree of coherence that the areas were cut at. */
  coherence: number;
  areas: VisualArea[];
  /** The founder's DOM skeleton, in document order. */
  slots: Slot[];
  /** What the stylesheets hide, also of elements that the founder lacks. */
  rules: (VisibilityRule & { shape?: number })[];
  /** The hashes and shapes of the founder's inline rules. One of `rules` that is among them has its shape. */
  inline: number[];
  /** The selectors of flex and grid containers. */
  containers: string[];
  /** What the stylesheets strike through. A template that an earlier release founded has none. */
  strikes?: VisibilityRule[];
  /** What else CSS did to a kind of element under a kind of parent, or under any (`''`). */
  stylings: [parent: string, kind: string, styling: Styling][];
}
