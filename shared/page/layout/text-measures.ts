import { attributesOf, BLOCK_TAGS, type Outline, type OutlineNode, TEXT } from './outline.ts';

/** Sums over each node's visible subtree, by index in the outline. */
export interface Measures {
  characters: Float64Array;
  /** Characters inside links. */
  linked: Float64Array;
  links: Float64Array;
  /** Characters outside links, in blocks as long as a sentence. */
  prose: Float64Array;
  /** The prose of the blocks that start before a node. */
  proseBefore: Float64Array;
}

const SENTENCE = 60;

export function measure(outline: Outline, hidden: OutlineNode[]): Measures {
  const column = (): Float64Array => new Float64Array(outline.length);
  const [characters, linked, links, prose, run] = [column(), column(), column(), column(), column()];
  const proseBefore = new Float64Array(outline.length + 1);
  const isHidden = new Uint8Array(outline.length);
  for (const { index, end } of hidden) isHidden.fill(1, index, end);
  for (let index = outline.length - 1; index >= 0; index--) {
    if (isHidden[index]) continue;
    const node = outline[index] as OutlineNode;
    if (node.name === TEXT) characters[index] = run[index] = node.characters;
    else if (node.name === 'a' && attributesOf(node).href !== undefined) {
      linked[index] = characters[index] as number;
      links[index] = 1;
      if (prose[index]) proseBefore.fill(0, index + 1, node.end + 1);
      run[index] = prose[index] = 0;
    } else if (BLOCK_TAGS.has(node.name)) {
      if ((run[index] as number) >= SENTENCE) proseBefore[index + 1] = run[index] as number;
      add(prose, index, proseBefore[index + 1]);
      run[index] = 0;
    }
    const parent = node.parent?.index;
    if (parent === undefined) continue;
    add(characters, parent, characters[index]);
    add(linked, parent, linked[index]);
    add(links, parent, links[index]);
    add(prose, parent, prose[index]);
    add(run, parent, run[index]);
  }
  for (let index = 1; index <= outline.length; index++) add(proseBefore, index, proseBefore[index - 1]);
  return { characters, linked, links, prose, proseBefore };
}

export function add(sums: Float64Array, index: number, amount = 0): void {
  sums[index] = (sums[index] as number) + amount;
}
