import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { InputError } from '../shared/errors.ts';
import { type RunOptions, runQuery } from '../shared/hosts/local/local-query.ts';
import { parseSeed } from '../shared/inputs/seed-urls.ts';
import { A, column, from, QueryError, S, visit, wget } from '../shared/query/index.ts';
import { checkSelection } from '../shared/query/language/call-check.ts';
import { createTempFolder } from '../shared/storage/temp-folders.ts';
import { writeRows } from './row-output.ts';

const SHOWN_TEXT = 60;

export interface Selection {
  selector: string;
  usesBrowser: boolean;
  isJson: boolean;
}

/** Prints what a selector matches. It runs as a query, so that a query is sure to find the same. */
export async function printSelection(
  source: string,
  selection: Selection,
  options: RunOptions,
): Promise<void> {
  const { selector, usesBrowser, isJson } = selection;
  const isFile = existsSync(source);
  const url = isFile ? pathToFileURL(source).href : parseSeed(source);
  if (!url || (!isFile && /^[^/:]*\.(x?html?|json|xml|pdf)$/i.test(source)))
    throw new InputError(`There is no file ${source}.`);
  try {
    checkSelection(selector, true);
  } catch (error) {
    throw new InputError((error as Error).message);
  }
  const get = usesBrowser && !isFile ? visit : wget;
  const query = from([{ url }])
    .fetch(get(column('url')))
    .flatSelect(
      S(selector),
      { text: isJson ? A.text : A.text.slice(0, SHOWN_TEXT), code: A.code },
      { ordinalKey: 'n', joinType: 'inner' },
    )
    .configure({ acceptChange: true });
  using folder = createTempFolder('select');
  const notices: string[] = [];
  const run = runQuery(query, {
    ...options,
    cacheDir: folder.path,
    onNotice: (notice) => notices.push(notice),
  });
  const count = await writeRows(run, ['n', 'text', 'code'], isJson ? 'jsonl' : 'table', process.stdout).catch(
    (error: Error) => {
      // The page of the failure goes with the temporary folder.
      throw error instanceof QueryError
        ? new Error(error.message.replace(/^clause \d \(\w+\): \w+: |; see \S*failures.*/g, ''))
        : error;
    },
  );
  const causes = notices.filter((notice) => !notice.startsWith('clause '));
  for (const cause of causes) console.error(`sitefold: ${cause}`);
  if (count === 0)
    throw new Error(
      `${selector} matches nothing.${usesBrowser || isFile ? '' : ' If scripts make the page, try --js always.'}`,
    );
  console.error(`${count} ${count === 1 ? 'match' : 'matches'}.`);
}
