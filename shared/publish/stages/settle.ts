import { warcColumnsOf } from '../../collection/warc-records.ts';
import { EVIDENCE_PAGES } from '../../page/main-text/site-evidence.ts';
import { sortable, urlKey, urlOfKey } from '../../schema/keys.ts';
import type { Outcome } from '../../schema/outcomes.ts';
import type { FetchRow, PackedDocument, StylesheetRow } from '../../schema/pack.ts';
import { siteOf } from '../../web/urls.ts';
import { groupsOf, type Range } from '../shuffle/runs.ts';
import type { Shard } from '../shuffle/shard.ts';
import type { Stage } from '../shuffle/stage.ts';
import { emitAlias } from './redirects.ts';

/** Verdicts that the crawl can reach only after it has handed the document over. */
const RETRACTIONS: Outcome[] = ['soft_404', 'blocked', 'probed'];

interface Found {
  document?: PackedDocument;
  fetch?: FetchRow;
  stylesheet?: StylesheetRow;
}

/** Decides what each URL is: a document, an alias of another URL, or neither. Its output is the number of aliases. */
export const settleUrls: Stage<Range, number> = {
  reads: 'urls',
  async run(shard, range): Promise<number> {
    const [fetches, stylesheets] = [shard.open('fetches'), shard.open('stylesheets')];
    const samples = new Map<string, string[]>();
    let aliases = 0;
    for (const [folder, rows] of groupsOf(await shard.read(range))) {
      for (const [url, { document, fetch, stylesheet }] of settleFolder(urlOfKey(folder), rows)) {
        if (stylesheet) stylesheets.add({ url, ...warcColumnsOf(stylesheet.warc) });
        if (document) emitPage(shard, document, samples);
        else if (fetch?.target !== undefined && fetch.target !== url) {
          emitAlias(shard, urlKey(url), urlKey(fetch.target));
          aliases++;
        }
        if (!fetch) continue;
        const { outcome, status, detail, target, at } = fetch;
        fetches.add({ url, outcome, status, detail, target_url: target, fetched_at: Math.round(at) });
        shard.tally.add('outcome', outcome, 1);
        if (outcome === 'trap') shard.tally.add('trap', detail ?? '', 1);
        if (shard.earlier) shard.emit('history', `${urlKey(url)}\tfetch\t${outcome}\t${status ?? ''}`);
      }
    }
    for (const lines of samples.values()) {
      for (const line of lines.sort().slice(0, EVIDENCE_PAGES)) shard.emit('pages', line);
    }
    return aliases;
  },
};

/** The rows are of one URL and its index pages, oldest first. */
function settleFolder(folderUrl: string, rows: string[][]): Map<string, Found> {
  const urls = new Map<string, Found>();
  for (const [, url = '', kind = '', , json = ''] of rows)
    urls.set(url, { ...urls.get(url), [kind]: JSON.parse(json) });
  for (const found of urls.values()) {
    if (found.fetch && RETRACTIONS.includes(found.fetch.outcome)) found.document = undefined;
  }
  const kept = urls.get(folderUrl)?.document;
  for (const [url, { document }] of urls) {
    if (!kept || url === folderUrl || document?.contentDigest !== kept.contentDigest) continue;
    const { status, fetchedAt: at } = document;
    urls.set(url, { fetch: { url, outcome: 'folded', status, detail: folderUrl, target: folderUrl, at } });
  }
  return urls;
}

function emitPage(shard: Shard, document: PackedDocument, samples: Map<string, string[]>): void {
  const { url, sequence, content } = document;
  const site = siteOf(url);
  const path = url.slice(site.length);
  shard.emit('pages', `${site}\t${path}\t${JSON.stringify(document)}\t${content.size}`);
  const sample = samples.get(site) ?? [];
  sample.push(`${site}\t ${sortable(sequence)}${path}\t${JSON.stringify(document)}\t0`);
  samples.set(site, sample);
}

/** Whether a line of `pages` is a document, and not an entry of its site's sample. */
export function isPageLine(line: string): boolean {
  return line[line.indexOf('\t') + 1] !== ' ';
}
