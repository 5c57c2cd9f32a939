import { InputError } from '../../errors.ts';
import { filesOf } from '../../schema/manifest.ts';
import type { FullRow } from '../../schema/tables.ts';
import type { Collection, Rows } from '../reader.ts';
import type { TextChoice } from './options.ts';

/** A hub can have millions of different anchor texts. */
const MOST_ANCHORS = 1000;

const TEXTS: Record<TextChoice, string> = {
  main: 'main_text AS contents FROM cooked',
  all: 'text AS contents FROM cooked',
  markdown: 'markdown AS contents FROM cooked',
  tokens: `array_to_string(tokens, ' ') AS contents FROM tokenized`,
  html: 'html AS contents FROM normalized',
};

const ANCHORS = `
  SELECT target_id AS doc_id, string_agg(anchor, chr(10) ORDER BY uses DESC, anchor) AS anchor_text FROM (
    SELECT target_id, anchor, count(*) AS uses FROM anchorlist_in WHERE source_id <> target_id GROUP BY 1, 2
    QUALIFY row_number() OVER (PARTITION BY target_id ORDER BY uses DESC, anchor) <= ${MOST_ANCHORS}
  ) GROUP BY ALL`;

const HEADINGS = `
  SELECT doc_id, list({text: text, anchor: anchor} ORDER BY block_index) AS headings FROM blocks
  WHERE kind = 'heading' AND is_main GROUP BY ALL`;

interface Selection {
  /** A condition on the columns of `documents` and `cooked`. */
  where?: string;
  text?: TextChoice;
  anchors?: boolean;
  /** Where the collection has `blocks`. */
  headings?: boolean;
  /** An expression over `documents` to sort by before the ID. */
  sortKey?: string;
}

export interface Selected extends Omit<FullRow<'documents'>, 'fetched_at'> {
  fetched_at: string;
  contents: string;
  anchor_text?: string | null;
  headings?: { text: string; anchor: string | null }[] | null;
  sort_key: string;
}

/** A fault in the filter is found here, before anything is written. */
export async function selectDocuments(
  collection: Collection,
  { where, text, anchors, headings, sortKey }: Selection,
): Promise<Rows<Selected>> {
  if (where?.trim() === '') throw new InputError('--where is empty.');
  const matching = `SELECT doc_id FROM documents JOIN cooked USING (doc_id) WHERE (\n${where}\n)`;
  const rows = collection.sql<Selected>(`
    SELECT *, ${sortKey ?? "''"} AS sort_key FROM documents
    ${where === undefined ? '' : `SEMI JOIN (${matching}) USING (doc_id)`}
    ${text ? `JOIN (SELECT doc_id, ${TEXTS[text]}) USING (doc_id)` : ''}
    ${anchors ? `LEFT JOIN (${ANCHORS}) USING (doc_id)` : ''}
    ${headings && filesOf(collection.manifest, 'blocks').length > 0 ? `LEFT JOIN (${HEADINGS}) USING (doc_id)` : ''}
    ORDER BY sort_key, doc_id`);
  await rows.columns().catch((error: Error) => {
    throw error instanceof InputError
      ? new InputError(`--where: ${error.message.split('\n\nLINE')[0]}`)
      : error;
  });
  return rows;
}
