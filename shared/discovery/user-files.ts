/** The files that `discover` reads: a topic, labelled examples, and terms for a form. */

import { InputError } from '../errors.ts';
import { type CsvRow, csvRows } from '../inputs/csv-table.ts';
import { parseSeed } from '../inputs/seed-urls.ts';
import {
  type Example,
  MAX_EXAMPLE_LENGTH,
  MAX_EXAMPLES,
  MAX_TOPIC_LENGTH,
} from '../schema/discovery-settings.ts';
import { userText } from '../web/user-text.ts';

const COLUMNS = {
  label: /^(label|(is )?on ?topic|relevant|relevance|class)$/,
  text: /^(text|content|description)$/,
  url: /^(url|page|site|website|address)$/,
  term: /^(search )?(terms?|keywords?|quer(y|ies)|words?)$/,
};
const ON_TOPIC = /^(yes|y|true|1(\.0)?|\+1?|on( topic)?|relevant|positive|はい|○)$/;
const OFF_TOPIC = /^(no|n|false|0(\.0)?|-1?|off( topic)?|irrelevant|not relevant|negative|いいえ|×)$/;

export function readTopic(name: string, bytes: Uint8Array): string {
  const topic = linesOf(name, bytes).join(' ').replace(/\s+/g, ' ').trim();
  if (!/[\p{L}\p{N}]/u.test(topic)) throw new InputError(`${name} has no words.`);
  if (topic.length > MAX_TOPIC_LENGTH)
    throw new InputError(`${name} is too long: a topic may have ${MAX_TOPIC_LENGTH} characters.`);
  return topic;
}

/** A table with a `label` column, and a `text` or a `url` column. */
export async function readExamples(name: string, bytes: Uint8Array): Promise<Example[]> {
  const { rows, columns } = await tableOf(name, linesOf(name, bytes));
  const [label, text, url] = [COLUMNS.label, COLUMNS.text, COLUMNS.url].map((pattern) =>
    columns.find((column) => pattern.test(folded(column))),
  );
  if (!label || !(text ?? url))
    throw new InputError(
      `${name} needs a header with "label", and "text" or "url". It has: ${columns.join(', ').slice(0, 200)}`,
    );
  if (rows.length === 0 || rows.length > MAX_EXAMPLES)
    throw new InputError(`${name} has ${rows.length} examples; give from 1 to ${MAX_EXAMPLES}.`);
  return rows.map((row, index): Example => {
    const problem = (message: string): InputError =>
      new InputError(`${name}: example ${index + 1} ${message}`);
    const verdict = folded(row[label] ?? '');
    const onTopic = ON_TOPIC.test(verdict);
    if (!onTopic && !OFF_TOPIC.test(verdict))
      throw problem(`has the label "${row[label] ?? ''}"; use yes or no.`);
    const words = text && row[text]?.replace(/\s+/g, ' ').slice(0, MAX_EXAMPLE_LENGTH).toWellFormed();
    if (words) return { onTopic, text: words };
    const address = url && parseSeed(row[url] ?? '');
    if (!address) throw problem('has neither text nor a URL.');
    return { onTopic, url: address };
  });
}

/** One term a line, or a table with a `term` column. */
export async function readTerms(name: string, bytes: Uint8Array): Promise<string[]> {
  const lines = linesOf(name, bytes).filter((line) => !/^\s*#(\s|$)/.test(line));
  const isHeader = (cell: string): boolean => COLUMNS.term.test(folded(cell.replaceAll('"', '')));
  const header = lines.slice(0, 10).findIndex((line) => line.split(/[,;\t|]/).some(isHeader));
  let terms = lines.map((line) =>
    line
      .replace(/[,;\s]+$/, '')
      .trim()
      .replace(/^"(.*)"$/, (_, inner) => inner.replaceAll('""', '"')),
  );
  // In a plain list, "query" may be a term like any other.
  if (
    header >= 0 &&
    (/\.[ct]sv$/i.test(name) || /^\W*(search )?(term|keyword)s?\W*$|[,;\t|]/i.test(lines[header] ?? ''))
  ) {
    const { rows, columns } = await tableOf(name, lines.slice(header));
    terms = rows.map((row) => row[columns.find(isHeader) ?? ''] ?? '');
  } else if (/\.[ct]sv$/i.test(name) && lines.some((line) => /^[^"]*[^\s,;"][,;\t]\s*[^\s,;]/.test(line))) {
    throw new InputError(`${name} has several columns; head the one with the terms "term".`);
  }
  const distinct = [...new Set(terms)].filter(Boolean);
  if (distinct.length === 0) throw new InputError(`${name} has no terms.`);
  return distinct;
}

function linesOf(name: string, bytes: Uint8Array): string[] {
  const text = userText(bytes);
  if (/[\0\ufffd]/.test(text)) throw new InputError(`${name} is not UTF-8 text; save it as UTF-8.`);
  return text.split(/\r\n?|\n/);
}

async function tableOf(name: string, lines: string[]): Promise<{ rows: CsvRow[]; columns: string[] }> {
  const columns = new Set<string>();
  const rows = await Array.fromAsync(csvRows(lines, { location: name, everyRow: true }, columns));
  return { rows, columns: [...columns] };
}

function folded(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=\w)[\s_-]+(?=\w)/g, ' ')
    .trim();
}
