import type { Manifest } from '../shared/schema/manifest.ts';

/** A crawl that lost a login has published what it had, and has failed all the same. */
export async function failOnLostLogins({ counts }: Manifest, folder?: string): Promise<void> {
  if (!counts.outcomes.login_lost) return;
  process.exitCode = 1;
  // With no page at all, the reasons have been printed.
  if (counts.documents === 0) return;
  const reasons = folder
    ? await reasonsIn(folder)
    : ['a login failed or was lost; the table fetches says why'];
  for (const reason of reasons) console.error(`sitefold: ${reason}`);
}

async function reasonsIn(folder: string): Promise<string[]> {
  const { openCollection } = await import('../shared/collection/reader.ts');
  await using collection = await openCollection(folder);
  const rows = await collection.rows<{ line: string }>(
    `SELECT site || ' was stopped, since ' || regexp_replace(max_by(detail, fetched_at), '[[:cntrl:]]', ' ', 'g') AS line
     FROM (SELECT *, regexp_extract(url, '^[^/]*//[^/]*') AS site FROM fetches)
     WHERE outcome = 'login_lost' GROUP BY site ORDER BY site LIMIT 10`,
  );
  return rows.map(({ line }) => line);
}
