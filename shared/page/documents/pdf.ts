import { getDocumentProxy } from 'unpdf';
import { escapeHtml } from '../dom/dom.ts';
import type { OfficeContent } from './office-content.ts';
import { inColumns } from './pdf-columns.ts';
import { joinPieces, type Line, piecesOf } from './pdf-lines.ts';
import { runningLines } from './pdf-running-heads.ts';

type Paragraph = Pick<Line, 'text' | 'size'>;

/** Multiples of the body text's size. */
const HEADING = { least: 1.15, highest: 1.6 };
const SENTENCE_END = /[.!?:。！？]["'”’)」]?$/;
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
    const pages: Line[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const { items } = await page.getTextContent();
      pages.push(piecesOf(items.filter((item) => 'str' in item)));
      page.cleanup();
    }
    const info = new Map(Object.entries((await pdf.getMetadata()).info));
    const [title, author, language] = ['Title', 'Author', 'Language'].map((key) =>
      String(info.get(key) ?? ''),
    );
    return { body: htmlOf(pages), title, author, language };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function usualGapOf(lines: Line[]): number {
  const gaps = lines.map((line, index) => (line.offset - (lines[index - 1]?.offset ?? Infinity)) / line.size);
  const likely = gaps.filter((gap) => gap > 0.9 && gap < 2.1).sort((a, b) => a - b);
  return likely[Math.floor(likely.length / 4)] ?? 0;
}

/** A paragraph ends where the size changes, at a gap wider than the page's usual one, or before an indented line. */
function continues(previous: Line, line: Line, usualGap: number): boolean {
  const { size, text } = line;
  if (!(Math.abs(size - previous.size) < size / 10)) return false;
  const gap = (line.offset - previous.offset) / size;
  const hasEnded = SENTENCE_END.test(previous.text.trimEnd());
  // At the top of a column or a page, only the words can tell.
  if (gap <= 0) return !hasEnded && previous.end - previous.start > 8 * size && /^[\p{Ll}\p{Lo}]/u.test(text);
  return gap < usualGap * 1.15 && !(hasEnded && line.start - previous.start > 0.8 * size);
}

function paragraphsOf(pages: Line[][]): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let previous: Line | undefined;
  for (const lines of pages) {
    const usualGap = usualGapOf(lines);
    for (const line of lines) {
      const open = previous && continues(previous, line, usualGap) ? paragraphs.at(-1) : undefined;
      if (open) open.text = joinLines(open.text, line.text.trim());
      else paragraphs.push({ text: line.text.trim(), size: line.size });
      previous = line;
    }
    // Whatever starts the next page stands above this line.
    previous &&= { ...previous, offset: Infinity };
  }
  return paragraphs;
}

function joinLines(first: string, second: string): string {
  if (/\p{Ll}[-\xad]$/u.test(first.slice(-2)) && /^\p{Ll}/u.test(second)) return first.slice(0, -1) + second;
  return UNSPACED.test(first.slice(-1) + second[0]) ? first + second : `${first} ${second}`;
}

function bodySizeOf(lines: Line[]): number {
  const characters = new Map<number, number>();
  for (const { text, size } of lines) {
    characters.set(Math.round(size), (characters.get(Math.round(size)) ?? 0) + text.length);
  }
  return [...characters].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

/** Short paragraphs in a size above the body text's are headings. The words of running heads stand once, at the end. */
function htmlOf(pages: Line[][]): string {
  const bodySize = bodySizeOf(pages.flat());
  const running = runningLines(pages, bodySize * HEADING.least);
  const read = pages.map((lines) => joinPieces(inColumns(lines.filter((line) => !running.has(line)))));
  const element = (tag: string, text: string): string => `<${tag}>${escapeHtml(text)}</${tag}>\n`;
  const tagOf = ({ text, size }: Paragraph): string => {
    if (text.length > 200 || size < bodySize * HEADING.least) return 'p';
    return size >= bodySize * HEADING.highest ? 'h1' : 'h2';
  };
  const heads = new Map([...running].map(({ text }) => [text.replace(/[\d\s]+/g, ''), text]));
  heads.delete('');
  return [
    ...paragraphsOf(read).map((paragraph) => element(tagOf(paragraph), paragraph.text)),
    ...[...heads.values()].map((text) => element('footer', text.trim())),
  ].join('');
}
