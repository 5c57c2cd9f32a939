import { getDocumentProxy } from 'unpdf';
import { escapeHtml } from '../dom/dom.ts';
import type { OfficeContent } from './office-content.ts';

/** A line or a paragraph, with its font size. */
interface Passage {
  text: string;
  size: number;
}

interface Line extends Passage {
  /** Its place across the direction of writing, growing in reading order. */
  offset: number;
}

interface TextItem {
  str: string;
  dir: string;
  transform: number[];
}

const UNSPACED = /[\u2e80-\u9fff\uff00-\uffef]/;

/** Gives PDF.js the CMaps without which most Japanese, Chinese and Korean text comes out empty. */
class PackedCMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const { default: packed } = await import('./cmaps.model.json', { with: { type: 'json' } });
    const file = new Map(Object.entries(packed.files)).get(filename);
    if (!file) throw new Error(`${filename} is not packed`);
    return new Uint8Array(Buffer.from(file, 'base64'));
  }
}

export async function readPdf(bytes: Uint8Array): Promise<OfficeContent> {
  // PDF.js takes over the buffer that it is given.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), {
    BinaryDataFactory: PackedCMaps,
    cMapPacked: true,
    useWorkerFetch: false,
    verbosity: 0,
  });
  try {
    const paragraphs: Passage[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const { items } = await page.getTextContent();
      paragraphs.push(paragraphsOf(linesOf(items.filter((item) => 'str' in item))));
      page.cleanup();
    }
    const info = new Map(Object.entries((await pdf.getMetadata()).info));
    const [title, author, language] = ['Title', 'Author', 'Language'].map((key) =>
      String(info.get(key) ?? ''),
    );
    return { body: htmlOf(paragraphs.flat()), title, author, language };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function linesOf(items: TextItem[]): Line[] {
  const lines: Line[] = [];
  for (const { str, dir, transform } of items) {
    const [, , skew = 0, height = 0] = transform;
    const size = Math.hypot(skew, height);
    const offset = offsetOf(transform, dir === 'ttb');
    const line = lines.at(-1);
    if (line && (!str.trim() || Math.abs(offset - line.offset) < 0.7 * Math.max(size, line.size))) {
      line.text += str;
      if (str.length > line.text.length / 2) line.size = size;
    } else if (str.trim()) lines.push({ text: str, size, offset });
  }
  return lines;
}

/** A landscape page has its text turned. Only quarter turns count, since each word of a scan may lean its own way. */
function offsetOf([cos = 1, sin = 0, , , x = 0, y = 0]: number[], isVertical: boolean): number {
  const isSideways = Math.abs(sin) > Math.abs(cos);
  const [along, up] = isSideways ? [y, -x] : [x, y];
  return (isVertical ? along : up) * ((isSideways ? sin : cos) < 0 ? 1 : -1);
}

/** A paragraph ends where the size changes, or the gap is wider than the page's usual one. */
function paragraphsOf(lines: Line[]): Passage[] {
  const gaps = lines.map((line, index) => (line.offset - (lines[index - 1]?.offset ?? Infinity)) / line.size);
  const likely = gaps.filter((gap) => gap > 0.9 && gap < 2.1).sort((a, b) => a - b);
  const usualGap = likely[Math.floor(likely.length / 4)] ?? 0;
  const paragraphs: Passage[] = [];
  for (const [index, { text, size }] of lines.entries()) {
    const open = paragraphs.at(-1);
    const gap = gaps[index] ?? 0;
    if (open && gap > 0 && gap < usualGap * 1.15 && Math.abs(size - open.size) < size / 10) {
      open.text = joinLines(open.text, text.trim());
    } else paragraphs.push({ text: text.trim(), size });
  }
  return paragraphs;
}

function joinLines(first: string, second: string): string {
  if (/\p{Ll}[-\xad]$/u.test(first.slice(-2)) && /^\p{Ll}/u.test(second)) return first.slice(0, -1) + second;
  return UNSPACED.test(first.slice(-1) + second[0]) ? first + second : `${first} ${second}`;
}

/** Short paragraphs in a size above the body text's are headings. */
function htmlOf(paragraphs: Passage[]): string {
  const characters = new Map<number, number>();
  for (const { text, size } of paragraphs) {
    characters.set(Math.round(size), (characters.get(Math.round(size)) ?? 0) + text.length);
  }
  const [bodySize = 0] = [...characters].sort((a, b) => b[1] - a[1])[0] ?? [];
  const tagOf = ({ text, size }: Passage): string => {
    if (text.length > 200 || size < bodySize * 1.15) return 'p';
    return size >= bodySize * 1.6 ? 'h1' : 'h2';
  };
  return paragraphs
    .map((passage) => `<${tagOf(passage)}>${escapeHtml(passage.text)}</${tagOf(passage)}>\n`)
    .join('');
}
