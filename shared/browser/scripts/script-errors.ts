import type { HTTPRequest, Page } from 'puppeteer-core';
import { messageOf } from '../../errors.ts';

const MOST_CHARACTERS = 300;

/** Gives what first went wrong for a page's scripts. A file that did not load explains the exceptions that follow. */
export function watchErrors(page: Page): () => string | undefined {
  let unloaded: string | undefined;
  let thrown: string | undefined;
  const note = (request: HTTPRequest, what: string): void => {
    if (/^(script|xhr|fetch)$/.test(request.resourceType())) unloaded ??= `${request.url()} ${what}`;
  };
  page.on('pageerror', (error) => {
    thrown ??= `a script threw: ${messageOf(error).split('\n', 1)[0]}`;
  });
  page.on('requestfailed', (request) => note(request, 'did not load'));
  page.on('response', (response) => {
    const [request, status] = [response.request(), response.status()];
    const isScript = request.resourceType() === 'script';
    // Data that does not exist is how an application learns that its page does not.
    if (status >= 400 && (isScript || (status !== 404 && status !== 410))) note(request, `answers ${status}`);
    else if (isScript && status === 200 && /html/i.test(response.headers()['content-type'] ?? ''))
      note(request, 'answers with a page');
  });
  return () => (unloaded ?? thrown)?.slice(0, MOST_CHARACTERS);
}
