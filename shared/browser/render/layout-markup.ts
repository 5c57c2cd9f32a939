/** One quick pass over a page's markup, with no tree. It knows only where tags, comments and raw text begin and end. */

export interface SkimmedMarkup {
  /** Lays out as the page does with scripts off, and is about half as long. */
  html: string;
  /** The elements that name the page and its stylesheets, and what it says to robots. */
  head: string;
  /** Of text, with runs of white space between tags left out. */
  characters: number;
  tags: number;
}

/** Each part can end at the end of the input, so a match never goes back over what it has read. */
const TOKEN =
  /<!--(?:-?>|[\s\S]*?(?:--!?>|$))|<(?:[!?]|\/(?![a-z]))[^>]*|<(\/?[a-z][^\s/>]*)(?:[^>=]+|=\s*(?:"[^"]*"?|'[^']*'?)?)*>?/gi;

const END_OF_RAW_TEXT = new Map<string, RegExp>([
  ...['script', 'style', 'title', 'textarea', 'xmp', 'iframe', 'noembed', 'noframes'].map(
    (name): [string, RegExp] => [name, new RegExp(`</${name}[\\s/>]|$`, 'gi')],
  ),
  ['plaintext', /$/g],
]);

const FOREIGN = new Set(['svg', '/svg', 'math', '/math']);

/** A drawing's size comes from its `<svg>` alone. */
const SHAPES = new Set(['path', 'circle', 'ellipse', 'rect', 'line', 'polygon', 'polyline', 'use', 'stop']);

export function skimMarkup(html: string): SkimmedMarkup {
  const skimmed = { html: '', head: '', characters: 0, tags: 0 };
  let [copied, read, isInDrawing] = [0, 0, false];
  const cut = (start: number, end: number): void => {
    skimmed.html += html.slice(copied, start);
    copied = end;
  };
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(html); token; token = TOKEN.exec(html)) {
    const [tag, start, name] = [token[0], token.index, token[1]?.toLowerCase() ?? ''];
    const contentStart = start + tag.length;
    skimmed.tags++;
    skimmed.characters += html.slice(read, start).trim().length;
    // Drawing programs write `<title/>`, which outside a drawing would not be closed.
    read = isInDrawing && tag.endsWith('/>') ? contentStart : endOfRawText(html, name, contentStart);
    TOKEN.lastIndex = read;

    if (FOREIGN.has(name)) isInDrawing = name[0] !== '/' && !tag.endsWith('/>');
    else if (isInDrawing && SHAPES.has(name)) cut(start, endOfEmptyElement(html, name, tag, start) ?? start);
    else if (name === 'script' && isPlainScript(tag, html.slice(contentStart, read), isInDrawing))
      cut(contentStart, read);
    else if (!(isInDrawing && name === 'title'))
      skimmed.head += headMarkup(name, tag, html.slice(contentStart, read));
  }
  cut(html.length, html.length);
  return skimmed;
}

function endOfRawText(html: string, name: string, from: number): number {
  const end = END_OF_RAW_TEXT.get(name);
  if (!end) return from;
  end.lastIndex = from;
  return end.exec(html)?.index ?? html.length;
}

function endOfEmptyElement(html: string, name: string, tag: string, start: number): number | undefined {
  const end = start + tag.length;
  if (/["'\s]\/>$/.test(tag.slice(-3))) return end;
  return html.startsWith(`</${name}>`, end) ? end + name.length + 3 : undefined;
}

/** In a drawing or a formula a script may end with no end tag. After `<!-- <script>` the next `</script>` ends nothing. */
function isPlainScript(tag: string, code: string, isInDrawing: boolean): boolean {
  return (
    !tag.endsWith('/>') &&
    !(isInDrawing && code.includes('<')) &&
    !(code.includes('<!--') && /<script/i.test(code))
  );
}

function headMarkup(name: string, tag: string, content: string): string {
  if (name === 'link' || name === 'base' || name === 'meta') return tag;
  return name === 'title' || (name === 'style' && /@import/i.test(content))
    ? `${tag}${content}</${name}>`
    : '';
}
