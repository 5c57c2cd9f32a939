import { isLevel, type Line } from './pdf-lines.ts';

const MAX_ROWS = 3;
/** In ems, from one baseline to the next. */
const MARGIN_GAP = 1.7;
const MIN_PAGES = 3;
const ROMAN = /^[ivxl]{1,7}$/i;

/** The outermost rows at one edge of a page, up to a gap that parts them from the rest. */
function marginRows(inwards: Line[]): Line[][] {
  const rows: Line[][] = [];
  let parted = 0;
  for (const line of inwards) {
    const last = rows.at(-1)?.[0];
    if (last && isLevel(last, line)) {
      rows.at(-1)?.push(line);
      continue;
    }
    if (last && Math.abs(line.offset - last.offset) > MARGIN_GAP * last.size) parted = rows.length;
    if (rows.length === MAX_ROWS) break;
    rows.push([line]);
  }
  return rows.slice(0, parted);
}

/** What a row shares with its like on other pages: its words, or a number that counts up with the pages. */
function signsOf(row: Line[], page: number): string[] {
  const words = row.toSorted((a, b) => a.start - b.start).flatMap(({ text }) => text.trim().split(/\s+/));
  const numbers = [words[0], words.at(-1)].map(Number).filter(Number.isInteger);
  const wording = words.map((word) => (ROMAN.test(word) ? '0' : word.replace(/\d+/g, '0'))).join(' ');
  const { offset, size } = row[0] as Line;
  const place = `${Math.round(offset / 4)} ${Math.round(size)}`;
  // Rows of figures have one wording too.
  const isFigures = (wording.match(/0/g)?.length ?? 0) > 2 && !/\p{L}{3}/u.test(wording);
  const signs = [...(isFigures ? [] : [wording]), ...numbers.map((number) => `#${number - page}`)];
  return [...new Set(signs)].map((sign) => `${place} ${sign}`);
}

/** The running heads, running feet and page numbers: rows in the margin that other pages have in the same place. */
export function runningLines(pages: Line[][], headingSize: number): Set<Line> {
  const margins = pages.flatMap((lines, page) => {
    const downwards = lines.toSorted((a, b) => a.offset - b.offset);
    return [downwards, downwards.toReversed()].map((inwards) =>
      marginRows(inwards).map((row) => ({ row, page, signs: signsOf(row, page) })),
    );
  });
  const pagesBySign = new Map<string, Set<number>>();
  for (const { page, signs } of margins.flat()) {
    for (const sign of signs) pagesBySign.set(sign, (pagesBySign.get(sign) ?? new Set<number>()).add(page));
  }
  const fewest = pages.length > MIN_PAGES + 1 ? MIN_PAGES : 2;
  const running = new Set<Line>();
  for (const rows of margins) {
    for (const { row, signs } of rows) {
      const recurs = signs.some((sign) => (pagesBySign.get(sign)?.size ?? 0) >= fewest);
      if (!recurs || row.some(({ size }) => size >= headingSize)) break;
      for (const line of row) running.add(line);
    }
  }
  return running;
}
