import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Document } from '../page/dom/dom.ts';
import { type Outline, type OutlineNode, outlineOf } from '../page/layout/outline.ts';
import { keysOf, kindOf } from './element-keys.ts';
import { inlineRulesOf } from './inline-rules.ts';
import type { PageStyles } from './stylesheets.ts';
import type { Signature } from './template.ts';
import { rulesInPlay } from './visibility.ts';

const CONTAINER =
  /^(div|section|article|main|nav|header|footer|aside|form|table|tbody|tr|td|center|ul|frameset|.+-.+)$/;
const RUNNING_TEXT = /^(p|pre|dl|h[2-6])$/;
/** Levels at which the tree branches. A chain of wrappers counts as one. */
const LEVELS = 3;
const MAX_PATHS = 400;
const VOCABULARY_SIZE = 96;
const MAX_HIDING_SHAPES = 400;

export function signatureOf(outline: Outline, keys: string[], styles: PageStyles): Signature {
  const paths = pathSet(outline, keys);
  // A query on a stylesheet is mostly a version, and sometimes the time of the request.
  const links = hashes(styles.urls.map((url) => url.replace(/\?.*/, '')));
  const names = new Set(Array.from(new Set(keys), kindOf));
  const vocabulary = hashes([...names, ...styles.inline]).slice(0, VOCABULARY_SIZE);
  const hidingRules = styles.inline.flatMap(inlineRulesOf).filter(({ hides }) => hides);
  const shapes = new Set(rulesInPlay(hidingRules, outline, keys).map(({ shape }) => shape));
  const hiding = [...shapes].sort((a, b) => a - b).slice(0, MAX_HIDING_SHAPES);
  return { hash: shortHash(`${paths};${links}`), paths, links, vocabulary, hiding };
}

/** Equal for pages whose containers are built and named alike. */
export function skeletonHash(dom: Document): string {
  const outline = outlineOf(dom);
  return shortHash(pathSet(outline, keysOf(outline)).join());
}

/** The paths to the containers in the top levels: once by tags alone, and once with the container's own names. */
function pathSet(outline: Outline, keys: string[]): number[] {
  const paths = new Set(outline.slice(0, 1).map(({ name }) => name));
  const queue = outline.slice(0, 1).map((node) => ({ node, path: 0, level: 0 }));
  for (const { node, path, level } of queue) {
    if (level > 0 && holdsRunningText(node)) continue;
    const containers = node.children.filter(({ name }) => CONTAINER.test(name));
    const below = containers.length > 1 ? level + 1 : level;
    if (below > LEVELS) continue;
    for (const child of containers) {
      if (paths.size >= MAX_PATHS) break;
      paths.add(`${path}/${child.name}`).add(`${path}/${keys[child.index]}`);
      queue.push({ node: child, path: crc32(`${path}/${child.name}`), level: below });
    }
  }
  return hashes([...paths]);
}

/** What is inside an article belongs to the page, not to its template. */
function holdsRunningText({ children }: OutlineNode): boolean {
  return children.some(({ name, characters }) => characters > 0 && RUNNING_TEXT.test(name));
}

/** The common-paths distance: 1 less the share of the larger set that both have. */
export function distance(a: number[], b: number[]): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const difference = (a[i] as number) - (b[j] as number);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return a.length + b.length === 0 ? 0 : 1 - shared / Math.max(a.length, b.length);
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

function hashes(texts: string[]): number[] {
  return [...new Set(texts.map((text) => crc32(text)))].sort((a, b) => a - b);
}
