/** Whether a page that could be read belongs in the collection. */

import { decodeBody } from '../../web/http/exchange.ts';
import { isTdmReserved, parseTdmRep } from '../../web/robots/directives.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import { type Capture, FIELDS, packCapture } from '../analysis/capture.ts';
import { growingPath } from '../frontier/traps.ts';
import type { Entry } from '../lane-state/mail.ts';
import { isSuccess, type Refusal } from './polite-fetch.ts';
import { followLinks, type Settled } from './settlement.ts';
import { isMissingPage } from './soft-404.ts';
import { obtain } from './source.ts';
import type { OpenSite } from './visit.ts';

const BLOCK_PAGES_BEFORE_PAUSING = 3;
const TDM_BYTES = 64 << 10;

export async function judgePage(
  open: OpenSite,
  entry: Entry,
  { exchange, fields }: Capture,
  facts: PageFacts,
): Promise<Refusal | { optOuts: string[] }> {
  const { turn, site, scope } = open;
  const { languages, skipOptOuts } = turn.settings;
  // A document of Sitefold's own archive has been judged by the crawl that could ask the site.
  const replayed = fields[FIELDS.use] === 'document';
  if (!replayed) {
    if (facts.blocked) return { outcome: 'blocked' };
    if (!isSuccess(exchange)) return { outcome: 'http_error' };
    if (await isMissingPage(open, entry, facts)) return { outcome: 'soft_404' };
    if (scope.probe && !site.passedProbe && facts.language !== scope.probe.language)
      return { outcome: 'probed' };
    if (facts.noindex) return { outcome: 'noindex' };
  }
  // A page with too little text to tell, such as a frameset, is in no other language.
  if (languages.length > 0 && facts.language !== 'und' && !languages.includes(facts.language)) {
    return { outcome: 'other_language', detail: facts.language };
  }
  const sitewide = replayed ? fields[FIELDS.optOuts]?.split(' ') : await sitewideOptOuts(open, entry.url);
  const optOuts = [...new Set([...facts.optOuts, ...((!facts.liftsReservation && sitewide) || [])])].sort();
  // `noimageai` is about the page's images, which are not collected.
  const refusing = optOuts.filter((optOut) => optOut !== 'noimageai');
  return skipOptOuts && refusing.length > 0
    ? { outcome: 'opted_out', detail: refusing.join(' ') }
    : { optOuts };
}

/** What follows from a page that is not kept. One that asked not to be, or was filtered, is not archived either. */
export function noteRefusal(
  open: OpenSite,
  { entry, capture, row, facts }: { entry: Entry; capture: Capture; row: Refusal; facts?: PageFacts },
): Settled {
  const { turn, site } = open;
  if (facts && ['noindex', 'opted_out', 'other_language', 'probed'].includes(row.outcome)) {
    if (row.outcome === 'probed') noteProbe(open, entry, capture);
    else passProbe(open);
    return { row, facts, links: followLinks(entry, facts, false) };
  }
  turn.output.archive(capture.exchange, 'evidence');
  if (row.outcome === 'blocked' && ++site.blockPages >= BLOCK_PAGES_BEFORE_PAUSING && !turn.offline) {
    site.closed = {
      outcome: 'blocked',
      detail: `not fetched: the host sent ${site.blockPages} block pages in a row`,
    };
  }
  if (row.outcome === 'soft_404') {
    // Its links are not followed, but a path that they would make grow is still worth naming.
    for (const url of facts?.follow ?? []) {
      const trap = url.startsWith(entry.url) && url !== entry.url && growingPath(url, 1);
      if (trap && !turn.table.loaded(`url ${url}`)) turn.output.addFetch(url, trap);
    }
  }
  return { row };
}

/** The pages that were held back during the probe are settled again, with no second fetch. */
export function passProbe({ site, scope }: OpenSite): void {
  if (!scope.probe || site.passedProbe) return;
  site.passedProbe = true;
  site.held.push(...(site.probed ?? []));
  site.probed = undefined;
}

function noteProbe({ turn, site, scope }: OpenSite, entry: Entry, capture: Capture): void {
  site.probed = [
    ...(site.probed ?? []),
    { entry, capture: turn.output.attachments.append(packCapture(capture)) },
  ];
  if (!scope.probe || site.probed.length < scope.probe.pages) return;
  site.closed = {
    outcome: 'excluded',
    detail: `none of the site's first ${scope.probe.pages} pages is in ${scope.probe.language}`,
  };
  site.probed = undefined;
}

async function sitewideOptOuts({ turn, site }: OpenSite, url: string): Promise<string[]> {
  if (site.tdm === undefined) {
    // One try: most sites have no such file.
    const request = { url: `${site.name}/.well-known/tdmrep.json`, maxBodyBytes: TDM_BYTES };
    const result = await obtain(turn, request, { progress: {}, once: true });
    const exchange = 'exchange' in result && isSuccess(result.exchange) ? result.exchange : undefined;
    const body = exchange && decodeBody(exchange, TDM_BYTES);
    site.tdm = body?.kind === 'ok' ? parseTdmRep(body.bytes) : null;
    if (exchange && site.tdm?.length) turn.output.archive(exchange, 'evidence');
  }
  return site.tdm && isTdmReserved(site.tdm, url) ? ['tdm'] : [];
}
