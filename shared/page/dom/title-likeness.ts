import { isTag } from 'domhandler';
import type { Element } from './dom.ts';

const SITE_NAME = /logo|brand|(site|blog)[-_]?(title|name)/i;
const HOME = /^(https?:\/\/[^/]+\/?|\/)$/;

/** Pairs of letters need no word boundaries, which Japanese lacks. */
export function letterPairs(text: string): Set<number> {
  const letters = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
  const pairs = new Set<number>();
  for (let at = 1; at < letters.length; at++)
    pairs.add((letters.charCodeAt(at - 1) << 15) ^ letters.charCodeAt(at));
  return pairs;
}

/** The share of the longer text that both have, or 0 unless most of the shorter is in it. */
export function likeness(a: Set<number>, b: Set<number>): number {
  let shared = 0;
  for (const pair of a) if (b.has(pair)) shared++;
  const share = shared / Math.max(a.size, b.size, 1);
  return shared >= 0.8 * Math.min(a.size, b.size) && share > 0.2 ? share : 0;
}

export function isSiteMark({ id = '', class: classes = '', href = '' }: Record<string, string>): boolean {
  return SITE_NAME.test(id + classes) || HOME.test(href);
}

/** Whether a heading is the site's logo or a link to its top page. */
export function namesSite(heading: Element): boolean {
  return [heading, heading.parent, heading.children.find(isTag)].some(
    (node) => node && isTag(node) && node.name !== 'body' && isSiteMark(node.attribs),
  );
}
