import { header } from '../../web/http/exchange.ts';
import { type Capture, FIELDS } from '../analysis/capture.ts';
import { countStalePage } from '../frontier/traps.ts';
import type { Entry } from '../lane-state/mail.ts';
import type { AnalysedDocument } from './page-analysis.ts';
import { followLinks, type Settled } from './settlement.ts';
import { copyKey, type FirstCopy } from './soft-404.ts';
import { digestOfStylesheets } from './stylesheets.ts';
import { passProbe } from './verdict.ts';
import type { OpenSite } from './visit.ts';

/** Gives the page its sequence number, archives it with what `build` must replay, and packs it. */
export async function keepDocument(
  open: OpenSite,
  entry: Entry,
  capture: Capture,
  document: AnalysedDocument,
): Promise<Settled> {
  const { turn, site } = open;
  const { output } = turn;
  const { exchange, fields } = capture;
  const { url, status, truncated } = exchange;
  const { page, optOuts, rendered, scripted } = document;
  const stale = await noteText(open, entry, document);
  const sequence = ++site.documents;
  const depth = Number(fields[FIELDS.depth] ?? (await turn.frontier.depthOf(entry)));
  site.blockPages = 0;
  passProbe(open);

  const failure = rendered?.result.kind === 'failed' ? rendered.result.reason : undefined;
  const replayed = turn.offline ? fields[FIELDS.scriptFailure] : undefined;
  const scriptFailure = replayed ? decodeURIComponent(replayed) : document.scriptFailure?.toWellFormed();
  const warc = output.archive(exchange, 'document', {
    [FIELDS.sequence]: String(sequence),
    [FIELDS.depth]: String(depth),
    ...(optOuts.length > 0 && { [FIELDS.optOuts]: optOuts.join(' ') }),
    ...(scripted !== undefined && { [FIELDS.scripted]: 'yes' }),
    ...(scriptFailure && { [FIELDS.scriptFailure]: encodeURIComponent(scriptFailure) }),
    ...(failure !== undefined && { [FIELDS.renderFailure]: encodeURIComponent(failure.toWellFormed()) }),
  });
  if (scripted !== undefined) output.archiveText('scripted-dom', url, 'text/html; charset=utf-8', scripted);
  foundTemplate(open, url, document);
  output.pack.addDocument(
    {
      ...page.head,
      url,
      sequence,
      depth,
      status,
      warc,
      truncated,
      optOuts,
      fetchedAt: exchange.date,
      contentType: header(exchange, 'content-type') ?? '',
      scripted: scripted !== undefined,
    },
    page.content,
  );
  output.count('documents');
  output.count(`layout.${page.head.layout}`);
  if (sequence === 1) output.count('sites');
  const row = rowOf(capture);
  if (scriptFailure) row.detail ??= `kept as it came, since its scripts failed: ${scriptFailure}`;
  return { row, kept: true, facts: page.facts, links: followLinks(entry, page.facts, stale) };
}

function rowOf({ exchange: { status, truncated, body }, fields }: Capture): Settled['row'] {
  if (fields[FIELDS.notModified]) return { outcome: 'ok', status: 304, detail: 'not modified' };
  if (!truncated) return { outcome: 'ok', status };
  const detail = `${truncated}: the first ${body.length} bytes are kept`;
  return { outcome: truncated === 'length' ? 'too_large' : 'truncated', status, detail };
}

/** Remembers the page's text, and says whether the site has had it before, numbers aside. */
async function noteText(
  { turn, site }: OpenSite,
  entry: Entry,
  { page: { facts } }: AnalysedDocument,
): Promise<boolean> {
  if (turn.offline) return false;
  const { table } = turn;
  const first = await table.get<FirstCopy>(copyKey(site.name, facts));
  if (!first) table.set(copyKey(site.name, facts), { url: entry.url, depth: entry.depth });
  const wordingKey = `wording ${site.name} ${facts.wordingDigest}`;
  const stale = (await table.get(wordingKey)) !== undefined;
  if (stale) countStalePage(site, entry, first?.url);
  else table.set(wordingKey, 1);
  return stale;
}

function foundTemplate(
  { turn, templates }: OpenSite,
  url: string,
  { page, rendered }: AnalysedDocument,
): void {
  const { settings } = turn;
  if (page.founded && rendered?.result.kind === 'boxes') {
    templates.found({
      template: page.founded,
      boxes: rendered.result.boxes,
      founderUrl: url,
      foundedAt: turn.clock.now(),
      coherence: settings.coherence,
      stylesheetsDigest: digestOfStylesheets(rendered.stylesheets),
    });
  } else if (
    page.head.layout === 'dom' &&
    settings.render !== 'never' &&
    templates.all.length >= settings.maxTemplatesPerSite
  ) {
    turn.output.count('limit.maxTemplatesPerSite');
  }
}
