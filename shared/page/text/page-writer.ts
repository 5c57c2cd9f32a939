import { STYLE } from '../inline/text-line.ts';
import type { CookedBlock, CookedPage } from './cooked-page.ts';
import { writeMarkdown } from './markdown.ts';
import { BETWEEN_BLOCKS, type Media, type Note } from './page-blocks.ts';
import { type Setting, separator, settingsOf } from './structure.ts';

export interface WrittenPage {
  mainText: string;
  markdown: string;
  /** By block: those that were chosen, and the footnotes that they cite. */
  isMain: boolean[];
}

/** The notes that the main blocks cite, also by way of other notes. Their blocks become main. */
function addCitedNotes(notes: readonly Note[], blocks: CookedBlock[], isMain: boolean[]): Note[] {
  if (notes.length === 0) return [];
  const byLink = new Map(notes.map((note) => [`#${note.label}`, note]));
  const cited = new Set<Note>();
  // A note stands after its first mark, so one pass meets it in time.
  for (const [index, { runs }] of blocks.entries()) {
    for (const [, , style, href = ''] of isMain[index] ? runs : []) {
      const note = style & STYLE.noteMark && !(style & STYLE.hidden) ? byLink.get(href) : undefined;
      if (!note || cited.has(note)) continue;
      cited.add(note);
      for (let at = note.first; at < note.end; at++) isMain[at] = blocks[at]?.visible !== '';
    }
  }
  return [...cited];
}

/** By container, the characters in it and those of them that are main. */
function amountsIn(
  parents: number[],
  blocks: CookedBlock[],
  isMain: boolean[],
): { all: number[]; main: number[] } {
  const all = parents.map(() => 0);
  const main = parents.map(() => 0);
  const add = (container: number, characters: number, mainCharacters: number): void => {
    all[container] = (all[container] as number) + characters;
    main[container] = (main[container] as number) + mainCharacters;
  };
  for (const [index, { container, visible }] of blocks.entries()) {
    add(container, visible.length, isMain[index] ? visible.length : 0);
  }
  for (let at = parents.length - 1; at > 0; at--)
    add(parents[at] as number, all[at] as number, main[at] as number);
  return { all, main };
}

/** A caption or a credit, which may be left out while its image is kept. */
const CAPTION_LENGTH = 300;
const ORNAMENT_COPIES = 4;

/** Beside text that is left out, a picture that leads to another page advertises that page. */
function isTeaser({ kind, href, url }: Media): boolean {
  return (
    kind === 'image' &&
    href !== undefined &&
    href !== url &&
    !/\.(?:jpe?g|png|gif|webp|svg|avif)\b/i.test(href)
  );
}

/**
 * An image between blocks is main where the text around it is: most of the nearest container with text, or, beside an
 * uncounted caption, of the one around that. It must stand within the main text, or in the container that holds it.
 */
function mainMedia(cooked: CookedPage, blocks: CookedBlock[], isMain: boolean[]): Media[] {
  const between = cooked.media?.filter(({ offset }) => offset === BETWEEN_BLOCKS) ?? [];
  if (between.length === 0) return between;
  const { parents } = cooked.containers;
  const { all, main } = amountsIn(parents, blocks, isMain);
  const [first, last] = [isMain.indexOf(true), isMain.lastIndexOf(true)];
  const isMostlyMain = (container: number): boolean =>
    (main[container] as number) > (all[container] as number) / 2;
  const around = (start: number, characters: number): number => {
    let container = start;
    while (container > 0 && (all[container] as number) <= characters)
      container = parents[container] as number;
    return container;
  };
  const copies = Map.groupBy(between, ({ url }) => url);
  return between.filter((media) => {
    const { block, container, figure, role, href, url } = media;
    const isContent = role === 'main' || role === 'title';
    if (cooked.containers.shapes[container]?.[0] === 'cell') return isMostlyMain(around(container, 0));
    // Rules, bullets and arrows back to the top.
    if ((copies.get(url)?.length ?? 0) >= ORNAMENT_COPIES || /^#./.test(href ?? '')) return false;
    if (isMain[block - 1] && isMain[block]) return role !== 'advertisement';
    if (!isContent || block < first - 1 || block > last + 2) return false;
    if (isMostlyMain(around(container, 0))) return true;
    const frame =
      figure === undefined ? around(container, CAPTION_LENGTH) : around(figure, all[figure] as number);
    return !isTeaser(media) && block > first && block <= last && isMostlyMain(frame);
  });
}

/** The main blocks in the page's order, but for the headline, which comes first. */
function orderOf(headline: number, blocks: CookedBlock[], isMain: boolean[]): number[] {
  let end = headline + 1;
  while (blocks[end]?.continues) end++;
  const main = [...blocks.keys()].filter((index) => isMain[index]);
  const isHeadline = (index: number): boolean => headline >= 0 && index >= headline && index < end;
  return [...main.filter(isHeadline), ...main.filter((index) => !isHeadline(index))];
}

/** The blocks to write as Markdown: the main ones with their images and notes, and the images between them. */
function withAttachments(
  cooked: CookedPage,
  blocks: CookedBlock[],
  order: number[],
  notes: Note[],
  media: Media[],
): CookedBlock[] {
  const inline = Map.groupBy(
    cooked.media?.filter(({ offset }) => offset !== BETWEEN_BLOCKS) ?? [],
    ({ block }) => block,
  );
  const noteAt = new Map<number, Note>();
  for (const note of notes) for (let at = note.first; at < note.end; at++) noteAt.set(at, note);
  const settings = media.length > 0 ? settingsOf(cooked.containers.parents, cooked.containers.shapes) : [];
  const written: CookedBlock[] = [];
  let next = 0;
  const addMediaUpTo = (limit: number): void => {
    for (let item = media[next]; item && item.block <= limit; item = media[++next]) {
      const { container, block } = item;
      const setting = { ...(settings[container] as Setting), heading: undefined };
      const note = noteAt.get(block) === noteAt.get(block - 1) ? noteAt.get(block) : undefined;
      const alone = [{ ...item, offset: 0 }];
      written.push({
        ...(blocks[0] as CookedBlock),
        text: '',
        visible: '',
        runs: [],
        container,
        setting,
        continues: false,
        media: alone,
        note,
      });
    }
  };
  for (const index of order) {
    if (written.length > 0 || index !== cooked.blocks.headline) addMediaUpTo(index);
    const block = blocks[index] as CookedBlock;
    const [own, note] = [inline.get(index), noteAt.get(index)];
    written.push(own || note ? { ...block, media: own, note } : block);
  }
  addMediaUpTo(blocks.length);
  return written;
}

/** Writes the chosen blocks of a page, with the footnotes that they cite and the images that stand among them. */
export function writePage(
  cooked: CookedPage,
  blocks: CookedBlock[],
  chosen: readonly boolean[],
): WrittenPage {
  const isMain = blocks.map(({ visible }, index) => chosen[index] === true && visible !== '');
  const notes = addCitedNotes(cooked.notes ?? [], blocks, isMain);
  const order = orderOf(cooked.blocks.headline, blocks, isMain);
  const main = order.map((index) => blocks[index] as CookedBlock);
  const written = withAttachments(cooked, blocks, order, notes, mainMedia(cooked, blocks, isMain));
  return {
    mainText: main
      .map(({ setting, visible }, at) => separator(main[at - 1]?.setting, setting) + visible)
      .join(''),
    markdown: writeMarkdown(written, cooked.containers.shapes, cooked.base),
    isMain,
  };
}
