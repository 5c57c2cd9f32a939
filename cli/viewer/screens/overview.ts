import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { html, raw } from 'hono/html';
import { sqlText } from '../../../shared/collection/database.ts';
import type { Collection } from '../../../shared/collection/reader.ts';
import { plotsOf } from '../../../shared/publish/report/report.ts';
import { STATISTICS_KEY } from '../../../shared/publish/report/statistics.ts';
import { describeCompleteness } from '../../../shared/schema/completeness.ts';
import type { Manifest } from '../../../shared/schema/manifest.ts';
import type { Screen } from '../parts/frame.ts';
import {
  address,
  crawled,
  facts,
  type Markup,
  moment,
  note,
  number,
  percent,
  type Query,
  size,
  table,
} from '../parts/markup.ts';
import { type OutcomeCount, outcomeBar, outcomeList } from '../parts/outcomes.ts';
import { readPage } from '../parts/paging.ts';
import type { ServedFolder } from '../served-folder.ts';
import { progress } from './progress.ts';

interface SiteRow {
  site: string;
  site_id: string | null;
  pages: number;
  outcomes: OutcomeCount[];
}

/** From `fetches`, so that a site that gave no document is listed too. */
const SITES = `
  WITH counts AS (
    SELECT regexp_extract(url, '^[a-z]+://[^/]*') AS site, outcome, count(*) AS count FROM fetches GROUP BY ALL
  )
  SELECT site, site_id, coalesce(pages, 0) AS pages, list({outcome: outcome, count: count} ORDER BY count DESC, outcome) AS outcomes
  FROM counts LEFT JOIN sites USING (site) GROUP BY site, site_id, pages`;

export async function overviewScreen(
  folder: ServedFolder,
  collection: Collection,
  query: Query,
): Promise<Screen> {
  const { startedAt, endedAt, limitsReached, completeness } = collection.manifest;
  const [verdict, ...gaps] = completeness ? describeCompleteness(completeness) : [];
  const limits = limitsReached.length > 0 ? ` Limits reached: ${limitsReached.join(', ')}.` : '';
  const body = html`<h1>Overview</h1>
    ${verdict && html`<p><strong>${verdict}</strong>${gaps.map((gap) => html`<br />${gap}`)}</p>`}
    ${note(`Crawled from ${moment(startedAt)} to ${moment(endedAt)}.${limits}`)}
    ${await progress(folder)}
    ${totals(collection.manifest)}
    <h2>Outcomes by site</h2>
    ${await outcomesBySite(collection, query)}
    <h2>Sizes and links</h2>
    ${note(html`On log-log axes. <a href="/_/report">The full report</a> has the tables too.`)}
    ${await plots(collection)}`;
  return { title: 'Overview', body };
}

async function plots({ folder }: Collection): Promise<Markup> {
  const { sizes, links } = plotsOf(JSON.parse(await readFile(join(folder, STATISTICS_KEY), 'utf8')));
  return html`<div class="plots">${[...sizes, ...links].map((figure) => raw(figure))}</div>`;
}

function totals({ counts }: Manifest): Markup {
  const { documents, sites, links, bytes, templates, layouts } = counts;
  return facts('tiles', [
    ['Documents', number(documents)],
    ['Sites', number(sites)],
    ['Links', number(links)],
    ['Size', size(bytes)],
    ['Templates', number(templates)],
    ['Cache hits', templates > 0 && documents > 0 && percent((layouts.cached ?? 0) / documents)],
  ]);
}

async function outcomesBySite(collection: Collection, query: Query): Promise<Markup> {
  const listing = { path: '/', query, perPage: 20 };
  const { rows, pager } = await readPage<SiteRow>(collection, listing, {
    select: SITES,
    order: 'pages DESC, site',
  });
  const urlsOf = (site: string, outcome: string): string =>
    address('/sql', {
      q: `SELECT url, status, detail FROM fetches\nWHERE starts_with(url, ${sqlText(`${site}/`)}) AND outcome = ${sqlText(outcome)}`,
    });
  return html`${table('Outcomes by site', rows, [
    {
      heading: 'Site',
      kind: 'wide',
      cell: ({ site, site_id }) =>
        site_id
          ? html`<a href="${address('/documents', { site: site_id })}">${crawled(site)}</a>`
          : crawled(site),
    },
    { heading: 'Documents', kind: 'number', cell: ({ pages }) => number(pages) },
    {
      heading: 'What became of its URLs',
      kind: 'wide',
      cell: ({ site, outcomes }) => [
        outcomeBar(outcomes),
        outcomeList(outcomes, (outcome) => urlsOf(site, outcome)),
      ],
    },
  ])}${pager}`;
}
