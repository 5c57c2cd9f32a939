import { hash } from 'node:crypto';
import { decodePage } from '../../page/dom/decode.ts';
import { isArchive } from '../../schema/manifest.ts';
import { type Refusal, STYLESHEET_DETAIL } from '../../schema/refusals.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import { stylesheetImports } from '../../templates/stylesheets.ts';
import { decodeBody, header, isSuccess, redirectTarget } from '../../web/http/exchange.ts';
import { normalizeUrl, siteOf } from '../../web/urls.ts';
import { seenKey } from '../frontier/frontier.ts';
import type { FetchProgress } from '../lane-state/messages.ts';
import type { Turn } from './turn-context.ts';

interface StoredStylesheet extends FetchProgress {
  done?: boolean;
  /** The archived response or, in the first version of the state, an attachment. */
  css?: Locator;
  redirect?: string;
}

const MOST_PER_PAGE = 60;
const MOST_REDIRECTS = 5;
/** These give only `@font-face` rules, and a render loads no web font. */
const FONT_SERVICE =
  /^https?:\/\/(fonts\.(googleapis\.com|bunny\.net|cdnfonts\.com)\/css|(use|p)\.typekit\.net\/|(fast\.fonts\.net|cloud\.typography\.com|hello\.myfonts\.net|api\.fontshare\.com)\/)/;

const stylesheetKey = keysOf<StoredStylesheet>('stylesheet');

/** CSS by URL for the given stylesheets and those that they import. The lane fetches and archives each once, whichever sites name it. */
export async function loadStylesheets(turn: Turn, urls: readonly string[]): Promise<Record<string, string>> {
  const loaded: Record<string, string> = {};
  const tried = new Set<string>();
  const loadFromHost = async (sheets: string[]): Promise<void> => {
    for (const url of sheets) {
      const css = await cssOf(turn, url);
      if (css !== undefined) loaded[url] = css;
    }
  };
  for (let named = urls; named.length > 0; ) {
    const wanted = [...new Set(named.flatMap((url) => normalizeUrl(url) ?? []))]
      .filter((url) => !tried.has(url) && !FONT_SERVICE.test(url))
      .slice(0, MOST_PER_PAGE - tried.size);
    for (const url of wanted) tried.add(url);
    const loads = [...Map.groupBy(wanted, siteOf).values()].map(loadFromHost);
    // When one is postponed, no request of the others may outlast the turn.
    await Promise.allSettled(loads);
    await Promise.all(loads);
    named = wanted.flatMap((url) => stylesheetImports(loaded[url] ?? '', url));
  }
  return loaded;
}

export function digestOfStylesheets(stylesheets: Record<string, string>): string {
  return hash('sha1', JSON.stringify(Object.entries(stylesheets).sort()));
}

async function cssOf(turn: Turn, start: string): Promise<string | undefined> {
  let url: string | undefined = start;
  for (let hops = 0; url !== undefined && hops <= MOST_REDIRECTS; hops++) {
    const next: string = url;
    const stored: StoredStylesheet = await turn.table.work.once(stylesheetKey(next), () =>
      storedStylesheet(turn, next),
    );
    if (stored.css) return readCss(turn, stored.css);
    url = stored.redirect;
  }
  return undefined;
}

async function readCss({ output, settings }: Turn, at: Locator): Promise<string | undefined> {
  if (!isArchive(at.key)) return output.attached<string>(at);
  const exchange = await output.archived(at);
  const body = exchange && decodeBody(exchange, settings.maxBodyBytes);
  if (exchange && body?.kind === 'ok')
    return decodePage(body.bytes, header(exchange, 'content-type'), exchange.url).text;
  return undefined;
}

async function storedStylesheet(turn: Turn, url: string): Promise<StoredStylesheet> {
  const { table, output, source } = turn;
  const stored = (await table.get(stylesheetKey(url))) ?? {};
  if (stored.done) return stored;
  table.set(stylesheetKey(url), stored);
  const result = await source.fetch({ url }, { kind: 'resource', progress: stored, isAsset: true });
  stored.done = 'exchange' in result || !(await source.givenUp(siteOf(url)));

  let row: Refusal;
  if ('outcome' in result) {
    row = { ...result, detail: `${STYLESHEET_DETAIL}${result.detail ? `: ${result.detail}` : ''}` };
  } else {
    const { exchange } = result;
    const warc = output.archive(exchange, 'stylesheet');
    output.pack.addStylesheet({ url, warc });
    stored.redirect = redirectTarget(exchange);
    if (isSuccess(exchange)) stored.css = warc;
    const failed = exchange.status >= 400;
    row = {
      outcome: failed ? 'http_error' : 'stylesheet',
      status: exchange.status,
      detail: failed ? STYLESHEET_DETAIL : undefined,
    };
  }
  // A page may name another page as its stylesheet; that URL's row is the page's.
  if (!(await table.get(seenKey(url)))) source.recordResource(url, row);
  return stored;
}
