import { html } from 'hono/html';
import { InputError } from '../../../shared/errors.ts';
import { hasCrawl } from '../../../shared/hosts/local/folder-platform.ts';
import { readStatus } from '../../crawl-status.ts';
import type { Screen } from '../parts/frame.ts';
import { alert, type Content, facts, type Markup, moment, note, number } from '../parts/markup.ts';
import { outcomeList } from '../parts/outcomes.ts';
import type { ServedFolder } from '../served-folder.ts';

/** The script asks for this again and again, and loads the screen anew when the stamp changes. */
export async function progress(folder: ServedFolder): Promise<Markup> {
  const { stamp } = folder;
  return html`<div id="progress" data-stamp="${stamp}">${hasCrawl(folder.path) && (await crawlPanel(folder.path))}</div>`;
}

/** Stands in for every screen until there is a collection. */
export async function waitingScreen(folder: ServedFolder, path: string): Promise<Screen> {
  const title = path === '/' ? 'Overview' : 'Not published yet';
  const body = html`<h1>${title}</h1>${await progress(folder)}
    ${note('Documents, templates, discovery and SQL open here as soon as the crawl has published.')}`;
  return { title, body, status: path === '/' ? undefined : 503 };
}

async function crawlPanel(path: string): Promise<Content> {
  const status = await readStatus(path, undefined).catch((error) => {
    // The folder is made a moment before the crawl's first record.
    if (!(error instanceof InputError)) throw error;
    return undefined;
  });
  if (!status) return note('The crawl is starting.');
  const { state, interrupted, counts, round, startedAt, error } = status;
  if (state === 'published') return error && alert(error);
  const { documents = 0, waiting = 0, sites = 0, renders = 0 } = counts;
  const outcomes = Object.entries(counts).flatMap(([name, count]) =>
    name.startsWith('outcome.') && count > 0 ? { outcome: name.slice('outcome.'.length), count } : [],
  );
  const heading = interrupted
    ? 'Interrupted'
    : { crawling: 'Crawling', publishing: 'Publishing', failed: 'Failed' }[state];
  return html`<section class="card">
    <h2>${heading}</h2>
    ${note(`Started ${moment(startedAt)}. The figures are those of the last finished round.`)}
    ${interrupted && alert('No process is working on this crawl. Run the same command again to resume it.')}
    ${error && alert(error)}
    <progress aria-label="Pages fetched, of those known" max="${documents + waiting || 1}" value="${documents}"></progress>
    ${facts('tiles', [
      ['Fetched', number(documents)],
      ['Queued', number(waiting)],
      ['Sites', number(sites)],
      ['Renders', number(renders)],
      ['Round', number(round)],
    ])}
    ${outcomeList(outcomes.sort((a, b) => b.count - a.count))}
  </section>`;
}
