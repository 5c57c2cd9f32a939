/** Cuts a document's Markdown into pieces for retrieval. It reads only the Markdown that Sitefold writes. */
import { hash } from 'node:crypto';

export interface Chunk {
  /** The same in every crawl, as long as the URL, the headings above it and its place under them are. */
  id: string;
  url: string;
  headings: string[];
  contents: string;
}

export interface ChunkedDocument {
  doc_key: string;
  url: string;
  contents: string;
  /** The headings of the main text, from `blocks`. */
  headings?: { text: string; anchor: string | null }[] | null;
}

/** A line, or a whole block of code, with the blank lines before it. */
interface Unit {
  before: string;
  text: string;
  kind: 'heading' | 'code' | 'row' | 'text';
}

interface Section {
  path: { level: number; text: string; anchor: string | undefined }[];
  units: Unit[];
}

const NESTING = String.raw`(?:[ >]|- |\d+\. |\[\^[^\]]+\]: )*`;
const FENCE = new RegExp(`^${NESTING}(\`{3,})[^\`]*$`);
const ROW = new RegExp(`^${NESTING}\\| `);
const RULE = /^[ >]*\|(?: --- \|)+$/;
const HEADING = /^(#{1,6}) (.*)$/;
/** What a line is never cut inside: an escape, code, a formula, a link, an image, a note's mark or struck text. */
const WHOLE =
  /\\.|(`+).*?\1|\$\$.+?\$\$|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)|~~.+?~~|!?\[(?:\\.|!\[(?:\\.|[^\]\\])*\]\([^)]*\)|[^\]\\]){0,2000}\](?:\([^)]*\))?/g;
const BREAKS = [
  /(?<=[.!?…][\0*"”)]*) +|(?<=[。！？])/g,
  /(?<=[,;:]) +|(?<=[、，；])/g,
  / +/g,
  /(?<!\0)|(?!\0)/gu,
];

function unitsOf(markdown: string): Unit[] {
  const units: Unit[] = [];
  let before = '';
  let fence: string | undefined;
  for (const line of markdown.split('\n')) {
    const last = units.at(-1) as Unit;
    if (fence || RULE.test(line)) {
      last.text += `\n${line}`;
      if (line.replace(/^[ >]*/, '') === fence) fence = undefined;
    } else if (/^[ >]*$/.test(line)) before += `\n${line}`;
    else {
      fence = FENCE.exec(line)?.[1];
      const kind = fence ? 'code' : HEADING.test(line) ? 'heading' : ROW.test(line) ? 'row' : 'text';
      units.push({ before: `${before}\n`, text: line, kind });
      before = '';
    }
  }
  return units;
}

function plainHeading(markdown: string): string {
  return markdown.replace(
    /\\(.)|(`+) ?(.*?) ?\2|(\$[^$]+\$)|\[\^[^\]]*\]|\]\([^)]*\)|\[/g,
    (_, escaped, _fence, code, formula) => escaped ?? code ?? formula ?? '',
  );
}

function anchorFinder({ headings }: ChunkedDocument): (heading: string) => string | undefined {
  const keyOf = (text: string): string => text.normalize('NFKC').replace(/[^\p{L}\p{N}]+/gu, '');
  const byText = Map.groupBy(headings ?? [], ({ text }) => keyOf(text));
  return (heading) => byText.get(keyOf(heading.replace(/\]\([^)]*\)/g, '')))?.shift()?.anchor ?? undefined;
}

/** A heading with nothing under it goes with the deeper one that follows. */
function sectionsOf(document: ChunkedDocument): Section[] {
  const anchorOf = anchorFinder(document);
  const sections: Section[] = [{ path: [], units: [] }];
  for (const unit of unitsOf(document.contents)) {
    const section = sections.at(-1) as Section;
    const [, marks, heading = ''] = (unit.kind === 'heading' && HEADING.exec(unit.text)) || [];
    if (!marks) {
      section.units.push(unit);
      continue;
    }
    const outer = section.path.filter(({ level }) => level < marks.length);
    const path = [...outer, { level: marks.length, text: plainHeading(heading), anchor: anchorOf(heading) }];
    const isBare =
      outer.length === section.path.length && section.units.every(({ kind }) => kind === 'heading');
    if (isBare) sections.pop();
    sections.push({ path, units: [...(isBare ? section.units : []), unit] });
  }
  return sections;
}

/** The last place within `room` at which a masked line may be cut: after a sentence, a clause, a word or a character. */
function cutOf(masked: string, room: number): number {
  const start = masked.slice(0, room + 1);
  for (const breaks of BREAKS) {
    const cut = [...start.matchAll(breaks)].findLast(({ index }) => index > room / 3 && index <= room)?.index;
    if (cut) return cut;
  }
  // Something that must stay whole fills the room.
  const end = masked.slice(room).search(/[^\0]/);
  return end < 0 ? masked.length : room + end;
}

/** A paragraph that is too long for a chunk, in parts. The first has only the room that is left. */
function* partsOf(line: string, firstRoom: number, size: number): Generator<string> {
  const masked = line.replace(WHOLE, (whole) => '\0'.repeat(whole.length));
  for (let at = 0, room = firstRoom; at < line.length; room = size) {
    const end = line.length - at <= room ? line.length : at + cutOf(masked.slice(at), room);
    yield line.slice(at, end);
    at = end;
    while (line[at] === ' ') at++;
  }
}

/** Fills the chunks of one section, one after another. */
class SectionCutter {
  readonly texts: string[] = [];
  private readonly size: number;
  /** Until it has, the heading waits for something to go with. */
  private hasBody = false;
  private tableHead = '';

  constructor(size: number) {
    this.size = size;
  }

  add({ before, text, kind }: Unit): void {
    const last = this.texts.at(-1);
    const room = last === undefined ? this.size : this.size - last.length - before.length;
    const isHead = kind === 'row' && text.includes('\n');
    if (kind !== 'row' || isHead) this.tableHead = '';
    if (text.length <= room) this.append(before, text);
    else if (kind === 'text') this.addProse(before, text, room);
    else if (!this.hasBody && text.length > this.size) this.append(before, text);
    else this.texts.push(this.tableHead.length + text.length > this.size ? text : this.tableHead + text);
    if (isHead) this.tableHead = `${text}\n`;
    this.hasBody ||= kind !== 'heading';
  }

  private addProse(before: string, text: string, room: number): void {
    const goesOn = !this.hasBody && room > this.size / 4;
    const parts = partsOf(text, goesOn ? room : this.size, this.size);
    if (goesOn) this.append(before, parts.next().value);
    for (const part of parts) this.texts.push(part);
  }

  private append(before: string, text: string): void {
    const last = this.texts.pop();
    this.texts.push(last === undefined ? text : last + before + text);
  }
}

/** `size` is in UTF-16 units. Only code, a table's row, a formula, a link or a heading that is longer passes it. */
export function chunksOf(document: ChunkedDocument, size: number): Chunk[] {
  const { doc_key, url } = document;
  const seen = new Map<string, number>();
  return sectionsOf(document).flatMap(({ path, units }) => {
    const headings = path.map(({ text }) => text);
    const key = JSON.stringify(headings);
    const repeat = seen.get(key) ?? 0;
    seen.set(key, repeat + 1);
    const section = hash('sha256', `${key} ${repeat}`).slice(0, 12);
    // A URL that has a fragment is a route, which another fragment would replace.
    const anchor = url.includes('#') ? undefined : path.findLast((heading) => heading.anchor)?.anchor;
    const link = anchor ? `${url}#${encodeURI(anchor).replaceAll('#', '%23')}` : url;
    const cutter = new SectionCutter(size);
    for (const unit of units) cutter.add(unit);
    return cutter.texts.map((contents, part) => ({
      id: `${doc_key}-${section}-${part}`,
      url: link,
      headings,
      contents,
    }));
  });
}
