import type { Manifest } from '../../schema/manifest.ts';
import { AGREEMENT_SCALE, type Count, DAY_MS } from '../sql/statistics.ts';

export const STATISTICS_KEY = 'statistics.json';

const TOP_LEVEL_DOMAINS = 20;

export interface Distribution {
  total: number;
  mean: number | null;
  /** The lower of the two middle values, when their number is even. */
  median: number | null;
  max: number | null;
  /** Bins that hold something, with both ends included. They widen with the value, 20 to a power of ten. */
  bins: { from: number; to: number; count: number; distinctValues: number }[];
}

export interface Share {
  name: string;
  count: number;
}

export interface Domain {
  name: string;
  pages: number;
  sites: number;
  bytes: number;
}

export interface Statistics {
  version: 1;
  counts: Manifest['counts'];
  /** The first and the last day, in UTC, on which a document was fetched. Empty when there is none. */
  period: string[];
  topLevelDomains: Domain[];
  /** Under each of the largest top-level domains. */
  secondLevelDomains: Record<string, Domain[]>;
  rawSize: Distribution;
  cookedSize: Distribution;
  siteSize: Distribution;
  inDegree: Distribution;
  outDegree: Distribution;
  meanUrlLength: number | null;
  urlLength: Share[];
  urlDepth: Share[];
  extensions: Share[];
  images: Share[];
  imagesWithAlt: Share[];
  /** Pages that embed at least one object of the type. */
  embeds: Share[];
  languages: Share[];
  charsets: Share[];
  optOuts: Share[];
}

/** Each figure's counts: numbers in their order, and names from the most frequent. */
type Totals = Map<string, Count[]>;
type Histogram = [value: number, count: number][];

/** The upper ends of the rows in the tables of the NW1000G-04 report. */
const URL_LENGTHS = [20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150];
const URL_DEPTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const IMAGE_COUNTS = [0, 1, 2, 3, 4, 5, 10, 20, 30, 40, 50, 100];

export function statisticsOf(counts: Count[]): Statistics {
  const rankOf = ({ place, value }: Count): number => place ?? Number(value);
  const totals = Map.groupBy(counts, ({ figure }) => figure);
  for (const ofFigure of totals.values()) ofFigure.sort((a, b) => rankOf(a) - rankOf(b));
  const histogram = (figure: string): Histogram => histogramOf(totals, figure);
  const domains = (figure: string): Domain[] =>
    (totals.get(figure) ?? []).map(({ value, total: pages, sites = 0, bytes = 0 }) => ({
      name: String(value),
      pages,
      sites,
      bytes,
    }));
  const topLevelDomains = domains('topLevel');
  const parents = topLevelDomains.slice(0, TOP_LEVEL_DOMAINS).filter(({ name }) => name.startsWith('.'));
  const days = histogram('fetchDay').map(([day]) => new Date(day * DAY_MS).toISOString().slice(0, 10));
  return {
    version: 1,
    counts: countsOf(totals),
    period: [...days.slice(0, 1), ...days.slice(-1)],
    topLevelDomains,
    secondLevelDomains: Object.fromEntries(parents.map(({ name }) => [name, domains(`secondLevel${name}`)])),
    rawSize: distributionOf(histogram('rawSize')),
    cookedSize: distributionOf(histogram('cookedSize')),
    siteSize: distributionOf(histogram('siteSize')),
    inDegree: distributionOf(histogram('inDegree')),
    outDegree: distributionOf(histogram('outDegree')),
    meanUrlLength: distributionOf(histogram('urlLength')).mean,
    urlLength: classesOf(histogram('urlLength'), 1, URL_LENGTHS),
    urlDepth: classesOf(histogram('urlDepth'), 1, URL_DEPTHS),
    extensions: sharesOf(totals, 'extension'),
    images: classesOf(histogram('images'), 0, IMAGE_COUNTS),
    imagesWithAlt: classesOf(histogram('imagesWithAlt'), 0, IMAGE_COUNTS),
    embeds: sharesOf(totals, 'embed'),
    languages: sharesOf(totals, 'language'),
    charsets: sharesOf(totals, 'charset'),
    optOuts: sharesOf(totals, 'optOut'),
  };
}

function countsOf(totals: Totals): Manifest['counts'] {
  const histogram = (figure: string): Histogram => histogramOf(totals, figure);
  const byName = (figure: string): Record<string, number> =>
    Object.fromEntries(sharesOf(totals, figure).map(({ name, count }) => [name, count]));
  const { total: audits = 0, agreement = 0 } = totals.get('audit')?.[0] ?? {};
  return {
    documents: countOf(histogram('rawSize')),
    sites: countOf(histogram('siteSize')),
    bytes: sumOf(histogram('rawSize')),
    links: sumOf(histogram('outDegree')),
    templates: countOf(histogram('template')),
    outcomes: byName('outcome'),
    layouts: byName('layout'),
    duplicates: byName('duplicate'),
    changes: byName('change'),
    audits,
    meanAgreement: audits > 0 ? agreement / AGREEMENT_SCALE / audits : null,
    traps: byName('trap'),
  };
}

function histogramOf(totals: Totals, figure: string): Histogram {
  return (totals.get(figure) ?? []).map(({ value, total }) => [Number(value), total]);
}

function sharesOf(totals: Totals, figure: string): Share[] {
  return (totals.get(figure) ?? []).map(({ value, total }) => ({ name: String(value), count: total }));
}

function countOf(histogram: Histogram): number {
  return histogram.reduce((sum, [, count]) => sum + count, 0);
}

function sumOf(histogram: Histogram): number {
  return histogram.reduce((sum, [value, count]) => sum + value * count, 0);
}

function distributionOf(histogram: Histogram): Distribution {
  const [count, total] = [countOf(histogram), sumOf(histogram)];
  const bins: Distribution['bins'] = [];
  let median: number | null = null;
  let [seen, step, from, next] = [0, 0, 0, 1];
  for (const [value, times] of histogram) {
    seen += times;
    if (2 * seen >= count) median ??= value;
    while (value >= next) [from, next] = [next, Math.ceil(10 ** (++step / 20))];
    if (bins.at(-1)?.from !== from) bins.push({ from, to: next - 1, count: 0, distinctValues: 0 });
    const bin = bins.at(-1) as Distribution['bins'][number];
    bin.count += times;
    bin.distinctValues++;
  }
  return { total, mean: count > 0 ? total / count : null, median, max: histogram.at(-1)?.[0] ?? null, bins };
}

function classesOf(histogram: Histogram, least: number, ends: number[]): Share[] {
  return [...ends, Number.POSITIVE_INFINITY].map((to, at) => {
    const from = (ends[at - 1] ?? least - 1) + 1;
    const name = to === from ? `${to}` : Number.isFinite(to) ? `${from}–${to}` : `${from}+`;
    return { name, count: countOf(histogram.filter(([value]) => value >= from && value <= to)) };
  });
}
