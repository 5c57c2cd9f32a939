/** Runs in the page, so it refers to nothing outside itself. Gives the time since the DOM last changed. */
export function stillFor(): number {
  const state = window as { sitefoldChangedAt?: number };
  const note = (): void => {
    state.sitefoldChangedAt = performance.now();
  };
  if (state.sitefoldChangedAt === undefined) {
    note();
    new MutationObserver(note).observe(document, { subtree: true, childList: true, characterData: true });
  }
  return performance.now() - (state.sitefoldChangedAt ?? 0);
}

export interface Glance {
  characters: number;
  isLoading: boolean;
}

/** Runs in the page. `loading` is the pattern of a line that says so. */
export function glance(loading: string): Glance {
  // biome-ignore lint/performance/useDomNodeTextContent: textContent would count the scripts
  const text = document.body?.innerText.trim() ?? '';
  const pattern = new RegExp(loading, 'iu');
  return {
    characters: text.length,
    isLoading: text.split('\n').some((line) => line.length < 80 && pattern.test(line)),
  };
}

/**
 * Runs in the page. Gives markup that looks, with scripts off, as the page does now: open shadow trees are put
 * in place, rules that scripts inserted are written out, and what stood in for the scripts is gone.
 */
export function serializeDom(): string {
  const copy = document.implementation.createHTMLDocument('');
  const rulesOf = (sheet: CSSStyleSheet): string =>
    Array.from(sheet.cssRules, (rule) => rule.cssText).join('\n');
  const childrenOf = (node: Node): Node[] => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length > 0 ? assigned : Array.from(((node as Element).shadowRoot ?? node).childNodes);
  };
  const root = copy.importNode(document.documentElement, false);
  const pending: [Node, Node][] = [[document.documentElement, root]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [source, target] = next;
    for (const child of childrenOf(source)) {
      const isScopedStyle = child.nodeName === 'STYLE' && child.getRootNode() !== document;
      if (child.nodeName === 'NOSCRIPT' || isScopedStyle) continue;
      const twin = target.appendChild(copy.importNode(child, false));
      if (child instanceof HTMLStyleElement && child.sheet && !child.textContent?.trim()) {
        twin.textContent = rulesOf(child.sheet).replaceAll('</', '<\\/');
      } else pending.push([child, twin]);
    }
  }
  return (document.compatMode === 'BackCompat' ? '' : '<!DOCTYPE html>') + root.outerHTML;
}
