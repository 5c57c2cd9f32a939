import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Context, type Handler, Hono } from 'hono';
import { html } from 'hono/html';
import { HTTPException } from 'hono/http-exception';
import { InputError, messageOf } from '../../shared/errors.ts';
import { areasView } from './areas/areas-view.ts';
import { regionOf } from './areas/regions.ts';
import { ACTIONS, type Action } from './discovery/actions.ts';
import { awaitSearch, openResult, showDiscovery, submitForm } from './discovery/handlers.ts';
import { documentScreen, pathOfUrl, readDocument } from './documents/document.ts';
import { documentsScreen } from './documents/documents.ts';
import { ownOriginOnly, protectiveHeaders } from './guards.ts';
import { SCRIPT } from './parts/browser-script.ts';
import { frame, ICON, type Screen } from './parts/frame.ts';
import { address, alert, documentPath } from './parts/markup.ts';
import { STYLESHEET } from './parts/stylesheet.ts';
import { overviewScreen } from './screens/overview.ts';
import { progress, waitingScreen } from './screens/progress.ts';
import { csvDownload, sqlScreen } from './screens/sql-box.ts';
import { tablesScreen } from './screens/tables.ts';
import { templatesScreen } from './screens/templates.ts';
import type { Edition, ServedFolder } from './served-folder.ts';

type View = (edition: Edition, request: Context['req'], context: Context) => Promise<Screen | Response>;

const ASSETS: [name: string, type: string, text: string][] = [
  ['viewer.css', 'text/css', STYLESHEET],
  ['viewer.js', 'text/javascript', SCRIPT],
  ['icon.svg', 'image/svg+xml', ICON],
];

/** The collection may be anyone's, so its report gets no more rights than a crawled page. */
const REPORT_HEADERS = {
  'content-security-policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  // The HTML standard refuses to load a sandboxed page that has an opener policy.
  'cross-origin-opener-policy': 'unsafe-none',
};

/** The paths under `/_/` are the screens' own parts, and no promise to anyone. */
export function createRoutes(folder: ServedFolder): Hono {
  const show = async (context: Context, screen: Screen): Promise<Response> =>
    context.html(await frame(folder.name, context.req.path, screen), screen.status);
  const published =
    (view: View): Handler =>
    async (context) => {
      const edition = await folder.edition();
      const answer = edition
        ? await view(edition, context.req, context)
        : await waitingScreen(folder, context.req.path);
      return answer instanceof Response ? answer : show(context, answer);
    };

  const app = new Hono().use(protectiveHeaders, ownOriginOnly);
  const get = (path: string, view: View): unknown => app.get(path, published(view));

  get('/', ({ collection }, request) => overviewScreen(folder, collection, request.query()));
  get('/documents', ({ collection }, request) => documentsScreen(collection, request.query()));
  get('/documents/:id', async ({ collection }, request, context) => {
    const document = await readDocument(collection, request.param('id'));
    return request.param('id') === document.doc_key
      ? documentScreen(collection, document, request.query())
      : context.redirect(address(documentPath(document.doc_key), request.query()));
  });
  get('/templates', ({ collection }, request) => templatesScreen(collection, request.query()));
  get('/tables', ({ collection }, request) => tablesScreen(collection, request.query()));
  get('/discovery', ({ collection, search }, _, context) =>
    showDiscovery(search(), Boolean(collection.manifest.settings.discovery), context),
  );
  get('/sql', ({ collection }, request) => {
    const answer = request.query('format') === 'csv' ? csvDownload : sqlScreen;
    return answer(collection, request.query('q'), request.raw.signal);
  });

  get('/_/report', async ({ collection }, _, context) =>
    context.html(await readFile(join(collection.folder, 'report.html'), 'utf8'), 200, REPORT_HEADERS),
  );
  get('/_/areas/:id', async ({ collection, drawings }, request, context) =>
    context.html(await areasView(drawings, await readDocument(collection, request.param('id')))),
  );
  get('/_/pictures/:id', async ({ collection, drawings }, request) => {
    const document = await readDocument(collection, request.param('id'));
    const png = await drawings.picture(document, regionOf(request.query()), request.raw.signal);
    return new Response(Buffer.from(png), { headers: { 'content-type': 'image/png' } });
  });
  get('/_/document', async ({ collection }, request, context) =>
    context.redirect(await pathOfUrl(collection, request.query('url'))),
  );
  get('/_/discovery/search', ({ search }, _, context) => awaitSearch(search(), context));
  get('/_/discovery/open', async ({ collection, search }, _, context) =>
    context.redirect(await pathOfUrl(collection, await openResult(search(), context))),
  );
  for (const action of Object.keys(ACTIONS) as Action[]) {
    app.post(
      `/_/discovery/${action}`,
      published(({ search }, _, context) => submitForm(search(), action, context)),
    );
  }
  app.get('/_/progress', async (context) => context.html(await progress(folder)));
  for (const [name, type, text] of ASSETS) {
    app.get(`/_/${name}`, (context) => context.body(text, 200, { 'content-type': `${type}; charset=utf-8` }));
  }

  app.notFound((context) =>
    show(context, failure(new HTTPException(404, { message: 'The viewer has no such page.' }))),
  );
  app.onError((error, context) => show(context, failure(error)));
  return app;
}

function failure(error: Error): Screen {
  const [status, title] =
    error instanceof HTTPException && error.status === 404
      ? ([404, 'Not found'] as const)
      : error instanceof InputError
        ? ([400, 'That did not work'] as const)
        : ([500, 'Something went wrong'] as const);
  return { status, title, body: html`<h1>${title}</h1>${alert(messageOf(error))}` };
}
