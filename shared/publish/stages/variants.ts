import { setImmediate } from 'node:timers/promises';
import { docIdOf, urlKey } from '../../schema/keys.ts';
import type { PackedDocument, StoredContent } from '../../schema/pack.ts';
import { type PageRows, pageTables, rowsOfPage } from '../pages/page-rows.ts';
import { learnSite, SAMPLE_PAGES } from '../pages/site-knowledge.ts';
import { type Contents, loadContents } from '../shuffle/pack-contents.ts';
import { groupOf, type Range } from '../shuffle/runs.ts';
import type { Shard } from '../shuffle/shard.ts';
import type { Stage } from '../shuffle/stage.ts';
import { emitBuckets } from './duplicates.ts';
import { type PageCount, type Position, positionsBefore } from './numbering.ts';
import { isPageLine } from './settle.ts';

interface SitePages {
  documents: { docId: string; head: PackedDocument }[];
  sample: PackedDocument[];
}

interface Page extends PageRows {
  docId: string;
  head: PackedDocument;
  content: StoredContent;
}

/** A very large page takes much memory both to write and to finish, so its shard does one after the other. */
const LARGE_CONTENT = 16 << 20;

/** Gives the documents their IDs and writes everything that comes from their contents, which are read only here. */
export const writeVariants: Stage<{ range: Range; before: Position }, void, PageCount> = {
  plan: ({ previous }) => positionsBefore(previous),

  async run(shard, { range, before }): Promise<void> {
    const sites = await readSites(shard, range, before);
    const wanted = sites.flatMap(({ documents, sample }) => [
      ...documents.map(({ head }) => head),
      ...sample,
    ]);
    const contents = await loadContents(
      shard.work,
      wanted.map(({ content }) => content),
    );
    writeCopies(shard, sites, contents);
    // These are the largest files, and another core writes them while this one chooses the main text.
    if (wanted.every(({ content }) => content.size < LARGE_CONTENT)) shard.closeFiles();
    await writeFinished(shard, finishPages(sites, contents));
  },
};

async function readSites(shard: Shard, range: Range, before: Position): Promise<SitePages[]> {
  const [lead, lines] = await Promise.all([shard.readLead('pages', range), shard.read(range)]);
  const sampleLines = Map.groupBy(
    [...lead, ...lines].filter((line) => !isPageLine(line)),
    groupOf,
  );
  let siteNumber = before.siteNumber;
  return [...Map.groupBy(lines.filter(isPageLine), groupOf)].map(([site, pageLines]) => {
    if (site !== before.site) siteNumber++;
    const firstPage = site === before.site ? before.pageNumber + 1 : 1;
    return {
      documents: pageLines.map((line, at) => ({
        docId: docIdOf(siteNumber, firstPage + at),
        head: payloadOf<PackedDocument>(line),
      })),
      sample: (sampleLines.get(site) ?? []).slice(0, SAMPLE_PAGES).map(payloadOf<PackedDocument>),
    };
  });
}

function writeCopies(shard: Shard, sites: SitePages[], contents: Contents): void {
  const [normalized, tokenized] = [shard.open('normalized'), shard.open('tokenized')];
  for (const { docId, head } of sites.flatMap(({ documents }) => documents)) {
    const { htmlJson, tokensJson } = contents.lines(head.content);
    normalized.addEncoded(docId, 'html', htmlJson);
    tokenized.addEncoded(docId, 'tokens', tokensJson);
  }
}

function* finishPages(sites: SitePages[], contents: Contents): Generator<Page> {
  for (const { documents, sample } of sites) {
    const site = learnSite(() =>
      sample.values().map((head) => ({ head, content: contents.parsed(head.content) })),
    );
    for (const { docId, head } of documents) {
      const content = contents.parsed(head.content);
      yield {
        docId,
        head,
        content,
        ...rowsOfPage(docId, { head, content }, site),
      };
    }
  }
}

async function writeFinished(shard: Shard, pages: Iterable<Page>): Promise<void> {
  const doclist = shard.open('doclist');
  const writers = Object.entries(pageTables(shard.settings)).map(
    ([name, table]) => [name, shard.openTable(table)] as const,
  );
  for (const page of pages) {
    doclist.addLine(`${page.docId}\t${page.head.url}`);
    for (const [name, writer] of writers) for (const row of page.tables[name] ?? []) writer.add(row);
    emitPage(shard, page);
    // Lets the writing of the closed files take its next step.
    await setImmediate();
  }
}

function payloadOf<T>(line: string): T {
  return JSON.parse(line.split('\t')[2] as string);
}

function emitPage(shard: Shard, page: Page): void {
  const { docId, head, content, mainText, document: facts } = page;
  const key = urlKey(head.url);
  shard.emit('facts', `${docId}\trow\t${JSON.stringify(facts)}`);
  shard.emit('names', `${key}\t\t${docId}`);
  shard.emit('outlinks', `${docId}\t\t${head.url}`);
  for (const link of content.links) {
    const end = link.indexOf('\t');
    shard.emit('targets', `${urlKey(link.slice(0, end))}\t${docId}${link.slice(end)}`);
  }
  emitBuckets(shard, docId, head.contentDigest, mainText);
  if (shard.earlier)
    shard.emit('history', `${key}\tnow\t${docId}\t${head.contentDigest}\t${facts.main_text_digest}`);
}
