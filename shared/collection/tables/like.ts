/** Picks and names a table's columns by what they hold on one page. */
import { InputError } from '../../errors.ts';
import { amountIn } from '../../page/fields/draft/value-shapes.ts';
import type { Collection } from '../reader.ts';
import { reportUrl } from '../url-fates.ts';
import { addressColumn, type FoundColumn, type FoundTable, isWorthListing } from './found-tables.ts';
import { WHOLE_RECORDS } from './shown-fields.ts';

export type Example = [column: string, value: string];

interface Field {
  table_name: string;
  record: number;
  name: string;
  value: string;
}

/** A record's values by name. */
interface Candidate {
  table: FoundTable;
  values: Map<string, string[]>;
}

const LEAST_OVERLAP = 0.25;

export function parseExamples(given: string[]): Example[] {
  const names = new Set<string>();
  return given.map((text) => {
    const [, name = '', value = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
    if (!name.trim()) throw new InputError(`With --like, give each column as NAME=VALUE, not ${text}.`);
    if (!value.trim())
      throw new InputError(
        `${name} has no value. Put it in single quotes, so that the shell leaves a $ alone.`,
      );
    if (names.has(name.trim().toLowerCase())) throw new InputError(`The column ${name} is given twice.`);
    names.add(name.trim().toLowerCase());
    return [name.trim(), value];
  });
}

/** With no examples, the page's largest table as it is. */
export async function tableLike(
  collection: Collection,
  tables: FoundTable[],
  url: string,
  examples: Example[],
): Promise<FoundTable> {
  const { document } = await reportUrl(collection, url);
  if (!document)
    throw new InputError(`${url} is no document of this collection. \`sitefold status DIR URL\` says why.`);
  const fields = await collection.rows<Field>(
    `SELECT table_name, record, name, value FROM ${WHOLE_RECORDS} WHERE doc_id = ? ORDER BY position`,
    [document.doc_id],
  );
  const own = tables.filter(({ siteId }) => document.doc_id.startsWith(`${siteId}_`));
  if (examples.length === 0) {
    const table = own.find(
      (each) => isWorthListing(each) && fields.some(({ table_name }) => table_name === each.name),
    );
    if (table) return table;
    throw new InputError(`${url} has no table.`);
  }
  const scored = candidatesOf(fields, own).map((candidate) => {
    const picks = examples.map((example) => pickColumn(candidate, example));
    return {
      ...candidate,
      picks,
      score: picks.reduce((sum, pick) => sum + (pick ? 10 + pick.likeness : 0), 0),
    };
  });
  const best = scored.reduce((a, b) => (b.score > a.score ? b : a), scored[0] as (typeof scored)[number]);
  const columns = examples.map(([name, value], at) => {
    const column = best?.picks[at]?.column;
    if (!column)
      throw new InputError(
        `No field of ${url} has the value ${JSON.stringify(value)}, given for ${name}. ${describe(best)}`,
      );
    if (name.toLowerCase() === addressColumn(best.table))
      throw new InputError(`The first column is named ${name} already.`);
    return { ...column, name, isRedundant: false };
  });
  return { ...best.table, columns, parts: [...best.table.parts, ...relativesOf(best.table, columns, own)] };
}

function candidatesOf(fields: Field[], tables: FoundTable[]): Candidate[] {
  const named = new Map(tables.map((table) => [table.name, table]));
  return [...Map.groupBy(fields, ({ record }) => record).values()].flatMap((record) => {
    const table = named.get(record[0]?.table_name ?? '');
    const byName = [...Map.groupBy(record, ({ name }) => name)];
    const values = new Map(byName.map(([name, own]) => [name, own.map(({ value }) => value)]));
    return table ? { table, values } : [];
  });
}

/** Where several columns hold the value, the one that is named most like it, and then the fullest. */
function pickColumn(
  { table, values }: Candidate,
  [name, value]: Example,
): { column: FoundColumn; likeness: number } | undefined {
  const matches = table.columns.flatMap((column) => {
    const held = values.get(column.fields[0] ?? '') ?? [];
    const [own, given] = [lettersOf(column.name.replace(/.*[.:](?!name$)/, '')), lettersOf(name)];
    const isNamed = own === given ? 0.15 : own.includes(given) || given.includes(own) ? 0.05 : 0;
    // Only in a column of that name, since a title may have any number in it.
    const likeness =
      likenessOf(value, column.fields[0] ?? '', held) || (isNamed && isFirstNumber(value, held) ? 1 : 0);
    return likeness > 0
      ? { column, likeness, rank: likeness + isNamed + (0.8 * column.filled) / table.rows }
      : [];
  });
  return matches.sort((a, b) => b.rank - a.rank)[0];
}

/** From 5 for the very text down to a part of it, and 0 for another. */
function likenessOf(typed: string, name: string, values: string[]): number {
  const wanted = typed.replace(/\s+/g, ' ').trim();
  if (values.includes(wanted)) return 5;
  const loose = lettersOf(wanted);
  if (values.length === 0 || loose === '') return 0;
  const spellings = [...values, values.join(''), name + values.join('')];
  if (spellings.some((value) => lettersOf(value) === loose)) return 4;
  const unlabelled = lettersOf(/^\p{L}[^:：]*[:：](.+)/u.exec(wanted)?.[1] ?? '');
  if (unlabelled !== '' && values.some((value) => lettersOf(value) === unlabelled)) return 3.5;
  const amount = amountOf(wanted);
  if (amount !== undefined && values.some((value) => amountOf(value) === amount)) return 3;
  return /\p{L}{3}/u.test(wanted) ? 2.5 * Math.max(...values.map((value) => overlapOf(wanted, value))) : 0;
}

/** The rating "4.5 out of 5" is 4.5, and not 5. */
function isFirstNumber(typed: string, values: string[]): boolean {
  return /^\d[\d.,]*$/.test(typed.trim()) && values.some((value) => amountIn(value) === amountIn(typed));
}

/** The share of the longer text that the shorter is, in whole words. People copy too little, or the words around a value too. */
function overlapOf(a: string, b: string): number {
  const spaced = (text: string): string =>
    ` ${text
      .split(/[\s:|]+/)
      .map(lettersOf)
      .filter(Boolean)
      .join(' ')} `;
  const [short, long] = [spaced(a), spaced(b)].sort((x, y) => x.length - y.length) as [string, string];
  const share = short.length / long.length;
  return short.length > 4 && share >= LEAST_OVERLAP && long.includes(short) ? share : 0;
}

/** With the marks inside a number, so that 1.99 is not 199. */
function lettersOf(text: string): string {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{N}]|(?<=\d)[.,](?=\d)/gu)
      ?.join('') ?? ''
  );
}

/** Of a text that is a number with no more than a currency or a unit. */
function amountOf(text: string): number | undefined {
  return /^\D{0,4}\d(?:[,.'’ ]?\d)*\D{0,8}$/.test(text.normalize('NFKC')) ? amountIn(text) : undefined;
}

/** A site may have two templates for one kind of thing, which give `product` and `product_2`. */
function relativesOf(table: FoundTable, columns: FoundColumn[], tables: FoundTable[]): string[] {
  const stemOf = ({ name }: FoundTable): string => name.replace(/_\d+$/, '');
  const hasAll = (other: FoundTable): boolean =>
    columns.every(({ fields }) => other.columns.some((column) => column.fields[0] === fields[0]));
  const isSameThing = stemOf(table) !== 'page' && columns.length > 1;
  return tables
    .filter(
      (other) => isSameThing && other.name !== table.name && stemOf(other) === stemOf(table) && hasAll(other),
    )
    .map(({ name }) => name);
}

function describe(candidate: Candidate | undefined): string {
  const fields = [...(candidate?.values ?? [])]
    .slice(0, 25)
    .map(([name, [value = '']]) => `\n  ${JSON.stringify(name)}: ${JSON.stringify(value.slice(0, 70))}`);
  return fields.length > 0 ? `Its fields are:${fields.join('')}` : 'It has no fields.';
}
