/** These functions run in the browser. They are sent as their own source, so they may use nothing but each other. */

function loadParts(): void {
  for (const holder of document.querySelectorAll<HTMLElement>('[data-load]')) {
    fetchPart(holder.dataset.load as string).then(
      (part) => holder.replaceWith(...part.childNodes),
      () => holder.replaceChildren('The viewer did not answer. Is `sitefold serve` still running?'),
    );
  }
}

/** A failure comes as a whole screen, whose message is in its `main`. */
async function fetchPart(path: string): Promise<HTMLElement> {
  const { body } = new DOMParser().parseFromString(await (await fetch(path)).text(), 'text/html');
  return body.querySelector('main') ?? body;
}

async function followProgress(): Promise<void> {
  for (let shown = document.getElementById('progress'); shown; shown = document.getElementById('progress')) {
    await new Promise((resolve) => setTimeout(resolve, 1500));
    if (document.hidden) continue;
    const latest = (await fetchPart('/_/progress').catch(() => undefined))?.querySelector<HTMLElement>(
      '#progress',
    );
    if (latest && latest.dataset.stamp !== shown.dataset.stamp) return location.reload();
    if (latest && !latest.isEqualNode(shown)) shown.replaceWith(latest);
  }
}

/** Marks an area in the picture and in the text. Choosing it in one pane also brings it into the other's view. */
function tieAreas({ target, type }: Event): void {
  const source = (target as Element).closest?.('.areas [data-area]');
  if (!source) return;
  for (const marked of document.querySelectorAll('.marked')) marked.classList.remove('marked');
  for (const twin of document.querySelectorAll(`.areas [data-area="${source.getAttribute('data-area')}"]`)) {
    twin.classList.add('marked');
    const pane = twin.closest('.pane') as Element;
    const [box, view] = [twin.getBoundingClientRect(), pane.getBoundingClientRect()];
    const isCut = box.top < view.top || box.bottom > view.bottom;
    if (twin !== source && type !== 'pointermove' && isCut) pane.scrollBy(0, box.top - view.top - 16);
  }
}

function submitOnControlEnter({ target, key, ctrlKey, metaKey }: KeyboardEvent): void {
  if (key === 'Enter' && (ctrlKey || metaKey) && target instanceof HTMLTextAreaElement)
    target.form?.requestSubmit();
}

function start(): void {
  for (const type of ['pointermove', 'click', 'focusin']) document.addEventListener(type, tieAreas);
  document.addEventListener('keydown', submitOnControlEnter);
  loadParts();
  void followProgress();
}

export const SCRIPT = `${[loadParts, fetchPart, followProgress, tieAreas, submitOnControlEnter, start].join('\n')}\nstart();\n`;
