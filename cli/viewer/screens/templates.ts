import { html } from 'hono/html';
import type { Collection } from '../../../shared/collection/reader.ts';
import { type Rect, ROLES, type Role } from '../../../shared/page/layout/areas.ts';
import { VIEWPORT } from '../../../shared/page/layout/box-tree.ts';
import { picture, roleLegend } from '../areas/areas-view.ts';
import { FIRST_SCREEN } from '../areas/regions.ts';
import type { Screen } from '../parts/frame.ts';
import {
  address,
  crawled,
  documentPath,
  facts,
  type Markup,
  note,
  number,
  percent,
  plural,
  type Query,
  urlText,
} from '../parts/markup.ts';
import { readPage } from '../parts/paging.ts';

interface TemplateRow {
  template_id: string;
  site_id: string | null;
  site: string;
  founder_url: string;
  inherited: boolean;
  pages: number;
  hits: number;
  audits: number;
  mean: number;
  lowest: number;
  /** Of the template that it was split from, with its founder. */
  split_at: number | null;
  /** A rendered page where there is one, since only those have places of their own in `areas`. */
  sample: { doc_id: string; doc_key: string; layout: string } | null;
}

interface AreaRow {
  doc_id: string;
  id: number;
  role: Role;
  rect: Rect;
}

/** A founder's audit judged the template that it failed to match, not its own. */
const TEMPLATES = `
  SELECT template_id, site_id, site, founder_url, inherited, pages,
    count(*) FILTER (layout = 'cached') AS hits,
    count(agreement) AS audits, avg(agreement) AS mean, min(agreement) AS lowest,
    max(audit_agreement) FILTER (is_founder) AS split_at,
    first({doc_id: doc_id, doc_key: doc_key, layout: layout} ORDER BY layout <> 'rendered', sequence) FILTER (doc_id IS NOT NULL) AS sample
  FROM (
    SELECT *, url = founder_url AND NOT inherited AS is_founder, if(is_founder, NULL, audit_agreement) AS agreement
    FROM templates LEFT JOIN documents USING (site_id, template_id)
  )
  GROUP BY template_id, site_id, site, founder_url, inherited, pages`;

const TOP_LEAVES = `
  WITH own AS (FROM areas WHERE doc_id IN (SELECT unnest(string_split(?, ' '))))
  SELECT doc_id, area_id AS id, role, {x: x, y: y, width: width, height: height} AS rect
  FROM own ANTI JOIN (SELECT doc_id, parent_id AS area_id FROM own) USING (doc_id, area_id)
  WHERE y < ${VIEWPORT.height}`;

export async function templatesScreen(collection: Collection, query: Query): Promise<Screen> {
  const { rows, total, pager } = await readPage<TemplateRow>(
    collection,
    { path: '/templates', query, perPage: 12 },
    { select: TEMPLATES, order: 'pages DESC, site, template_id' },
  );
  const rendered = rows.flatMap(({ sample }) => (sample?.layout === 'rendered' ? sample.doc_id : []));
  const areas = total > 0 ? await collection.rows<AreaRow>(TOP_LEAVES, [rendered.join(' ')]) : [];
  const summary =
    total > 0
      ? `${plural(total, 'template')}. A hit is a page that was laid out without a render; an audit checks a match against one.`
      : 'This collection has no templates. A crawl founds one with each page that it renders, and none with --render never.';
  const body = html`<h1>Templates</h1>${note(summary)}
    ${roleLegend(ROLES.filter((role) => areas.some((area) => area.role === role)))}
    <div class="cards">${rows.map((row) =>
      card(
        row,
        areas.filter(({ doc_id }) => doc_id === row.sample?.doc_id),
      ),
    )}</div>
    ${pager}`;
  return { title: 'Templates', body };
}

function card(row: TemplateRow, areas: AreaRow[]): Markup {
  const { template_id: template, site_id: site, sample, pages, audits, split_at } = row;
  const list = address('/documents', { site, template });
  return html`<article class="card template">
    ${sample ? html`<a href="${documentPath(sample.doc_key)}">${picture(sample.doc_key, areas, FIRST_SCREEN)}</a>` : note('No document of this collection uses it.')}
    <h2>${crawled(row.site)} <code>${template}</code></h2>
    ${facts('facts', [
      [
        'Pages',
        pages > 0 ? html`<a href="${list}" aria-label="${plural(pages, 'page')}">${number(pages)}</a>` : 0,
      ],
      ['Hits', number(row.hits)],
      [
        'Audits',
        audits > 0
          ? `${number(audits)}: ${percent(row.mean)} agreement, ${percent(row.lowest)} at least`
          : 'none',
      ],
      ['Fields', pages > 0 && html`<a href="${address('/tables', { site, template })}">Its table</a>`],
      ['Split off', split_at !== null && `at ${percent(split_at)} agreement`],
      [row.inherited ? 'Founded in an earlier crawl by' : 'Founded by', urlText(row.founder_url)],
    ])}
  </article>`;
}
