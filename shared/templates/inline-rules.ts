import { crc32 } from 'node:zlib';
import { parse, stringify } from 'css-what';
import { textMemo } from '../page/dom/text-memo.ts';
import { movesOutOfSight } from '../page/layout/off-page.ts';

/** A rule of a `<style>` that may hide an element or show it again. Only the browser knows if its conditions hold. */
export interface InlineRule {
  selector: string;
  hides: boolean;
  /** Of the selector, the effect and the conditions round it. */
  hash: number;
  /** The same with the selector's numbers ignored. */
  shape: number;
}

const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)|<!--|-->/g;
const HIDES = /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))/i;
const SHOWS = /(?:^|[;\s])(?:display|visibility|position|left|top)\s*:/i;
const MAX_DEPTH = 8;

export const inlineRulesOf: (css: string) => InlineRule[] = textMemo(4_000_000, readRules);

function readRules(css: string): InlineRule[] {
  const rules: InlineRule[] = [];
  const preludes: string[] = [];
  for (const [, text = '', brace] of css.replace(COMMENT, '').matchAll(/([^{}]*)([{}]|$)/g)) {
    const end = brace === '{' ? text.lastIndexOf(';') + 1 : text.length;
    const declarations = text.slice(0, end);
    const hides = HIDES.test(declarations) || movesOutOfSight(declarations);
    if (hides || SHOWS.test(declarations)) {
      const conditions = crc32(`${hides} ${preludes.slice(-MAX_DEPTH, -1)}`);
      for (const selector of selectorsOf(preludes.at(-1) ?? '')) {
        const shape = crc32(`~${selector.replace(/\d+/g, '0')}`, conditions);
        rules.push({ selector, hides, hash: crc32(selector, conditions), shape });
      }
    }
    if (brace === '{') preludes.push(text.slice(end).trim());
    else preludes.pop();
  }
  return rules;
}

function selectorsOf(list: string): string[] {
  try {
    return parse(list.replaceAll('&', '*'))
      .filter((tokens) => tokens.every(({ type }) => type !== 'pseudo-element'))
      .map((tokens) => stringify([tokens]));
  } catch {
    return [];
  }
}
