import { FAILURES_TABLE } from '../shared/page/extractors/extraction.ts';
import { describeCompleteness } from '../shared/schema/completeness.ts';
import { filesOf, type Manifest } from '../shared/schema/manifest.ts';
import { flagOf } from './setting-flags.ts';

const NOT_BUDGETS: Record<string, string> = {
  snapshot: 'a snapshot of an unfinished crawl',
  stopped: 'stopped by request',
  failedLane: 'a lane kept failing',
  maxTemplatesPerSite: flagOf('maxTemplatesPerSite'),
};

/** The closing summary of a published crawl. */
export function summarize(manifest: Manifest): string {
  const { counts, limitsReached, damagedArchives = [] } = manifest;
  const { rendered = 0, cached = 0, dom = 0 } = counts.layouts;
  const agreement =
    counts.meanAgreement === null
      ? ''
      : `; ${percent(counts.meanAgreement)} agreement in ${counted(counts.audits, 'audit')}`;
  const layouts = tally({ cached, rendered, dom });
  const limits = limitsReached.map((limit) => NOT_BUDGETS[limit] ?? flagOf(limit)).join(', ');
  return (
    completenessLines(manifest) +
    labelled([
      [
        'Pages',
        `${number(counts.documents)} from ${counted(counts.sites, 'site')}, with ${counted(counts.links, 'link')}`,
      ],
      ['Outcomes', tally(counts.outcomes)],
      [
        'Layout',
        cached + rendered > 0
          ? `${percent(cached / counts.documents)} cache hits (${layouts}), ${counted(counts.templates, 'template')}${agreement}`
          : layouts,
      ],
      ['Browser', describeBrowser(manifest)],
      ['Extractors', describeExtractors(manifest)],
      ['Duplicates', tally(counts.duplicates)],
      ['Changes', tally(counts.changes)],
      ['Traps', Object.keys(counts.traps).join(', ')],
      ['Limits', limits && `reached: ${limits}`],
      ...damagedArchives.map((damage): [string, string] => ['Damage', damage]),
    ])
  );
}

/** The verdict, and each gap indented under it. A collection of an earlier release has none. */
export function completenessLines({ completeness }: Pick<Manifest, 'completeness'>): string {
  return completeness ? `${describeCompleteness(completeness).join('\n  ')}\n` : '';
}

export function failedExtractions(manifest: Manifest): number {
  return rowsIn(manifest, FAILURES_TABLE);
}

function rowsIn(manifest: Manifest, table: string): number {
  return filesOf(manifest, table).reduce((sum, { rows = 0 }) => sum + rows, 0);
}

function describeBrowser({ crawlCounts: { browserFailures } }: Manifest): string | undefined {
  if (!browserFailures) return undefined;
  return `Chromium did not start for ${counted(browserFailures, 'render')}, so those pages have the dom layout and no scripts; documents.layout_detail says why`;
}

function describeExtractors(manifest: Manifest): string {
  const failures = failedExtractions(manifest);
  return [
    ...(failures > 0 ? [`${counted(failures, 'failure')}, listed in the table ${FAILURES_TABLE}`] : []),
    ...(manifest.settings.extractors ?? []).map(
      ({ table }) => `${counted(rowsIn(manifest, table), 'row')} in ${table}`,
    ),
  ].join('; ');
}

/** Lines with no value are left out. */
export function labelled(lines: [label: string, value: string | undefined][]): string {
  return lines.flatMap(([label, value]) => (value ? `${label.padEnd(12)}${value}` : [])).join('\n');
}

export function tally(counts: Record<string, number>): string {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .sort((a, b) => b[1] - a[1])
    .map(([name, count]) => `${number(count)} ${name}`)
    .join(', ');
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function number(count: number): string {
  return count.toLocaleString('en');
}

function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}
