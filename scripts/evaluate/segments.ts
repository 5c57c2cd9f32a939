import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { areaAt } from '../../shared/page/layout/areas.ts';
import { domAreas } from '../../shared/page/layout/dom-areas.ts';
import {
  attributesOf,
  BLOCK_TAGS,
  type OutlineNode,
  outlineOf,
  TEXT,
} from '../../shared/page/layout/outline.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { readSavedPage, type SavedPage, SavedRenders } from '../labelled/saved-pages.ts';
import { verdict } from './cache.ts';

interface Score {
  precision: number;
  recall: number;
  f1: number;
}

/** Names the block that a text node is in. */
type Cut = (text: OutlineNode) => unknown;

/** The labels stay in each DOM, but the browser must not see them: the pages' own CSS draws a frame round each. */
async function labelledPages(data: string): Promise<SavedPage[]> {
  const root = join(data, 'kreuzer-segments');
  const paths = (await readdir(root, { recursive: true }))
    .filter((path) => path.endsWith('.blocks.html'))
    .sort();
  const pages = await Promise.all(paths.map((path) => readSavedPage(root, path)));
  return pages.map((page) => ({ ...page, html: page.html.replaceAll(' data-block', ' data-unread') }));
}

/** B-cubed over the visible characters that volunteers put in a block, against their finest blocks, averaged over pages. */
export async function evaluateSegments(data: string): Promise<string> {
  const renders = new SavedRenders();
  const scores = new Map<string, Score[]>();
  try {
    for (const page of await labelledPages(data)) {
      const { areas } = await renders.layOut(page, [], settingsSchema.parse({}));
      const plain = domAreas(page.dom);
      const texts = outlineOf(page.dom).filter(
        (node) => node.name === TEXT && labelledBlock(node) && verdict(areas, node.dom) !== 'hidden',
      );
      const cuts: Record<string, Cut> = {
        'Rendered areas': ({ dom }) => areaAt(areas, dom),
        'DOM-only areas': ({ dom }) => areaAt(plain, dom),
        'Largest elements of up to 800 characters': (text) => elementUpTo(text, 800),
        'One block a page': () => 0,
      };
      for (const [name, cut] of Object.entries(cuts)) {
        scores.set(name, [...(scores.get(name) ?? []), bCubed(texts, labelledBlock, cut)]);
      }
    }
  } finally {
    await renders.close();
  }
  return table(scores);
}

/** The separators' weights were chosen on the pages at even positions. */
function table(scores: Map<string, Score[]>): string {
  const mean = (list: Score[], key: keyof Score): string => {
    const values = list.map((score) => score[key]).filter((value) => !Number.isNaN(value));
    return (values.reduce((sum, value) => sum + value, 0) / values.length).toFixed(3);
  };
  const rows = [...scores].map(([name, all]) => {
    const unseen = all.filter((_, position) => position % 2 === 1);
    return `| ${name} | ${mean(all, 'precision')} | ${mean(all, 'recall')} | ${mean(all, 'f1')} | ${mean(unseen, 'f1')} |`;
  });
  const head = '| Cut | Precision | Recall | F1 | F1 on the half kept out of tuning |';
  return [head, '| --- | --- | --- | --- | --- |', ...rows].join('\n');
}

function labelledBlock(text: OutlineNode): OutlineNode | undefined {
  let node = text.parent;
  while (node && attributesOf(node)['data-block'] === undefined) node = node.parent;
  return node;
}

/** A DOM-only cut that aims at this score alone. */
function elementUpTo(text: OutlineNode, characters: number): OutlineNode {
  let node = text;
  while (node.parent && (node.parent.characters <= characters || !BLOCK_TAGS.has(node.name)))
    node = node.parent;
  return node;
}

function bCubed(texts: OutlineNode[], truth: Cut, found: Cut): Score {
  const size = (nodes: OutlineNode[]): number => nodes.reduce((sum, node) => sum + node.characters, 0);
  const purity = (outer: Cut, inner: Cut): number => {
    let sum = 0;
    for (const block of Map.groupBy(texts, outer).values()) {
      const whole = size(block);
      for (const shared of Map.groupBy(block, inner).values()) sum += size(shared) ** 2 / whole;
    }
    return sum / size(texts);
  };
  const [precision, recall] = [purity(found, truth), purity(truth, found)];
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}
