import { escapeHtml } from '../../page/dom/dom.ts';
import { type Completeness, describeCompleteness } from '../../schema/completeness.ts';
import { type Cell, figure, formatNumber, percent, STYLE, section, table } from './markup.ts';
import { logLogPlot, PLOT_STYLE } from './plot.ts';
import { type Distribution, type Domain, type Share, STATISTICS_KEY, type Statistics } from './statistics.ts';

export const REPORT_KEY = 'report.html';

const MOST_ROWS = 20;

/** From table 1 of Takaku et al., NII-2006-012E. */
const OTHER_COLLECTIONS: Cell[][] = [
  ['EuroGOV', 3_589_501, 11, '2004'],
  ['TREC GOV', 1_247_753, 18, '2002'],
  ['NW100G-01', 11_038_720, 100, '2001–2002'],
  ['TREC GOV2', 25_205_179, 426, '2004'],
  ['SPIRIT', 94_552_870, 1000, '2001'],
  ['NW1000G-04', 95_870_352, 1401, '2004–2005'],
];

/** One file with no scripts, which loads nothing. */
export function reportOf(
  statistics: Statistics,
  completeness: Completeness,
  limitsReached: string[],
): string {
  const plots = plotsOf(statistics);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Collection report</title>
<style>${STYLE}${PLOT_STYLE}</style>
${headingOf(statistics, completeness, limitsReached)}
${section('Sizes', [...plots.sizes, ...sizeTables(statistics)])}
${section('Links', [...plots.links, linkTable(statistics)])}
${section('Domains', domainFigures(statistics))}
${section('URLs', urlFigures(statistics))}
${section('Content', contentFigures(statistics))}
${section('Crawl', crawlFigures(statistics))}
</html>
`;
}

function headingOf(
  { counts, period }: Statistics,
  completeness: Completeness,
  limitsReached: string[],
): string {
  const [verdict, ...gaps] = describeCompleteness(completeness).map(escapeHtml);
  const totals = {
    Documents: counts.documents,
    Sites: counts.sites,
    Bytes: counts.bytes,
    Links: counts.links,
  };
  const fetched = period.length > 0 ? `Fetched: ${[...new Set(period)].join(' to ')}.` : '';
  const limits = limitsReached.length > 0 ? ` Limits reached: ${limitsReached.join(', ')}.` : '';
  return `<h1>Collection report</h1>
<p><strong>${verdict}</strong>${gaps.map((gap) => `<br>${gap}`).join('')}</p>
<p class="note">${fetched}${escapeHtml(limits)} The same figures are in ${STATISTICS_KEY}.</p>
<dl>${Object.entries(totals)
    .map(([name, value]) => `<div><dt>${name}</dt><dd>${formatNumber(value)}</dd></div>`)
    .join('')}</dl>`;
}

/** The four plots as `<figure>` elements. They need `PLOT_STYLE` and have no style of their own. */
export function plotsOf({ rawSize, cookedSize, siteSize, inDegree, outDegree }: Statistics): {
  sizes: string[];
  links: string[];
} {
  const pageSizes = [
    { name: 'raw', bins: rawSize.bins, isDensity: true },
    { name: 'cooked', bins: cookedSize.bins, isDensity: true },
  ];
  const degrees = (name: string, { bins }: Distribution): string =>
    figure(name, logLogPlot([{ name, bins }], 'links', 'pages'), {
      note: `Pages with none, which the axes cannot show: ${formatNumber(bins[0]?.from === 0 ? bins[0].count : 0)}.`,
    });
  return {
    sizes: [
      figure('Page size', logLogPlot(pageSizes, 'bytes', 'pages per byte of size'), {
        note: 'Raw is the body, and cooked is all of its text in UTF-8.',
      }),
      figure('Site size', logLogPlot([{ name: 'pages', bins: siteSize.bins }], 'pages in the site', 'sites')),
    ],
    links: [degrees('In-degree', inDegree), degrees('Out-degree', outDegree)],
  };
}

function sizeTables({ counts, period, rawSize, cookedSize, siteSize }: Statistics): string[] {
  const years = [...new Set(period.map((day) => day.slice(0, 4)))].join('–');
  const own: Cell[] = ['This collection', counts.documents, counts.bytes / 2 ** 30, years];
  return [
    figure(
      'Averages',
      averagesOf({
        'Raw bytes a page': rawSize,
        'Cooked bytes a page': cookedSize,
        'Pages a site': siteSize,
      }),
    ),
    figure(
      'Beside other collections',
      table(['Collection', 'Pages', 'GB', 'Crawled'], [own, ...OTHER_COLLECTIONS]),
      {
        note: 'The others as given by Takaku et al., NII-2006-012E.',
      },
    ),
  ];
}

function linkTable({ inDegree, outDegree }: Statistics): string {
  return figure('Averages', averagesOf({ 'In-degree': inDegree, 'Out-degree': outDegree }), {
    note: 'A link is a line of the linklist. In all plots, a point that stands for several values is their mean count.',
  });
}

function averagesOf(distributions: Record<string, Distribution>): string {
  const rows = Object.entries(distributions).map(([name, { mean, median, max }]) => [
    name,
    mean,
    median,
    max,
  ]);
  return table(['', 'Mean', 'Median', 'Largest'], rows);
}

function domainFigures({ counts, topLevelDomains, secondLevelDomains }: Statistics): string[] {
  const domains = (caption: string, rows: Domain[], whole: Omit<Domain, 'name'>): string => {
    const cells = rows.slice(0, MOST_ROWS).map((row) => [
      row.name,
      ...(['pages', 'sites', 'bytes'] as const).map((measure) => ({
        count: row[measure],
        of: whole[measure],
      })),
    ]);
    return figure(caption, table(['Domain', 'Pages', '%', 'Sites', '%', 'Bytes', '%'], cells), {
      isWide: true,
    });
  };
  const largest = topLevelDomains.find(({ name }) => name in secondLevelDomains);
  return [
    domains('Top-level domains', topLevelDomains, { ...counts, pages: counts.documents }),
    largest
      ? domains(`Second-level domains under ${largest.name}`, secondLevelDomains[largest.name] ?? [], largest)
      : '',
  ];
}

function urlFigures({ counts, urlLength, urlDepth, extensions, meanUrlLength }: Statistics): string[] {
  return [
    figure('URL length', sharesOf('Bytes', urlLength, counts.documents), {
      note: `Mean: ${formatNumber(meanUrlLength)}.`,
    }),
    figure('URL depth', sharesOf('Depth', urlDepth, counts.documents), {
      note: '/ and /index.htm have depth 1, and /foo/index.htm has depth 2.',
    }),
    figure('Extensions', sharesOf('Extension', extensions, counts.documents), {
      note: '(dir) is a path that ends with a slash, and (empty) a name with no extension.',
    }),
  ];
}

function contentFigures({ counts, images, imagesWithAlt, ...statistics }: Statistics): string[] {
  const of = counts.documents;
  const imageRows = untilLast(images).map(({ name, count }, at) => [
    name,
    { count, of },
    { count: imagesWithAlt[at]?.count ?? 0, of },
  ]);
  return [
    figure('Images in a page', table(['Images', 'Pages', '%', 'With alt', '%'], imageRows), {
      note: 'The second count is of pages by their number of images that have alt text.',
    }),
    figure('Languages', sharesOf('Language', statistics.languages, of)),
    figure('Encodings', sharesOf('Encoding', statistics.charsets, of)),
    figure('Embedded objects', sharesOf('Media type', statistics.embeds, of)),
    figure('Duplicates of an earlier document', sharesOf('Kind', listed(counts.duplicates), of)),
    figure('Text-mining and AI opt-outs', sharesOf('Signal', statistics.optOuts, of)),
  ];
}

function crawlFigures({ counts }: Statistics): string[] {
  const { cached = 0, rendered = 0 } = counts.layouts;
  const hits =
    cached + rendered > 0
      ? `Cache hits: ${percent(cached, cached + rendered)} of rendered and cached pages. `
      : '';
  const agreement =
    counts.meanAgreement === null ? '' : `, with a mean agreement of ${counts.meanAgreement.toFixed(3)}`;
  const urls = (caption: string, name: string, tally: Record<string, number>): string => {
    const of = Object.values(tally).reduce((sum, count) => sum + count, 0);
    return figure(
      caption,
      table(
        [name, 'URLs', '%'],
        listed(tally).map((row) => [row.name, { count: row.count, of }]),
      ),
    );
  };
  return [
    urls('Outcomes', 'Outcome', counts.outcomes),
    figure('Template cache', sharesOf('Layout', listed(counts.layouts), counts.documents), {
      note: `${hits}Templates: ${formatNumber(counts.templates)}. Audits: ${formatNumber(counts.audits)}${agreement}.`,
    }),
    urls('Traps', 'Pattern', counts.traps),
    listed(counts.changes).length > 0
      ? urls('Changes since the earlier crawl', 'Change', counts.changes)
      : '',
  ];
}

function listed(tally: Record<string, number>): Share[] {
  return Object.entries(tally).map(([name, count]) => ({ name, count }));
}

/** Without the empty rows at the end. */
function untilLast(shares: Share[]): Share[] {
  return shares.slice(0, shares.findLastIndex(({ count }) => count > 0) + 1);
}

function sharesOf(heading: string, shares: Share[], of: number): string {
  return table(
    [heading, 'Pages', '%'],
    untilLast(shares)
      .slice(0, MOST_ROWS)
      .map(({ name, count }) => [name, { count, of }]),
  );
}
