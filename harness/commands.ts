/** What the checks with real processes share. */
import assert from 'node:assert';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { verifyCollection } from '../shared/collection/checks/verify.ts';
import { openCollection } from '../shared/collection/reader.ts';
import { FileObjects } from '../shared/storage/local/file-objects.ts';

export interface RunningCrawl {
  child: ChildProcess;
  ended: Promise<{ code: number | null; stderr: string }>;
}

const MAIN = join(import.meta.dirname, '../cli/main.ts');

/** All that does not depend on when a page was fetched, or on which site got to a link first. */
const STEADY_ROWS = [
  `SELECT doc_id, url, title, language, content_digest, duplicate_of, text, main_text, tokens
   FROM documents JOIN cooked USING (doc_id) JOIN tokenized USING (doc_id)`,
  'SELECT url, outcome, status FROM fetches',
  ...['sitelist', 'doclist', 'linklist_out', 'linklist_in', 'anchorlist_out', 'anchorlist_in'].map(
    (list) => `SELECT * FROM ${list}`,
  ),
];

export function startCrawl(args: string[], env: NodeJS.ProcessEnv = {}): RunningCrawl {
  const child = spawn(process.execPath, [MAIN, 'crawl', '--network', 'loopback', ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { ...process.env, ...env },
  });
  const ended = Promise.all([once(child, 'exit'), text(child.stderr)]);
  return { child, ended: ended.then(([[code], stderr]) => ({ code, stderr })) };
}

/** Fails unless `sitefold verify` would pass. */
export async function soundRows(folder: string): Promise<unknown[]> {
  assert.deepEqual(await Array.fromAsync(verifyCollection(folder, new FileObjects(folder))), []);
  await using collection = await openCollection(folder);
  const tables = [];
  for (const query of STEADY_ROWS) tables.push(await collection.rows(`${query} ORDER BY ALL`));
  return tables;
}
