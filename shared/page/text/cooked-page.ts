import type { StyledSpan } from '../inline/text-line.ts';
import { type Media, type Note, type PageBlocks, visibleText } from './page-blocks.ts';
import { type Setting, type Shapes, separator, settingsOf } from './structure.ts';

/** A page's text, and what it takes to choose and write its main content once the site is known. JSON. */
export interface CookedPage {
  version: 1;
  /** All of it: a block a line, and a table's row a line with tabs between the cells. */
  text: string;
  /** The URL that its links resolve against. */
  base: string;
  /** Such as `article` or `product`. Pages that version 0.1 cooked have none. */
  kind?: string;
  blocks: {
    lengths: number[];
    containers: number[];
    /** The log-odds of being main content, in tenths, from the page alone. */
    odds: number[];
    runs: Record<number, StyledSpan[]>;
    continuing: number[];
    /** -1 when the page has none. */
    headline: number;
  };
  containers: { parents: number[]; shapes: Shapes } & Slots;
  media?: Media[];
  notes?: Note[];
}

/** Hashes by which a container is recognised on the site's other pages: of its place, and of its ID there. */
export interface Slots {
  slots: number[];
  namedSlots: Record<number, number>;
}

export interface PageVerdict extends Slots {
  odds: Float32Array;
  headline: number;
  kind: string;
}

export interface CookedBlock {
  text: string;
  /** The text without what CSS hides. */
  visible: string;
  runs: readonly StyledSpan[];
  container: number;
  setting: Setting;
  odds: number;
  continues: boolean;
  /** Set for writing: the images and embeds in it, and the footnote that it is a part of. */
  media?: readonly Media[];
  note?: Note;
}

/** No evidence brings a block back from these log-odds, so its links and styles need not be kept. */
export const HOPELESS = -7;

/** The log-odds of a block that a rule keeps, or with a minus sign one that it drops, whatever the site's evidence. */
export const CERTAIN = 50;

/** Characters of URLs kept for a page. One link around many blocks, or a long base, is repeated for each. */
const LINK_BUDGET = 10_000_000;

const NO_RUNS: readonly StyledSpan[] = [];

export function packPage(
  pageBlocks: PageBlocks,
  shapes: Shapes,
  verdict: PageVerdict,
  base: string,
): CookedPage {
  const { headline, slots, namedSlots } = verdict;
  const parents = pageBlocks.containers.map(({ parent }) => parent);
  const settings = settingsOf(parents, shapes);
  const blocks: CookedPage['blocks'] = {
    lengths: [],
    containers: [],
    odds: [],
    runs: {},
    continuing: [],
    headline,
  };
  const parts: string[] = [];
  let linkBudget = LINK_BUDGET;
  let previous: Setting | undefined;
  const { notes } = pageBlocks;
  const inNotes = new Set(
    notes.flatMap(({ first, end }) => Array.from({ length: end - first }, (_, at) => first + at)),
  );
  for (const [index, { text, container, runs, continues }] of pageBlocks.blocks.entries()) {
    const setting = settings[container] as Setting;
    const odds = verdict.odds[index] as number;
    parts.push(separator(previous, setting), text);
    previous = setting;
    blocks.lengths.push(text.length);
    blocks.containers.push(container);
    blocks.odds.push(Math.round(odds * 10) || 0);
    if (continues) blocks.continuing.push(index);
    const isHopeless = odds <= HOPELESS && index !== headline && !inNotes.has(index);
    if (runs.length === 0 || (isHopeless && visibleText(text, runs) === text)) continue;
    for (const run of runs) linkBudget -= run[3] === undefined ? 0 : base.length + run[3].length;
    blocks.runs[index] = linkBudget > 0 ? runs : runs.map(([start, end, style]) => [start, end, style]);
  }
  const media = pageBlocks.media.filter(({ url, href = '' }) => {
    linkBudget -= 2 * base.length + url.length + href.length;
    return linkBudget > 0;
  });
  return {
    version: 1,
    text: parts.join(''),
    base,
    kind: verdict.kind,
    blocks,
    containers: { parents, shapes, slots, namedSlots },
    ...(media.length > 0 && { media }),
    ...(notes.length > 0 && { notes }),
  };
}

export function unpackBlocks({ text: all, blocks, containers }: CookedPage): CookedBlock[] {
  const settings = settingsOf(containers.parents, containers.shapes);
  const continuing = new Set(blocks.continuing);
  let end = 0;
  let previous: Setting | undefined;
  return blocks.lengths.map((length, index) => {
    const container = blocks.containers[index] as number;
    const setting = settings[container] as Setting;
    end += separator(previous, setting).length + length;
    previous = setting;
    const text = all.slice(end - length, end);
    const runs = blocks.runs[index] ?? NO_RUNS;
    const odds = (blocks.odds[index] as number) / 10;
    const visible = visibleText(text, runs);
    return { text, visible, runs, container, setting, odds, continues: continuing.has(index) };
  });
}
