/** Runs the extractors: `extractPage` in the crawl, then `learnExtractors` and `extractedRows` at publish. */
import { messageOf } from '../../errors.ts';
import { BUILT_IN } from './built-in.ts';
import { checkedRows, type StoredRow } from './checked-rows.ts';
import type { AnyExtractor, Extractor, PublishedPage } from './extractor.ts';
import type { Page } from './page.ts';

/** What a pack keeps of a page, by table: its rows, or the draft that they will be made from. */
export type Extracted = Record<string, unknown>;

/** What each extractor has learned of a site, by table. JSON. */
export type ExtractorEvidence = Record<string, unknown>;

export const FAILURES_TABLE = 'extractor_failures';

const MOST_MESSAGE_CHARACTERS = 500;

const builtIn: readonly AnyExtractor[] = BUILT_IN;

/** An extractor that throws costs its own rows of this page, and leaves a row in `extractor_failures`. */
export async function extractPage(page: Page, users: readonly Extractor[] = []): Promise<Extracted> {
  const extracted: Extracted = {};
  const failures: StoredRow[] = [];
  const attempt = async (table: string, extract: () => unknown): Promise<void> => {
    try {
      extracted[table] = await extract();
    } catch (error) {
      failures.push(failureRow(table, error));
    }
  };
  for (const extractor of builtIn) await attempt(extractor.table, () => extractor.extract(page));
  for (const extractor of users)
    await attempt(extractor.table, async () => checkedRows(await extractor.extract(page), extractor.columns));
  return failures.length > 0 ? { ...extracted, [FAILURES_TABLE]: failures } : extracted;
}

/** Each call of `sample` reads the pages anew, one at a time. */
export function learnExtractors(
  sample: () => IteratorObject<{ url: string; templateId?: string; extracted: Extracted }>,
): ExtractorEvidence {
  const evidence: ExtractorEvidence = {};
  for (const { table, learn } of builtIn) {
    const drafted = sample().filter(({ extracted }) => table in extracted);
    if (learn)
      evidence[table] = learn(
        drafted.map(({ extracted, ...page }) => ({ ...page, draft: extracted[table] })),
      );
  }
  return evidence;
}

/** A page's rows in each table, without `doc_id`. Lists are arrays, and timestamps milliseconds. */
export function extractedRows(
  extracted: Extracted,
  page: PublishedPage,
  evidence: ExtractorEvidence,
): [table: string, rows: readonly StoredRow[]][] {
  const { [FAILURES_TABLE]: earlier = [], ...drafts } = extracted;
  const failures = [...(earlier as StoredRow[])];
  const tables = Object.entries(drafts).map(([table, draft]): [string, readonly StoredRow[]] => {
    const finish = builtIn.find((extractor) => extractor.table === table)?.finish;
    try {
      return [table, finish ? finish(draft, page, evidence[table]) : (draft as StoredRow[])];
    } catch (error) {
      failures.push(failureRow(table, error));
      return [table, []];
    }
  });
  return [...tables, [FAILURES_TABLE, failures]];
}

function failureRow(extractor: string, error: unknown): StoredRow {
  return { extractor, message: messageOf(error).slice(0, MOST_MESSAGE_CHARACTERS) };
}
