/** Finds TeX that stands in running text, for a script to typeset. */
import { delimit, looksLikeProse, looksLikeTex } from './formulas.ts';
import { applyEdits, type Edit, STYLE, type TextLine } from './text-line.ts';

const OPENING = /\$|\\[([]|\\begin\{/;
/**
 * A lone dollar opens only before a character and closes only after one, and not before a digit, as in Pandoc.
 * One symbol or index may touch its word, as in `5$\mu$m`.
 */
const FORMULA =
  /\$\$((?:[^$]|\$(?!\$)){1,5000}?)\$\$|\\\[(.{1,5000}?)\\\]|\\\((.{1,2000}?)\\\)|(?<![\\$\w])\$(?![\s$])([^$]{1,500})(?<![\s\\])\$(?![\w${])|\\begin\{([a-zA-Z]+\*?)\}.{1,5000}?\\end\{\5\}|(?<![\\$])\$(\\[a-zA-Z]{2,12}|[_^](?:\w|\{[^${}]{1,20}\}))\$/gs;
const MATH_ENVIRONMENT =
  /^(?:equation|align|alignat|aligned|gather|multline|eqnarray|cases|[pbvBV]?matrix)\*?$/;
const BETWEEN_PRICES = /\p{L}{4}|[\u3000-\ud7ff]|^\d[\d.,]*(?:\W+$| \(?\p{L}{2,3} )/u;
/** Each opening that is never closed is searched from, so a text made of them is left alone. */
const MAX_UNCLOSED = 200;

export function mayHoldTex(text: string): boolean {
  return OPENING.test(text);
}

/** Whether a displayed formula has begun and not ended. */
export function endsInsideFormula(text: string): boolean {
  return text.split('$$').length % 2 === 0 || text.lastIndexOf('\\[') > text.lastIndexOf('\\]');
}

function isFormula(tex: string, isLoneDollar: boolean, isTypeset: boolean): boolean {
  if (looksLikeTex(tex)) return true;
  if (!isTypeset || looksLikeProse(tex) || !/[\p{L}\p{N}\\]/u.test(tex)) return false;
  return !isLoneDollar || !BETWEEN_PRICES.test(tex);
}

/** Marks the line's formulas and gives them dollars. `isTypeset` tells that the page loads a typesetter. */
export function markDelimitedTex(line: TextLine, isTypeset: boolean): void {
  const searched = line.without(STYLE.code | STYLE.formula);
  if (searched.split(/\\[([]|\\begin/).length - searched.split(/\\[)\]]|\\end/).length > MAX_UNCLOSED) return;
  const found: Edit[] = [];
  for (const match of searched.matchAll(FORMULA)) {
    const [whole, dollars, brackets, parentheses, dollar, environment, symbol] = match;
    if (whole.includes('\0') || (environment && !MATH_ENVIRONMENT.test(environment))) continue;
    const tex = (dollars ?? brackets ?? parentheses ?? dollar ?? symbol ?? whole).trim();
    if (tex === '' || !(symbol || isFormula(tex, dollar !== undefined, isTypeset))) continue;
    const display = (parentheses ?? dollar ?? symbol) === undefined;
    const start = match.index;
    found.push({ start, end: start + whole.length, style: STYLE.formula, text: delimit({ tex, display }) });
  }
  if (found.length > 0) applyEdits(line, found);
}
