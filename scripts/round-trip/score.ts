/** Reads two Markdown texts by the same rules, and compares what each holds. */
import MarkdownIt from 'markdown-it';

export const FEATURES = [
  'headline',
  'code',
  'language',
  'formula',
  'image',
  'footnote',
  'table',
  'struck',
  'prose',
] as const;

export type Feature = (typeof FEATURES)[number];
type Parts = Record<Feature, string[]>;
type Token = ReturnType<typeof reader.parse>[number];

const reader = new MarkdownIt({ html: true });
const CODE_OR_FORMULA = /^```[\s\S]*?^```|`[^`\n]+`|\\\$|\$\$([\s\S]+?)\$\$|\$([^$\n]+)\$/gm;
const NOTE = /^\[\^([^\]]+)\]: +(.*)$/gm;
/** Generators and their highlighters respell these. */
const SPELLINGS: Record<string, string> = {
  js: 'javascript',
  sh: 'bash',
  shell: 'bash',
  py: 'python',
  yml: 'yaml',
};

const words = new Intl.Segmenter('und', { granularity: 'word' });

function wordsOf(text: string): string[] {
  return [...words.segment(text)].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
}

/** Spacing, and braces around one character, do not change a formula. */
function plainTex(tex: string): string {
  return tex.replace(/(?<!\\)\\[,;!]|\s+/g, '').replace(/([_^])\{(.)\}/g, '$1$2');
}

function plainText(tokens: Token[]): string {
  return tokens
    .map(({ type, content }) =>
      /^(?:text|code_inline)$/.test(type) ? content : type.endsWith('break') ? ' ' : '',
    )
    .join('');
}

/** Takes out what CommonMark does not know. A note counts with the word that its mark follows. */
function withoutExtensions(markdown: string, parts: Parts): string {
  const bare = markdown.replace(CODE_OR_FORMULA, (whole, displayed, inline) => {
    if (displayed === undefined && inline === undefined) return whole;
    parts.formula.push(`${displayed ? 'displayed' : 'inline'} ${plainTex(displayed ?? inline)}`);
    return '';
  });
  const notes = new Map([...bare.matchAll(NOTE)].map(([, label, text]) => [label, text]));
  return bare.replace(NOTE, '').replace(/(.{0,6})\[\^([^\]]+)\]/g, (_, before, label) => {
    parts.footnote.push(`${before} ${notes.get(label)?.trim()}`);
    return before;
  });
}

function addInline(children: Token[], parts: Parts): void {
  for (const [index, token] of children.entries()) {
    if (token.type === 's_open') parts.struck.push(children[index + 1]?.content ?? '');
    // A generator may move a picture, and add a hash to its name.
    if (token.type === 'image')
      parts.image.push(`${token.content} ${/([^/.]+)[^/]*$/.exec(String(token.attrGet('src')))?.[1]}`);
  }
}

function partsOf(markdown: string): Parts {
  const parts = Object.fromEntries(FEATURES.map((feature) => [feature, [] as string[]])) as Parts;
  const tokens = reader.parse(withoutExtensions(markdown, parts), {});
  let row: string[] | undefined;
  for (const [index, { type, content, info, children }] of tokens.entries()) {
    if (type === 'fence') {
      parts.code.push(content);
      parts.language.push(`${SPELLINGS[info] ?? info}`);
    } else if (type === 'tr_open') row = [];
    else if (type === 'tr_close') {
      parts.table.push(row?.join('|') ?? '');
      row = undefined;
    } else if (type === 'inline') {
      const text = plainText(children ?? []);
      addInline(children ?? [], parts);
      if (index === 1 && tokens[0]?.tag === 'h1') parts.headline.push(text);
      else if (row) row.push(text);
      else parts.prose.push(...wordsOf(text));
    }
  }
  return parts;
}

/** Of multisets, so that what is written twice costs as much as what is lost. */
function f1(expected: string[], got: string[]): number {
  const left = [...got];
  const shared = expected.filter((item) => left.includes(item) && left.splice(left.indexOf(item), 1)).length;
  return (2 * shared) / (expected.length + got.length);
}

export function scoreMarkdown(source: string, crawled: string): Record<Feature, number> {
  const [expected, got] = [partsOf(source), partsOf(crawled)];
  return Object.fromEntries(
    FEATURES.map((feature) => [feature, f1(expected[feature], got[feature])]),
  ) as Record<Feature, number>;
}
