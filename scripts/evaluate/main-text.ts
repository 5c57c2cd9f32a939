import { type Benchmark, benchmarkPages } from '../labelled/benchmarks.ts';
import { readSites, sitePages } from '../labelled/labelled-pages.ts';
import { samplePaths } from '../labelled/saved-pages.ts';
import type { Extraction, Extractor } from './extractors.ts';
import { mean, SCORES, type Score } from './text-scores.ts';

const SITE_PAGES = 500;

/** Scores by column. */
type Row = Record<string, number>;

function scoreOf(extractions: Extraction[], score: Score): number {
  return score.total(
    extractions.flatMap(({ text, truth }) => (truth === undefined ? [] : score.compare(text, truth))),
  );
}

export async function scoreSites(data: string, extract: Extractor): Promise<Row> {
  const row: Row = {};
  for (const site of readSites(data)) {
    const pages = sitePages(site, await samplePaths(site.root, SITE_PAGES));
    row[site.name] = scoreOf(await extract(pages), SCORES.sites);
  }
  return { ...row, mean: mean(Object.values(row)) };
}

/** Each page stands alone, with no stylesheets and no evidence from its site. */
export async function scoreBenchmark(data: string, set: Benchmark, extract: Extractor): Promise<Row> {
  const extractions: Extraction[] = [];
  for (const page of benchmarkPages(data, set)) extractions.push(...(await extract([page])));
  const kinds = [...Map.groupBy(extractions, ({ kind }) => kind)].map(([kind, pages]) => [
    kind,
    scoreOf(pages, SCORES[set]),
  ]);
  return { ...(kinds.length > 1 && Object.fromEntries(kinds)), all: scoreOf(extractions, SCORES[set]) };
}

export function markdownTable(title: string, rows: Map<string, Row>): string {
  const columns = Object.keys(rows.values().next().value ?? {});
  return [
    [title, ...columns],
    [title, ...columns].map(() => '---'),
    ...[...rows].map(([name, row]) => [name, ...columns.map((column) => row[column]?.toFixed(3))]),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
