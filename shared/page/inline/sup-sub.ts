/** Plain text for `<sup>` and `<sub>`, where running them into the line would change the meaning. */
import { isTag, isText } from 'domhandler';
import { breaksWords, type Element, foldSpace, isUnread, walk } from '../dom/dom.ts';

/** Either the content's characters are replaced, or marks go around it. */
export interface Notation {
  characters?: string;
  before?: string;
  after?: string;
}

const PLAIN = '0123456789+-−–=()';
export const SHIFTED = { sup: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾', sub: '₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎' };
const MARKS = { sup: '^', sub: '_' };
const MAX_NODES = 24;
const MAX_LENGTH = 40;

const NUMBER = /^[-−–+=(\d][-−–+=()\d, ]*$/;
/** A space only stands beside an operator, so that a remark is no formula. */
const FORMULA = /^(?![.,*])(?:[\p{sc=Latin}\p{sc=Greek}\d.,()^_′∞]| ?[-−–+=*/×·] ?|, )+$/u;
const BASE = /[\p{L}\p{N})\]]/u;
/** The endings of ordinals and abbreviations, and trade marks, which are read in line. */
const ENDING =
  /^(?:st|nd|rd|th|ST|ND|RD|TH|(?:i?[eè])?[mr]es?|e[rs]|n?de|[ao]s|lles?|\(?(?:TM|SM|MC|MD)\)?|\(R\))$/;
/** With the character before it, since one letter is more often an exponent or a footnote. */
const ONE_LETTER_ENDING = /^(?:[\dA-Z][aeo]|[DM]r|no)$/;

/** `previous` is the character that the element touches, if there is one. */
export function notationOf(element: Element, previous: string): Notation | undefined {
  const kind = element.name === 'sup' ? 'sup' : 'sub';
  const content = shortContent(element);
  if (NUMBER.test(content)) return { characters: SHIFTED[kind] };
  if (!BASE.test(previous) || !FORMULA.test(content)) return undefined;
  if (kind === 'sup' && (ENDING.test(content) || ONE_LETTER_ENDING.test(previous + content)))
    return undefined;
  const isOneTerm = /^(?:.|\([^()]*\))$/.test(content) || (kind === 'sub' && /^[\p{L}\d]+$/u.test(content));
  return isOneTerm ? { before: MARKS[kind] } : { before: `${MARKS[kind]}(`, after: ')' };
}

export function shifted(text: string, characters: string): string {
  return text.replace(/./g, (character) => characters[PLAIN.indexOf(character)] ?? character);
}

/** The element as plain text, for a reader that takes it whole. Undefined where it is read in line. */
export function shiftedText(element: Element, previous: string): string | undefined {
  const notation = notationOf(element, previous);
  if (!notation) return undefined;
  const { characters, before = '', after = '' } = notation;
  const content = shortContent(element);
  return characters ? shifted(content, characters) : before + content + after;
}

/** Empty for what is too long, or too much of a block, to be an index or an exponent. */
function shortContent(element: Element): string {
  let content = '';
  let nodes = 0;
  walk(element, (node) => {
    if (isTag(node) && breaksWords(node)) nodes = MAX_NODES;
    if (++nodes > MAX_NODES) return false;
    if (isText(node)) content += node.data;
    else if (isTag(node) && node !== element && (node.name === 'sup' || node.name === 'sub'))
      content += MARKS[node.name];
    return !(isTag(node) && isUnread(node));
  });
  const folded = nodes > MAX_NODES ? '' : foldSpace(content);
  return folded.length > MAX_LENGTH ? '' : folded;
}
