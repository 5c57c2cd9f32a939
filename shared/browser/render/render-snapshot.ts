import type { Protocol } from 'puppeteer-core';
import type { Rect } from '../../page/layout/areas.ts';
import { BOX_TREE_VERSION, type Box, type BoxStyle, type BoxTree } from '../../page/layout/box-tree.ts';

export const SNAPSHOT_STYLES = [
  'display',
  'position',
  'float',
  'visibility',
  'overflow-y',
  'background-color',
  'background-image',
  'color',
  'font-size',
  'font-weight',
  'font-style',
  'text-decoration-line',
  'border-width',
  'direction',
  'writing-mode',
] as const;

type Computed = Record<(typeof SNAPSHOT_STYLES)[number], string>;
type Snapshot = Protocol.DOMSnapshot.CaptureSnapshotResponse;

const ELEMENT = 1;
const TEXT = 3;
const REPLACED = new Set(
  'img svg video audio canvas iframe frame object embed input select textarea progress meter math'.split(' '),
);
/** Nothing inside these is laid out as text of the page. */
const OPAQUE = new Set([...REPLACED, 'head', 'script', 'style', 'template']);
OPAQUE.delete('object');

export function boxTreeOf({ documents, strings }: Snapshot): BoxTree {
  const {
    nodes,
    layout,
    contentWidth = 0,
    contentHeight = 0,
  } = documents[0] as Snapshot['documents'][number];
  const { parentIndex = [], nodeType = [], nodeName = [], nodeValue = [] } = nodes;
  const generated = new Set(nodes.pseudoType?.index);
  const layoutOf = new Map(layout.nodeIndex.map((node, index) => [node, index] as const).reverse());
  const styles = new StyleTable(strings);
  const boxes: Box[] = [];
  const openBoxOf = new Map([[0, -1]]);
  for (const [node, type] of nodeType.entries()) {
    const parent = openBoxOf.get(parentIndex[node] ?? -1);
    if (parent === undefined || generated.has(node) || (type !== ELEMENT && type !== TEXT)) continue;
    const box: Box = { parent, name: (strings[nodeName[node] ?? -1] ?? '').toLowerCase() };
    if (type === TEXT) {
      box.characters = (strings[nodeValue[node] ?? -1] ?? '').replace(/\s+/g, '').length;
      if (box.characters === 0) continue;
    } else if (!OPAQUE.has(box.name)) openBoxOf.set(node, boxes.length);
    if (REPLACED.has(box.name)) box.replaced = true;
    const laidOut = layoutOf.get(node);
    if (laidOut !== undefined) {
      box.rect = rectOf(layout.bounds[laidOut] ?? []);
      box.style = styles.indexOf(layout.styles[laidOut] ?? []);
    }
    boxes.push(box);
  }
  const [width, height] = [Math.round(contentWidth), Math.round(contentHeight)];
  return { version: BOX_TREE_VERSION, width, height, styles: styles.list, boxes };
}

function rectOf(bounds: number[]): Rect {
  const [x = 0, y = 0, width = 0, height = 0] = bounds;
  const [left, top] = [Math.round(x) + 0, Math.round(y) + 0];
  return { x: left, y: top, width: Math.round(x + width) - left, height: Math.round(y + height) - top };
}

class StyleTable {
  readonly list: BoxStyle[] = [];
  readonly #indexes = new Map<string, number>();
  readonly #strings: string[];

  constructor(strings: string[]) {
    this.#strings = strings;
  }

  indexOf(values: number[]): number {
    const key = values.join();
    let index = this.#indexes.get(key);
    if (index === undefined) {
      const entries = SNAPSHOT_STYLES.map((name, at) => [name, this.#strings[values[at] ?? -1] ?? '']);
      index = this.list.push(styleOf(Object.fromEntries(entries))) - 1;
      this.#indexes.set(key, index);
    }
    return index;
  }
}

function styleOf(computed: Computed): BoxStyle {
  const { position, float, 'overflow-y': overflow } = computed;
  const widths = computed['border-width'].split(' ').map((width) => Math.ceil(Number.parseFloat(width)) || 0);
  const [top = 0, right = top, bottom = top, left = right] = widths;
  const background = colorOf(computed['background-color']);
  return {
    display: computed.display,
    placement:
      position === 'absolute' || position === 'fixed' ? position : float === 'none' ? 'flow' : 'float',
    visible: computed.visibility === 'visible',
    overflow:
      overflow === 'visible' ? overflow : overflow === 'hidden' || overflow === 'clip' ? 'clip' : 'scroll',
    ...(background && { background }),
    backgroundImage: computed['background-image'] !== 'none',
    color: colorOf(computed.color) ?? '#000000',
    fontSize: Number.parseFloat(computed['font-size']) || 0,
    fontWeight: Number(computed['font-weight']) || 400,
    italic: computed['font-style'] !== 'normal',
    underlined: computed['text-decoration-line'].includes('underline'),
    borders: [top, right, bottom, left],
    ...((computed.direction === 'rtl' || computed['writing-mode'].endsWith('-rl')) && { runsLeft: true }),
  };
}

/** A translucent colour is taken as laid over white. One from a wide colour space keeps only its lightness. */
function colorOf(css: string): string | undefined {
  const [first = 0, second = 0, third = 0, alpha = 1] =
    css.match(/(?<![a-z\d])-?[\d.]+(e-?\d+)?/g)?.map(Number) ?? [];
  if (alpha < 0.02) return undefined;
  const lightness = css.startsWith('ok') ? first * 255 : first * 2.55;
  const channels = css.startsWith('rgb')
    ? [first, second, third]
    : css.startsWith('color')
      ? [first * 255, second * 255, third * 255]
      : [lightness, lightness, lightness];
  const bytes = channels.map((channel) => Math.round(channel * alpha + 255 * (1 - alpha)));
  return `#${Buffer.from(Uint8ClampedArray.from(bytes)).toString('hex')}`;
}
