/** These run in the page, so they refer to nothing outside themselves. */

/**
 * Scrolls the page, and its largest panes that scroll by themselves, to the end. It goes a screen a frame, so that
 * whatever waits to be seen is seen. Says whether anything moved.
 */
export async function scrollDown(): Promise<boolean> {
  const [MOST_SCREENS, MOST_PANES, LEAST_HEIGHT, FRAME_MS] = [60, 3, 100, 50];
  const state = window as { sitefoldLinks?: Set<string> };
  const links = state.sitefoldLinks ?? new Set<string>();
  state.sitefoldLinks = links;
  const roomOf = (pane: Element): number => pane.scrollHeight - pane.clientHeight - pane.scrollTop;
  const panes = Array.from(document.querySelectorAll('body, body *'))
    .filter((pane) => pane.clientHeight >= LEAST_HEIGHT && roomOf(pane) > 1)
    .filter((pane) => /auto|scroll/.test(getComputedStyle(pane).overflowY))
    .sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)
    .slice(0, MOST_PANES);
  let hasMoved = false;
  for (const pane of [document.scrollingElement ?? document.documentElement, ...panes]) {
    // What is added meanwhile is for the next call, so that the caller can count and stop.
    const end = pane.scrollHeight - pane.clientHeight;
    for (let screen = 1; pane.scrollTop < end - 1 && screen <= MOST_SCREENS; screen++) {
      for (const link of Array.from(document.links)) links.add(link.href);
      const from = pane.scrollTop;
      const top = screen === MOST_SCREENS ? end : Math.min(end, from + pane.clientHeight);
      pane.scrollTo({ top, behavior: 'instant' });
      if (pane.scrollTop === from) break;
      hasMoved = true;
      await new Promise((resolve) => {
        requestAnimationFrame(() => setTimeout(resolve));
        setTimeout(resolve, FRAME_MS);
      });
    }
  }
  return hasMoved;
}

/** The links that scrolling passed and that are gone again: a long list may keep only the rows in view. */
export function passedLinks(): string[] {
  const passed = new Set((window as { sitefoldLinks?: Set<string> }).sitefoldLinks);
  for (const link of Array.from(document.links)) passed.delete(link.href);
  return [...passed];
}
