/** Marks each document that repeats one of higher precedence. */
import { SKETCH_LENGTH } from '../../page/text/fingerprint.ts';

/** Each member of a bucket is compared with this many of its first, so a bucket of millions costs no more per member. */
const BUCKET_LEADERS = 16;
const MOST_DIFFERENCES = Math.floor(0.2 * SKETCH_LENGTH);

export const FIND_DUPLICATES: Record<string, string> = {
  // A canonical URL stands for the document that it leads to, which may be none.
  canonicals: `
    SELECT facts.doc, names.doc AS canonical
    FROM facts LEFT JOIN names ON names.url = facts.normalized_canonical
    WHERE facts.normalized_canonical IS NOT NULL`,

  // Lower comes first: pages that are named as canonical, then those that say nothing, then those that name another.
  candidates: `
    SELECT facts.doc, doc_id, content_digest, signature, facts.doc + 1000000000000 * (
      CASE WHEN named.canonical IS NULL THEN 1 ELSE 0 END +
      CASE WHEN own.doc IS NOT NULL AND own.canonical IS DISTINCT FROM own.doc THEN 1 ELSE 0 END
    ) AS precedence
    FROM facts
    LEFT JOIN canonicals AS own ON own.doc = facts.doc
    LEFT JOIN (SELECT DISTINCT canonical FROM canonicals) AS named ON named.canonical = facts.doc`,

  exact_duplicates: `
    SELECT doc, original FROM candidates
    JOIN (
      SELECT content_digest, min_by(doc_id, precedence) AS original
      FROM candidates GROUP BY content_digest HAVING count(*) > 1
    ) AS bodies ON bodies.content_digest = candidates.content_digest
    WHERE doc_id <> original`,

  bucket_members: `
    SELECT bucket, bands.doc, doc_id, signature, precedence,
      row_number() OVER (PARTITION BY bucket ORDER BY precedence) AS place
    FROM bands JOIN candidates ON candidates.doc = bands.doc
    WHERE bucket IN (SELECT bucket FROM bands GROUP BY bucket HAVING count(*) > 1)`,

  near_duplicates: `
    SELECT later.doc, min_by(leader.doc_id, leader.precedence) AS original
    FROM bucket_members AS later
    JOIN bucket_members AS leader ON leader.bucket = later.bucket AND leader.place <= ${BUCKET_LEADERS}
    WHERE leader.precedence < later.precedence
      AND hamming_distance(leader.signature, later.signature) <= ${MOST_DIFFERENCES}
    GROUP BY later.doc`,
};
