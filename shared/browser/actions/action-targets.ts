import { select } from 'cheerio-select';
import { Document, Element as Tag, Text as TextNode } from 'domhandler';
import { appendChild } from 'domutils';
import type { JSHandle, Page } from 'puppeteer-core';
import { resultSelectors } from '../../page/results/result-selectors.ts';

/** The page has nothing for an action to act on. */
export class NoElementError extends Error {
  override readonly name: string = 'NoElementError';
}

type Mirrored =
  | [parent: number, text: string]
  | [parent: number, name: string, attributes: Record<string, string>, isVisible: boolean];

/** The live elements that match a jQuery selector. */
export async function matchesOf(page: Page, selector: string): Promise<JSHandle<Element[]>> {
  try {
    return await page.evaluateHandle((css) => Array.from(document.querySelectorAll(css)), selector);
  } catch {
    return matchesInMirror(page, selector);
  }
}

/** The browser knows no `:eq` or `:contains`, so they are matched on a copy, by the code that matches in rows. */
async function matchesInMirror(page: Page, selector: string): Promise<JSHandle<Element[]>> {
  await using nodes = await page.evaluateHandle(listNodes);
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
    ...resultSelectors(root, page.url()),
    visible: (copy: unknown): boolean => shown.has(copy),
    hidden: (copy: unknown): boolean => !shown.has(copy),
  };
  const matched = select(selector, root as never, { pseudos } as never).map((copy) => places.get(copy) ?? 0);
  return await nodes.evaluateHandle((all, wanted) => wanted.map((place) => all[place] as Element), matched);
}

function listNodes(): Node[] {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  const nodes: Node[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

function describeNodes(nodes: Node[]): Mirrored[] {
  const places = new Map<Node | null, number>(nodes.map((node, place) => [node, place]));
  return nodes.map((node) => {
    const parent = places.get(node.parentNode) ?? -1;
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
