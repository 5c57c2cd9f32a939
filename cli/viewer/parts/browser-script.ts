/** These functions run in the browser. They are sent as their own source, so they may use nothing but each other. */

function loadParts(): void {
  for (const holder of document.querySelectorAll<HTMLElement>('[data-load]')) {
    fetchPart(holder.dataset.load as string).then(
      (part) => {
        holder.replaceWith(...part.childNodes);
        widenPictures();
      },
      () => holder.replaceChildren('The viewer did not answer. Is `sitefold serve` still running?'),
    );
  }
}

/** A page that runs on sideways keeps its scale, and opens at its first screen. */
function widenPictures(): void {
  for (const picture of document.querySelectorAll<HTMLElement>('.pane .picture')) {
    const pane = picture.parentElement as HTMLElement;
    picture.style.width = `${Number(picture.dataset.screens) * 100}%`;
    pane.scrollLeft = Number(picture.dataset.left) * pane.clientWidth;
  }
}

async function explainPicture(image: HTMLImageElement): Promise<void> {
  const answer = await fetchPart(image.src).catch(() => undefined);
  const message = document.createElement('p');
  message.className = 'alert';
  message.textContent = `The page has no picture: ${answer?.querySelector('.alert')?.textContent ?? 'the viewer did not send it.'}`;
  image.closest('.picture')?.replaceWith(message);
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
    const answer = await fetchPart('/_/progress').catch(() => undefined);
    if (!answer && shown.hasChildNodes()) {
      shown.innerHTML =
        '<p class="alert" role="alert">The viewer has stopped, so the progress is not known. Run <code>sitefold serve</code> again, or <code>sitefold status</code>.</p>';
    }
    const latest = answer?.querySelector<HTMLElement>('#progress');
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
    if (twin !== source && type !== 'pointermove') reveal(twin, type === 'click');
  }
}

/** On a phone the other pane may itself be off the screen, so a tap scrolls the window too. */
function reveal(twin: Element, isChosen: boolean): void {
  const pane = twin.closest('.pane') as Element;
  const [box, view] = [twin.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (box.top < view.top || box.bottom > view.bottom) pane.scrollBy(0, box.top - view.top - 16);
  if (box.right < view.left || box.left > view.right) pane.scrollBy(box.right - view.right + 16, 0);
  if (isChosen) pane.closest('.areas')?.scrollIntoView({ block: 'nearest' });
}

/** The browser restores a screen as it was left: with the next search typed in, and without the click that left it. */
function refreshOnReturn({ persisted }: PageTransitionEvent): void {
  if (!persisted) return;
  if (location.pathname === '/discovery') location.reload();
  else for (const form of document.forms) form.reset();
}

function prepareDiscovery(): void {
  const panel = document.querySelector<HTMLDetailsElement>('.profile');
  if (panel && matchMedia('(max-width: 45rem)').matches && !('wanted' in panel.dataset)) panel.open = false;
  for (const select of document.querySelectorAll<HTMLSelectElement>('[data-submits]')) {
    select.addEventListener('change', () => {
      sessionStorage.setItem('focus', select.name);
      select.form?.requestSubmit();
    });
    if (sessionStorage.getItem('focus') === select.name) select.focus();
  }
  sessionStorage.removeItem('focus');
  // A confirmation is true once, and not after a reload.
  const url = new URL(location.href);
  if (!url.searchParams.has('done')) return;
  url.searchParams.delete('done');
  history.replaceState(null, '', url);
}

function submitOnControlEnter({ target, key, ctrlKey, metaKey }: KeyboardEvent): void {
  if (key === 'Enter' && (ctrlKey || metaKey) && target instanceof HTMLTextAreaElement)
    target.form?.requestSubmit();
}

function start(): void {
  for (const type of ['pointermove', 'click', 'focusin']) document.addEventListener(type, tieAreas);
  document.addEventListener('keydown', submitOnControlEnter);
  addEventListener('pageshow', refreshOnReturn);
  const onError = ({ target }: Event): unknown =>
    target instanceof HTMLImageElement && explainPicture(target);
  document.addEventListener('error', onError, true);
  for (const image of document.querySelectorAll<HTMLImageElement>('.picture img'))
    if (image.complete && image.currentSrc && image.naturalWidth === 0) void explainPicture(image);
  prepareDiscovery();
  loadParts();
  void followProgress();
}

const FUNCTIONS = [
  loadParts,
  widenPictures,
  explainPicture,
  fetchPart,
  followProgress,
  tieAreas,
  reveal,
  refreshOnReturn,
  prepareDiscovery,
  submitOnControlEnter,
  start,
];

export const SCRIPT = `${FUNCTIONS.join('\n')}\nstart();\n`;
