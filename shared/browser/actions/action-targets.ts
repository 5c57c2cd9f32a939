import { select } from 'cheerio-select';
import { Document, Element as Tag, Text as TextNode } from 'domhandler';
import { appendChild } from 'domutils';
import type { Frame, JSHandle } from 'puppeteer-core';
import { resultSelectors } from '../../page/results/result-selectors.ts';

/** The page has nothing for an action to act on. */
export class NoElementError extends Error {
  override readonly name: string = 'NoElementError';
}

type Mirrored =
  | [parent: number, text: string]
  | [parent: number, name: string, attributes: Record<string, string>, isVisible: boolean];

/** A frame's live elements that match a jQuery selector, with those in its open shadow trees. */
export async function matchesOf(frame: Frame, selector: string): Promise<JSHandle<Element[]>> {
  const native: JSHandle = await frame.evaluateHandle(nativeMatches, selector);
  if (await native.evaluate((found) => found !== undefined)) return native as JSHandle<Element[]>;
  await native.dispose();
  return matchesInMirror(frame, selector);
}

/** Runs in the page. Gives nothing where the browser's own search does not suffice. */
function nativeMatches(selector: string): Element[] | undefined {
  try {
    const found = Array.from(document.querySelectorAll(selector));
    const isShown = found.some((element) => element.checkVisibility());
    return isShown || !Array.from(document.querySelectorAll('*')).some(({ shadowRoot }) => shadowRoot)
      ? found
      : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The browser knows no `:eq` or `:contains`, and its selectors stop at a shadow tree. They are matched on a copy,
 * by the code that matches in rows.
 */
async function matchesInMirror(frame: Frame, selector: string): Promise<JSHandle<Element[]>> {
  await using nodes = await frame.evaluateHandle(listNodes);
  const root = new Document([]);
  const copies: (Tag | TextNode)[] = [];
  const shown = new Set<unknown>();
  for (const [parent, name, attributes, isVisible] of await nodes.evaluate(describeNodes)) {
    const copy = attributes ? new Tag(name, attributes) : new TextNode(name);
    appendChild((copies[parent] as Tag | undefined) ?? root, copy);
    copies.push(copy);
    if (isVisible) shown.add(copy);
  }
  const places = new Map<unknown, number>(copies.map((copy, place) => [copy, place]));
  const pseudos = {
    ...resultSelectors(root, frame.url()),
    visible: (copy: unknown): boolean => shown.has(copy),
    hidden: (copy: unknown): boolean => !shown.has(copy),
  };
  const matched = select(selector, root as never, { pseudos } as never).map((copy) => places.get(copy) ?? 0);
  return await nodes.evaluateHandle((all, wanted) => wanted.map((place) => all[place] as Element), matched);
}

/** In document order, with a shadow tree at the start of its host. */
function listNodes(): Node[] {
  const nodes: Node[] = [];
  const pending: Node[] = [document.documentElement];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node instanceof Element || node instanceof Text) nodes.push(node);
    const inShadow = Array.from((node as Element).shadowRoot?.childNodes ?? []);
    for (const child of [...inShadow, ...Array.from(node.childNodes)].reverse()) pending.push(child);
  }
  return nodes;
}

function describeNodes(nodes: Node[]): Mirrored[] {
  const places = new Map<Node | null, number>(nodes.map((node, place) => [node, place]));
  return nodes.map((node) => {
    const parent =
      places.get(node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentNode) ?? -1;
    if (!(node instanceof Element)) return [parent, node.textContent ?? ''];
    return [
      parent,
      node.localName,
      Object.fromEntries(Array.from(node.attributes, (a) => [a.name, a.value])),
      node.checkVisibility(),
    ];
  });
}

/** Runs in the page. */
export function firstUsable(elements: Element[]): Element | undefined {
  return elements.find(
    (element) =>
      element.checkVisibility({ visibilityProperty: true }) &&
      element.getClientRects().length > 0 &&
      !element.matches(':disabled, [aria-disabled=true]'),
  );
}

/**
 * Runs in the page. An element is known again by its identity, or after a new rendering by its words and target.
 * Gives the first visible one that is not known, and its key.
 */
export function firstUnclicked(elements: Element[], history: string[]): { element?: Element; key?: string } {
  const state = window as { sitefoldClicked?: WeakSet<Element> };
  state.sitefoldClicked ??= new WeakSet();
  const labels = elements.map((element) => `${element.textContent?.trim()} ${element.getAttribute('href')}`);
  for (const [place, element] of elements.entries()) {
    const twins = labels.flatMap((label, at) => (label === labels[place] ? [at] : []));
    const key = `${labels[place]} ${twins.indexOf(place)}/${twins.length}`;
    const isKnown = state.sitefoldClicked.has(element) || history.includes(key);
    if (isKnown || !element.checkVisibility({ visibilityProperty: true })) continue;
    state.sitefoldClicked.add(element);
    return { element, key };
  }
  return {};
}
