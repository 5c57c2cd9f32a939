/** The tables that bring the other results together. */
import { sqlList } from '../../collection/database.ts';
import type { Outcome } from '../../schema/outcomes.ts';
import type { ShardSelects } from './shards.ts';

export const DOCUMENTS = `
  SELECT facts.*, pagerank,
    coalesce(in_degree, 0) AS in_degree,
    coalesce(out_degree, 0) AS out_degree,
    coalesce(exact.original, near.original) AS duplicate_of,
    CASE WHEN exact.doc IS NOT NULL THEN 'exact' WHEN near.doc IS NOT NULL THEN 'near' END AS duplicate_kind
  FROM facts
  JOIN pageranks ON pageranks.doc = facts.doc
  LEFT JOIN degrees ON degrees.doc = facts.doc
  LEFT JOIN exact_duplicates AS exact ON exact.doc = facts.doc
  LEFT JOIN near_duplicates AS near ON near.doc = facts.doc`;

export const DOCUMENT_SHARD: ShardSelects = {
  tables: { documents: 'FROM shard ORDER BY doc', doclist: 'FROM shard ORDER BY doc' },
};

export const TEMPLATES = `
  SELECT template.*, site_id, coalesce(uses.pages, 0) AS pages
  FROM packed_templates AS template
  LEFT JOIN numbered_sites ON numbered_sites.site = template.site
  LEFT JOIN (SELECT site_number, template_id, count(*) AS pages FROM pages GROUP BY 1, 2) AS uses
    ON uses.site_number = numbered_sites.site_number AND uses.template_id = template.template_id
  WHERE entry IN (SELECT max(entry) FROM packed_templates GROUP BY site, template_id)`;

/** Answers that say that the URL is no longer a document. After any other, the page may well still be there. */
const FINAL_OUTCOMES: Outcome[] = [
  'folded',
  'soft_404',
  'noindex',
  'opted_out',
  'other_language',
  'unsupported_type',
];
/** Something stands in the page's way, perhaps by a redirect. */
const WALLS: Outcome[] = ['login_required', 'consent_required', 'login_lost'];
/** A redirect's outcome may be its target's, such as `out_of_scope`. */
const FINAL_STATUSES = [301, 302, 303, 307, 308, 404, 410];

export const CHANGES: string = `
  SELECT coalesce(facts.url, earlier.url) AS url,
    regexp_extract(coalesce(facts.url, earlier.url), '^[^/]*//[^/]*') AS site,
    coalesce(facts.doc_key, earlier.doc_key) AS doc_key, facts.doc_id, earlier.doc_id AS earlier_doc_id,
    CASE
      WHEN earlier.url IS NULL THEN 'new'
      WHEN facts.content_digest = earlier.content_digest OR facts.has_same_content THEN 'unchanged'
      WHEN facts.url IS NOT NULL THEN 'changed'
      -- With no status it was refused unasked.
      WHEN fetches.status IS NULL OR outcome IN ${sqlList(WALLS)} THEN 'unreachable'
      WHEN outcome IN ${sqlList(FINAL_OUTCOMES)} OR fetches.status IN (${FINAL_STATUSES.join(', ')}) THEN 'gone'
      ELSE 'unreachable'
    END AS change
  FROM facts
  FULL JOIN earlier ON earlier.url = facts.url
  LEFT JOIN fetches ON fetches.url = earlier.url`;

/** The relations that are cut by site, with the tables that each gives. */
export const BY_SITE: Record<string, ShardSelects['tables']> = {
  sites: { sites: 'FROM shard ORDER BY site', sitelist: 'FROM shard ORDER BY site' },
  fetches: { fetches: 'FROM shard ORDER BY site, url' },
  stylesheets: { stylesheets: 'FROM shard ORDER BY site, url' },
  templates: { templates: 'FROM shard ORDER BY site, template_id' },
  changes: { changes: 'FROM shard ORDER BY site, url' },
};
