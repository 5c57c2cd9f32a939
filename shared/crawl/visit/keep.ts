import { header } from '../../web/http/exchange.ts';
import { type Capture, FIELDS } from '../analysis/capture.ts';
import type { Entry } from '../lane-state/messages.ts';
import type { AnalysedDocument } from './analyse.ts';
import type { OpenSite, Visited } from './open-site.ts';
import { digestOfStylesheets } from './stylesheets.ts';

/** Gives the page its sequence number, archives it with what `build` must replay, and packs it. */
export async function keepDocument(
  open: OpenSite,
  entry: Entry,
  capture: Capture,
  document: AnalysedDocument & { optOuts: string[] },
): Promise<Visited['row']> {
  const { turn, site } = open;
  const { output } = turn;
  const { exchange, fields } = capture;
  const { url, status, truncated } = exchange;
  const { page, optOuts, rendered, scripted } = document;
  const sequence = ++site.documents;
  const depth = Number(fields[FIELDS.depth] ?? (await turn.frontier.depthOf(entry)));

  const failure = rendered?.result.kind === 'failed' ? rendered.result.reason : undefined;
  const replayed = fields[FIELDS.scriptFailure];
  const scriptFailure = replayed ? decodeURIComponent(replayed) : document.scriptFailure?.toWellFormed();
  const isStillGrowing = document.isStillGrowing || fields[FIELDS.stillGrowing] !== undefined;
  const warc = output.archive(exchange, 'document', {
    [FIELDS.sequence]: String(sequence),
    [FIELDS.depth]: String(depth),
    ...(optOuts.length > 0 && { [FIELDS.optOuts]: optOuts.join(' ') }),
    ...(scripted !== undefined && { [FIELDS.scripted]: 'yes' }),
    ...(isStillGrowing && { [FIELDS.stillGrowing]: 'yes' }),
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
  if (isStillGrowing) row.detail ??= 'it was still growing at the limit on scrolling';
  return row;
}

function rowOf({ exchange: { status, truncated, body }, fields }: Capture): Visited['row'] {
  if (fields[FIELDS.notModified]) return { outcome: 'ok', status: 304, detail: 'not modified' };
  if (!truncated) return { outcome: 'ok', status };
  const detail = `${truncated}: the first ${body.length} bytes are kept`;
  return { outcome: truncated === 'length' ? 'too_large' : 'truncated', status, detail };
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
      foundedAt: turn.task.platform.clock.now(),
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
