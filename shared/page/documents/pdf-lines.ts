/** What PDF.js reports of one piece of text. */
export interface TextItem {
  str: string;
  dir: string;
  width: number;
  height: number;
  transform: number[];
}

/** A line, or the part of one between wide gaps. Its places grow in reading order, however the page is turned. */
export interface Line {
  text: string;
  size: number;
  /** Across the direction of writing. */
  offset: number;
  /** Along it. */
  start: number;
  end: number;
}

/** In ems. The narrowest gutter in common use is one. */
const WIDE_GAP = 0.9;

/** A landscape page has its text turned. Only quarter turns count, since each word of a scan may lean its own way. */
function lineOf({ str, dir, width, height, transform }: TextItem): Line {
  const [cos = 1, sin = 0, skew = 0, rise = 0, x = 0, y = 0] = transform;
  const isSideways = Math.abs(sin) > Math.abs(cos);
  const sign = (isSideways ? sin : cos) < 0 ? -1 : 1;
  const [right, down] = isSideways ? [y * sign, x * sign] : [x * sign, -y * sign];
  const size = Math.hypot(skew, rise);
  return dir === 'ttb'
    ? { text: str, size, offset: -right, start: down, end: down + height }
    : { text: str, size, offset: down, start: right, end: right + width };
}

export function isLevel(a: Line, b: Line): boolean {
  return Math.abs(a.offset - b.offset) < 0.7 * Math.max(a.size, b.size);
}

function extend(line: Line, piece: Line, between: string): void {
  line.text += between + piece.text;
  if (piece.text.length > line.text.length / 2) line.size = piece.size;
  line.start = Math.min(line.start, piece.start);
  line.end = Math.max(line.end, piece.end);
}

/** In the order in which they are drawn, and cut at every gap that might be a gutter. */
export function piecesOf(items: TextItem[]): Line[] {
  const lines: Line[] = [];
  for (const piece of items.map(lineOf)) {
    const line = lines.at(-1);
    if (!piece.text.trim()) {
      if (line) line.text += piece.text;
      continue;
    }
    const gap = line ? Math.max(piece.start - line.end, line.start - piece.end) : Infinity;
    if (line && isLevel(line, piece) && gap < WIDE_GAP * line.size) extend(line, piece, '');
    else lines.push(piece);
  }
  return lines;
}

/** Joins the pieces that follow each other on one line, as the cells of a table's row do. */
export function joinPieces(pieces: Line[]): Line[] {
  const lines: Line[] = [];
  for (const piece of pieces) {
    const line = lines.at(-1);
    if (line && isLevel(line, piece)) extend(line, piece, line.text.endsWith(' ') ? '' : ' ');
    else lines.push({ ...piece });
  }
  return lines;
}
