import type { Line } from './pdf-lines.ts';

const MIN_LINES = 3;
/** In ems. A narrower column is a table's. */
const MIN_WIDTH = 8;
const MAX_GUTTERS = 8;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;

function shareOf(lines: Line[], passes: (line: Line) => boolean): number {
  return lines.filter(passes).length / lines.length;
}

/** The lines of running text are about equally long and mostly start inside a sentence. A table's cells do not. */
function isRunningText(lines: Line[]): boolean {
  if (lines.length < MIN_LINES) return false;
  const widths = lines.map(({ start, end }) => end - start).sort((a, b) => a - b);
  const usual = widths[Math.floor(widths.length * 0.6)] as number;
  const isFull = ({ start, end, size }: Line): boolean =>
    usual >= MIN_WIDTH * size && Math.abs(end - start - usual) < usual / 4;
  return shareOf(lines, isFull) >= 0.5 && shareOf(lines, ({ text }) => /^[\p{Lu}\P{L}]/u.test(text)) < 0.75;
}

/** Places just before an edge at which many lines start, or just after one at which they end, from left to right. */
function guttersOf(lines: Line[], isRightToLeft: boolean): number[] {
  const edges = Map.groupBy(lines, ({ start, end }) => Math.round(isRightToLeft ? end + 3 : start - 3));
  return [...edges]
    .filter(([, aligned]) => aligned.length >= MIN_LINES)
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, MAX_GUTTERS)
    .map(([edge]) => edge)
    .sort((a, b) => a - b);
}

function extentOf(lines: Line[]): [top: number, bottom: number] {
  return lines.reduce(
    ([top, bottom], { offset }) => [Math.min(top, offset), Math.max(bottom, offset)],
    [Infinity, -Infinity],
  );
}

/** A stretch of lines that all keep clear of a gutter, one side after the other if the sides are columns. */
function partAt(lines: Line[], gutter: number, isRightToLeft: boolean): Line[] {
  const left = lines.filter(({ end }) => end <= gutter);
  const right = lines.filter(({ end }) => end > gutter);
  if (!isRunningText(left) || !isRunningText(right)) return lines;
  const [[leftTop, leftBottom], [rightTop, rightBottom]] = [extentOf(left), extentOf(right)];
  if (leftBottom < rightTop || rightBottom < leftTop) return lines;
  return isRightToLeft ? [...right, ...left] : [...left, ...right];
}

/**
 * Puts a page's lines column by column. Most files draw them so, and the order of drawing is otherwise kept.
 * A line that crosses a gutter, such as a title or a caption, ends the columns above it.
 */
export function inColumns(drawn: Line[]): Line[] {
  const isRightToLeft = shareOf(drawn, ({ text }) => RIGHT_TO_LEFT.test(text)) > 0.5;
  let lines = drawn;
  for (const gutter of guttersOf(drawn, isRightToLeft)) {
    const stretches: Line[][] = [[]];
    for (const line of lines) {
      if (line.start < gutter && line.end > gutter) stretches.push([line], []);
      else stretches.at(-1)?.push(line);
    }
    lines = stretches.flatMap((stretch) => partAt(stretch, gutter, isRightToLeft));
  }
  return lines;
}
