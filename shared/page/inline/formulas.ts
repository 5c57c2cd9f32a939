/** Finds the TeX of an element that is one formula. */
import { unescape as unescapeQuery } from 'node:querystring';
import { isTag, isText } from 'domhandler';
import { type AnyNode, type Element, foldSpace, rawText, walk } from '../dom/dom.ts';
import { classesOf, HINT } from './class-hints.ts';
import { drawnMathml } from './drawn-math.ts';
import { mathmlToTex } from './mathml.ts';

export interface Formula {
  tex: string;
  /** Set on a line of its own. */
  display: boolean;
}

const DELIMITED = /^(?:\$\$(.+)\$\$|\\\[(.+)\\\]|\$([^$]+)\$|\\\(((?:(?!\\\)).)+)\\\))$/s;
const TEX_ENCODING = /^(?:application\/x-)?(?:la)?tex$/i;
const DISPLAY_CLASS = /display|block|formulaDsp/i;
const TEX_SERVICE =
  /[./]latex(?:\?|\.(?!(?:jpe?g|png|webp|avif|gif|svg)\b))|mimetex|mathtex|quicklatex|[?&](?:(?:la)?tex|math)=|cht=tx|\/math\/render\//i;
const TEX_IN_ADDRESS = /[?&](?:la)?tex=([^&]+)|\.latex\?(.+)/;
const SWITCH = /^(?:true|false)$/;
const HTML_NOTATION: Record<string, [open: string, close: string]> = {
  sup: ['^{', '}'],
  sub: ['_{', '}'],
  strong: ['\\mathbf{', '}'],
  em: ['', ''],
};
/** A wrapper's source stands near its start or after its drawing. */
const MAX_SEARCHED_NODES = 5000;
const MAX_TEX_LENGTH = 20_000;

/** Whether text has what TeX has and prose has not: a command, a power or an index. */
export function looksLikeTex(text: string): boolean {
  return /\\[a-zA-Z]{2}|[\w)}]\^[\w{\\]|[\w)}]_\{|(?<![\w.])[a-zA-Z]_\w(?!\w)/.test(text);
}

/** Words in a row with no operator among them, whatever marks stand around them. */
export function looksLikeProse(text: string): boolean {
  return !/[=+<>^_/*\\({]/.test(text) && /\p{L}{4}\S*\s|\s\p{L}{4}|[\u3040-\ud7ff]{2}/u.test(text);
}

/** Where a formula is expected, anything but words will do. */
function mayBeTex(text: string): boolean {
  return looksLikeTex(text) || !/\p{L}{4}|[\u3040-\ud7ff]/u.test(text);
}

export function delimit({ tex, display }: Formula): string {
  return display ? `$$${tex}$$` : `$${tex}$`;
}

/** MediaWiki wraps each formula in a style, and Sphinx wraps a matrix in an environment that is meant for rows. */
function unwrapped(tex: string): string {
  const rows = /^\\begin\{split\}(.*)\\end\{split\}$/.exec(tex)?.[1];
  if (rows && !/&|\\\\/.test(rows.replace(/\\begin\{(\w+)\}.*?\\end\{\1\}/g, ''))) return rows;
  return /^\{\\(?:display|text)style (.*)\}$/.exec(tex)?.[1] ?? tex;
}

/** On one line, without its comments, its delimiters or a generator's wrapping. */
function formula(source: string | undefined, display: boolean): Formula | undefined {
  if (source === undefined || source.length > MAX_TEX_LENGTH) return undefined;
  const line = foldSpace(source.replace(/(?<!\\)%(?:[^\n]*\n|\]\]>)/g, ' '));
  const [, dollars, brackets, dollar, parentheses] = DELIMITED.exec(line) ?? [];
  const bare = (dollars ?? brackets ?? dollar ?? parentheses ?? line).trim();
  const tex = unwrapped(bare)
    .trim()
    .replace(/(?<!\\)\\$/, '')
    .trim();
  return tex === '' ? undefined : { tex, display: display || (dollars ?? brackets) !== undefined };
}

function find(root: Element, test: (element: Element) => boolean): Element | undefined {
  let found: Element | undefined;
  let nodes = 0;
  walk(root, (node) => {
    if (found || ++nodes > MAX_SEARCHED_NODES || !isTag(node)) return false;
    if (test(node)) found = node;
    return node.attribs['aria-hidden'] !== 'true' || node.name !== 'svg';
  });
  return found;
}

function isMath({ name }: Element): boolean {
  return name === 'math' || name.endsWith(':math');
}

function isDisplayed(element: Element): boolean {
  const { display, mode, class: names = '' } = element.attribs;
  return display === 'block' || display === 'true' || mode === 'display' || DISPLAY_CLASS.test(names);
}

export function statedTex({ attribs }: Element): string | undefined {
  const stated = attribs['data-tex'] ?? attribs['data-latex'];
  return stated && !SWITCH.test(stated) ? stated : undefined;
}

function fromMathml(math: Element, display: boolean): Formula | undefined {
  const annotation = find(math, ({ attribs }) => TEX_ENCODING.test(attribs.encoding ?? ''));
  const { alttext } = math.attribs;
  const isBlock = display || isDisplayed(math);
  return (
    formula(annotation && rawText(annotation), isBlock) ??
    formula(statedTex(math), isBlock) ??
    // Publishers also put a spoken form or "No alternative text" there.
    formula(alttext && mayBeTex(alttext) ? alttext : '', isBlock) ??
    formula(mathmlToTex(math), isBlock)
  );
}

function fromTypeset(wrapper: Element): Formula | undefined {
  const display = isDisplayed(wrapper);
  const source = find(
    wrapper,
    (element) => isMath(element) || element.name === 'img' || statedTex(element) !== undefined,
  );
  if (source && isMath(source)) return fromMathml(source, display);
  if (source) return formula(statedTex(source) ?? source.attribs.alt, display);
  const drawing = find(wrapper, ({ attribs }) => 'data-mathml' in attribs || 'data-mml-node' in attribs);
  return formula(drawing && mathmlToTex(drawing.attribs['data-mathml'] ?? drawnMathml(drawing)), display);
}

function fromScript(script: Element): Formula | undefined {
  const type = script.attribs.type ?? '';
  if (type.startsWith('math/mml')) return formula(mathmlToTex(rawText(script)), false);
  return type.startsWith('math/tex') ? formula(rawText(script), type.includes('display')) : undefined;
}

function fromImage(image: Element, isInFormula: boolean): Formula | undefined {
  const { alt = '', src = '' } = image.attribs;
  const isMarked = (isInFormula || TEX_SERVICE.test(src)) && mayBeTex(alt);
  const isInAlt = isMarked || (DELIMITED.test(alt) && !/^\$\d/.test(alt));
  return formula(isInAlt && alt !== '' ? alt : texInAddress(src), isDisplayed(image));
}

/** A service that draws formulas is sent the TeX. A plus is a space in a parameter, but not in a bare query. */
function texInAddress(src: string): string | undefined {
  const [, parameter, query] = TEX_IN_ADDRESS.exec(src) ?? [];
  const sent = parameter?.replaceAll('+', ' ') ?? query?.replaceAll('&space;', ' ').replaceAll('&plus;', '+');
  return sent && !/^\w{2,}$/.test(sent) ? unescapeQuery(sent) : undefined;
}

/** Pandoc writes what it can with `<em>`, `<sup>` and `<sub>`. Undefined when there is other markup. */
function notationAsTex(root: Element): string | undefined {
  let tex = '';
  let isNotation = true;
  const marks = (node: AnyNode): [string, string] | undefined =>
    isTag(node) ? HTML_NOTATION[node.name] : undefined;
  walk(
    root,
    (node) => {
      if (isText(node)) tex += node.data;
      else if (node !== root && !marks(node)) isNotation = false;
      tex += marks(node)?.[0] ?? '';
      return isNotation;
    },
    (node) => {
      tex += marks(node)?.[1] ?? '';
    },
  );
  return isNotation ? tex : undefined;
}

/** A class such as `math` may also name a subject, so the content has to bear it out. */
function fromSource(element: Element): Formula | undefined {
  const display = isDisplayed(element) || element.name === 'div';
  const given = element.attribs['data-math'] ?? element.attribs['data-formula'];
  const stated = given && !SWITCH.test(given) ? given : undefined;
  const source = stated ?? notationAsTex(element)?.trim();
  if (source === undefined || source.length > MAX_TEX_LENGTH) return undefined;
  if (DELIMITED.test(source)) return formula(source, false);
  if (/\$|\\[([]/.test(source.replaceAll('\\\\', '')) && !source.startsWith('\\begin')) return undefined;
  const isNamed = classesOf(element).some((name) => /inline|display|block|-math$|-eq$/.test(name));
  const isTex =
    (isNamed && !looksLikeProse(source)) ||
    stated !== undefined ||
    (looksLikeTex(source) && element.name !== 'code');
  return isTex ? formula(source, display) : undefined;
}

/** A fenced block in the language `math`. One in `latex` is a listing. */
function fromFence(pre: Element): Formula | undefined {
  const holders = [pre, ...pre.children.slice(0, 1).filter(isTag)];
  const isMath = holders.some(({ attribs }) => /(?:^|\s)(?:language-)?math(?!\S)/.test(attribs.class ?? ''));
  return isMath ? formula(rawText(pre), true) : undefined;
}

/** `isInFormula` tells that the element or one around it is marked as holding TeX. */
export function formulaOf(element: Element, hints: number, isInFormula: boolean): Formula | undefined {
  const { name } = element;
  if (name === 'script') return fromScript(element);
  if (isMath(element)) return fromMathml(element, false);
  const stated = statedTex(element);
  if (stated) return formula(stated, isDisplayed(element));
  if (name === 'pre') return fromFence(element);
  if (name === 'img') return fromImage(element, isInFormula);
  if (isDrawing(element, hints)) return fromTypeset(element);
  return hints & HINT.tex || name === 'math-renderer' ? fromSource(element) : undefined;
}

/** Whether the element is one whole formula, be it readable or not. */
export function isDrawing(element: Element, hints: number): boolean {
  return (hints & HINT.typeset) !== 0 || element.name === 'mjx-container' || isMath(element);
}

/** MathJax 2 puts a preview and its drawing before the script that holds the TeX. */
export function precedesItsSource(drawing: Element): boolean {
  let next = drawing.next;
  for (let steps = 0; next && steps < 3; steps++, next = next.next) {
    if (isText(next) && next.data.trim() !== '') return false;
    if (isTag(next) && next.name === 'script') return next.attribs.type?.startsWith('math/') ?? false;
  }
  return false;
}
