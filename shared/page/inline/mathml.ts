import { createRequire } from 'node:module';
import render from 'dom-serializer';
import type { Element } from '../dom/dom.ts';

type Library = typeof import('mathml-to-latex');

const MAX_LENGTH = 50_000;
/** Function application and the invisible times, comma and plus. */
const INVISIBLE_OPERATORS = /[\u2061-\u2064]/g;
/** The library leaves these as letters. It writes a space between single ones. */
const FUNCTION =
  /(?<=^|[ ({])(?:sinh?|cosh?|tanh?|log|ln|exp|lim|max|min|det)(?=[ _^}]|$)(?<!\\text\{[^}]*)/g;
/** It also makes all brackets stretch, which only those around something tall need. */
const LOW_BRACKETS = / ?\\left\(((?:(?!\\(?:left|frac|begin|sum|int)).)*?)\\right\)/g;
/** What it writes for a bracket that it cannot pair. */
const LONE_BRACKET = /\\left([([|])\\right\.|\\left\.\\right([)\]|])/g;

let library: Library | undefined;

/** Few pages need it. A bundler follows only a bare `require`, which an unbundled module lacks. */
function load(): Library {
  return typeof require === 'function'
    ? require('mathml-to-latex')
    : createRequire(import.meta.url)('mathml-to-latex');
}

/** Empty for markup that cannot be converted. */
export function mathmlToTex(math: Element | string): string {
  library ??= load();
  try {
    const markup = typeof math === 'string' ? math : render(math, { xmlMode: true, encodeEntities: 'utf8' });
    if (markup.length > MAX_LENGTH) return '';
    const plain = markup
      .replace(/(<\/?)\w+:/g, '$1')
      .replace(/<(annotation(?:-xml)?)\b.*?<\/\1>/gs, '')
      .replace(INVISIBLE_OPERATORS, '')
      .replaceAll('&nbsp;', ' ');
    return library.MathMLToLaTeX.convert(plain)
      .replace(LONE_BRACKET, '$1$2')
      .replace(FUNCTION, '\\$&')
      .replace(LOW_BRACKETS, '($1)');
  } catch {
    return '';
  }
}
