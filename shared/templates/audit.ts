import { crc32 } from 'node:zlib';
import { type Outline, TEXT } from '../page/layout/outline.ts';
import type { Reading } from '../page/layout/page-areas.ts';

/** A template that agrees less with a render is split. */
export const MIN_AGREEMENT = 0.95;

const HIDDEN = 255;

/** By the URL alone, so that every run audits the same pages. */
export function isAudited(url: string, percent: number): boolean {
  return crc32(url) % 10_000 < percent * 100;
}

/** The share of a page's text, of what either reading shows, to which both give the same role. */
export function agreement(outline: Outline, a: Reading, b: Reading): number {
  const [first, second] = [verdicts(a), verdicts(b)];
  let shown = 0;
  let agreed = 0;
  for (const { index, name, characters } of outline) {
    if (name !== TEXT || (first[index] === HIDDEN && second[index] === HIDDEN)) continue;
    shown += characters;
    if (first[index] === second[index]) agreed += characters;
  }
  return shown === 0 ? 1 : agreed / shown;
}

function verdicts({ roles, hidden }: Reading): Uint8Array {
  const all = roles.slice();
  for (const { index, end } of hidden) all.fill(HIDDEN, index, end);
  return all;
}
