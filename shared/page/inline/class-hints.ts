import type { Element } from '../dom/dom.ts';

/** What common tools say about an element by its class. */
export const HINT = {
  /** One formula, as a typesetter drew it. */
  typeset: 1,
  /** TeX for a typesetter to find. */
  tex: 2,
  struck: 4,
  editLink: 8,
  lineNumber: 16,
  /** Code that is laid out with no `<pre>`. */
  listing: 32,
  noteMark: 64,
  emoji: 128,
  /** A note that is written inside its sentence, and shown in the margin. */
  sideNote: 256,
} as const;

const CLASSES: Record<keyof typeof HINT, string> = {
  typeset: `katex katex-display mwe-math-element MathJax MathJax_Display MathJax_Preview MathJax_SVG MathJax_SVG_Display
    MathJax_CHTML MJXc-display`,
  tex: `math math-inline math-display math-block math-container math-tex arithmatex language-math latex tex katex-eq
    ql-img-inline-formula ql-img-displayed-equation formulaInl formulaDsp`,
  struck: 'line-through text-decoration-line-through strike strikethrough text-strike a-text-strike',
  editLink: 'mw-editsection mw-editsection-like editsection secedit',
  lineNumber: `ln lnt lineno linenos linenodiv linenum linenumber linenumbers line-number line-numbers line-num line_number
    line-numbers-wrapper line-numbers-rows pre-numbering gutter rouge-gutter blob-num crayon-nums urvanov-syntax-highlighter-nums
    hljs-ln-numbers cm-gutters CodeMirror-linenumber react-syntax-highlighter-line-number`,
  listing: `fragment syntaxhighlighter crayon-pre urvanov-syntax-highlighter-pre cm-content CodeMirror-code
    js-file-line-container w3-code`,
  noteMark: 'footnote footnote-ref footnote-reference footnote-anchor footnoteRef noteref fnref',
  emoji: 'emoji wp-smiley twemoji emojione',
  sideNote: 'sidenote marginnote',
};

const HINTS = new Map(
  Object.entries(CLASSES).flatMap(([hint, names]) =>
    names.split(/\s+/).map((name) => [name, HINT[hint as keyof typeof HINT]] as const),
  ),
);
const KNOWN = new RegExp(`(?:^|\\s)(?:${[...HINTS.keys()].join('|')})(?!\\S)`);

export function classesOf(element: Element): string[] {
  return element.attribs.class?.split(/\s+/) ?? [];
}

/** A sum of `HINT`. */
export function hintsOf(element: Element): number {
  const names = element.attribs.class;
  if (names === undefined || !KNOWN.test(names)) return 0;
  return classesOf(element).reduce((hints, name) => hints | (HINTS.get(name) ?? 0), 0);
}
