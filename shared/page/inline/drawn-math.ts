import { isTag } from 'domhandler';
import { type Element, escapeHtml, rawText } from '../dom/dom.ts';

const TOKENS = new Set(['mi', 'mn', 'mo', 'mtext', 'ms']);
const MAX_DEPTH = 60;

function charactersOf(token: Element): string {
  const glyphs = token.children.filter(isTag).map((glyph) => {
    const code = Number.parseInt(glyph.attribs['data-c'] ?? '', 16);
    return code >= 0 && code <= 0x10ffff
      ? String.fromCodePoint(code)
      : glyph.name === 'text'
        ? rawText(glyph)
        : '';
  });
  // Variables are drawn with the mathematical italic letters.
  return escapeHtml(
    glyphs.join('').replace(/[\u210e\u{1d400}-\u{1d7ff}]/gu, (letter) => letter.normalize('NFKC')),
  );
}

/** MathJax draws a power before an index, and a root's sign after its content. */
function inSourceOrder(name: string, parts: string[]): string[] {
  const [first = '', second = '', third = ''] = parts;
  if (name === 'msubsup') return [first, third, second];
  return name === 'msqrt' || name === 'mroot' ? parts.filter((part) => !/^<mo>√?<\/mo>$/.test(part)) : parts;
}

/** The MathML that a drawing by MathJax was made from. Each of its groups names its node, and each glyph its character. */
export function drawnMathml(group: Element, depth = 0): string {
  const node = group.attribs['data-mml-node'] ?? '';
  if (TOKENS.has(node)) return `<${node}>${charactersOf(group)}</${node}>`;
  if (depth > MAX_DEPTH) return '';
  const groups = group.children.filter(
    (child): child is Element => isTag(child) && /^(?:g|svg)$/.test(child.name),
  );
  const parts = groups.map((child) => drawnMathml(child, depth + 1));
  const name = /^m[a-z]+$/.test(node) ? node : 'mrow';
  return `<${name}>${inSourceOrder(name, parts).join('')}</${name}>`;
}
