import { basename } from 'node:path';
import { type Benchmark, benchmarkPages } from '../labelled/benchmarks.ts';
import { type LabelledPage, sitePages } from '../labelled/labelled-pages.ts';
import { readSavedPage, samplePaths } from '../labelled/saved-pages.ts';
import { readShops, type Shop } from '../labelled/shops.ts';
import { readSites } from '../labelled/sites.ts';
import type { Extraction, Extractor } from './extractors.ts';
import { lettersOf, mean, type Overlap, SCORES, type Score } from './text-scores.ts';

const SITE_PAGES = 500;
/** A page that keeps less of its true text than this has lost content. */
const WHOLE_SHARE = 0.8;
/** A label that has the headline has it within this many letters of its start. */
const HEADLINE_REACH = 150;
const WORST_PAGES = 5;

/** Scores by column. */
type Row = Record<string, number>;

/** The main text always opens with the headline. Where the label leaves it out, so does the score. */
function scoredText({ text, headline = '', truth = '' }: Extraction): string {
  const letters = lettersOf(headline).toLowerCase();
  const opening = lettersOf(truth.slice(0, 5000)).toLowerCase();
  return opening.slice(0, letters.length + HEADLINE_REACH).includes(letters)
    ? text
    : text.slice(headline.length);
}

function overlapsOf(extractions: Extraction[], score: Score): (Overlap & Extraction)[] {
  return extractions.flatMap((page) =>
    page.truth === undefined ? [] : { ...page, ...score.compare(scoredText(page), page.truth) },
  );
}

export async function scoreSites(data: string, extract: Extractor): Promise<Row> {
  const row: Row = {};
  for (const site of readSites(data)) {
    const pages = sitePages(site, await samplePaths(site.root, SITE_PAGES));
    row[site.name] = SCORES.sites.total(overlapsOf(await extract(pages), SCORES.sites));
  }
  return { ...row, mean: mean(Object.values(row)) };
}

/** Each page stands alone, with no stylesheets and no evidence from its site. The pages that lose most are logged. */
export async function scoreBenchmark(data: string, set: Benchmark, extract: Extractor): Promise<Row> {
  const extractions: Extraction[] = [];
  // A copy lets go of the page's source, which slices of it would keep in memory.
  for (const page of benchmarkPages(data, set)) extractions.push(...structuredClone(await extract([page])));
  const { total } = SCORES[set];
  const pages = overlapsOf(extractions, SCORES[set]);
  const kinds = [...Map.groupBy(pages, ({ kind }) => kind)].map(([kind, some]) => [kind, total(some)]);
  const keptOf = (page: Overlap): number => page.shared / page.true;
  const losers = pages.filter((page) => page.kind === 'article' && keptOf(page) < WHOLE_SHARE);
  for (const page of losers.toSorted((a, b) => keptOf(a) - keptOf(b)).slice(0, WORST_PAGES)) {
    console.error(`  ${page.url} keeps ${Math.round(100 * keptOf(page))}%`);
  }
  const rightKinds = mean(pages.map(({ kind, foundKind }) => Number(kind === foundKind)));
  return {
    ...(kinds.length > 1 && Object.fromEntries(kinds)),
    all: total(pages),
    'articles under 80%': losers.length,
    ...(kinds.length > 1 && { 'right kind': rightKinds }),
  };
}

async function* shopPages({ name, root, values }: Shop): AsyncGenerator<LabelledPage> {
  for (const path of await samplePaths(root, values.size)) {
    yield { ...(await readSavedPage(root, path)), domain: name, kind: 'product', truth: undefined };
  }
}

/** The share of a shop's labelled values, such as names, prices and publishers, that are in the main text. */
export async function scoreShops(data: string, extract: Extractor): Promise<Row> {
  const row: Row = {};
  for (const shop of readShops(data)) {
    const found = (await extract(shopPages(shop))).flatMap(({ url, text }) => {
      const letters = lettersOf(text);
      const values = [...(shop.values.get(basename(url))?.values() ?? [])];
      return values.map((spellings) => Number(spellings.some((value) => letters.includes(lettersOf(value)))));
    });
    row[shop.name] = mean(found);
  }
  return { ...row, mean: mean(Object.values(row)) };
}

export function markdownTable(title: string, rows: Map<string, Row>): string {
  const columns = Object.keys(rows.values().next().value ?? {});
  const cellOf = (row: Row, column: string): string | undefined =>
    row[column]?.toFixed(column.includes('%') ? 0 : 3);
  return [
    [title, ...columns],
    [title, ...columns].map(() => '---'),
    ...[...rows].map(([name, row]) => [name, ...columns.map((column) => cellOf(row, column))]),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
