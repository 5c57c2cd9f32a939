import { InputError } from '../../errors.ts';
import { TABLES, type Table } from '../../schema/tables.ts';
import { checkedId } from './aws-platform.ts';

/** A word, a sign, or quoted text, in lower case. */
interface Token {
  text: string;
  start: number;
  end: number;
}

/** Where the shadows of some tables go: after a WITH, or before a query that has none. */
interface Insertion {
  at: number;
  hasWith: boolean;
  tables: string[];
}

const TOKEN = /(--[^\r\n]*|\/\*.*?(?:\*\/|$))|(?:'[^']*')+|(?:"[^"]*")+|\w+|\S/gs;
const QUERY_STARTS = ['with', 'select', 'table', 'values', '('];

/**
 * Makes a query see the tables as they are in a folder: one crawl's rows, and no `crawl` column.
 * Each table is shadowed in the query's own WITH, since Athena ignores the order of a subquery.
 */
export function scopeToCrawl(
  sql: string,
  database: string,
  crawl: string,
  all: Record<string, Table> = TABLES,
): string {
  const tokens = withoutExplain(tokensOf(sql));
  const first = tokens[0]?.text ?? '';
  if (['show', 'describe', 'desc'].includes(first)) return sql;
  if (!QUERY_STARTS.includes(first))
    throw new InputError('Only a SELECT can be kept to one crawl. For other statements, name no crawl.');
  refuseQualifiedTables(tokens, database, Object.keys(all));
  const shadowOf = (name: string): string => {
    const columns = (all[name] as Table).columns.map((column) => `"${column.name}"`).join(', ');
    // Under RECURSIVE, Athena demands a list of columns from every named query.
    return `"${name}" (${columns}) AS (SELECT ${columns} FROM "${database}"."${name}" WHERE crawl = '${checkedId(crawl)}')`;
  };
  // No line is added, so that the line numbers in Athena's errors hold.
  return insertionsFor(tokens, Object.keys(all)).reduceRight((scoped, { at, hasWith, tables }) => {
    const shadows = tables.map(shadowOf).join(', ');
    return `${scoped.slice(0, at)}${hasWith ? ` ${shadows},` : `WITH ${shadows} `}${scoped.slice(at)}`;
  }, sql);
}

/** No WITH can shadow such a name. */
function refuseQualifiedTables(tokens: Token[], database: string, tables: string[]): void {
  const names = tokens.map(nameOf);
  for (const [at, name] of names.entries()) {
    if (name !== database.toLowerCase() || tokens[at + 1]?.text !== '.') continue;
    const table = tables.find((table) => table === names[at + 2]);
    if (table)
      throw new InputError(
        `${database}.${table} holds every crawl. Write ${table} for this one, or name no crawl and filter on the crawl column.`,
      );
  }
}

function tokensOf(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].flatMap(({ 0: text, 1: comment, index }) =>
    comment ? [] : { text: text.toLowerCase(), start: index, end: index + text.length },
  );
}

function withoutExplain(tokens: Token[]): Token[] {
  if (tokens[0]?.text !== 'explain') return tokens;
  const start = tokens.findIndex(({ text }) => !['explain', 'analyze', 'verbose'].includes(text));
  const hasOptions =
    tokens[start]?.text === '(' && ['type', 'format'].includes(tokens[start + 1]?.text ?? '');
  return tokens.slice(hasOptions ? closing(tokens, start) + 1 : start);
}

/**
 * In the order of the text. One WITH cannot have a name twice, so where the user's takes a table's name,
 * the shadow goes inside each named query to which that name still means the table.
 */
function insertionsFor(query: Token[], wanted: readonly string[]): Insertion[] {
  const [first, second] = query;
  const tables = wanted.filter((table) => query.some((token) => nameOf(token) === table));
  if (!first || tables.length === 0) return [];
  if (first.text !== 'with') return [{ at: first.start, hasWith: false, tables }];

  const isRecursive = second?.text === 'recursive';
  const named = namedQueries(query, isRecursive ? 2 : 1);
  const placeOf = (table: string): number => named.findIndex(({ name }) => name === table);
  const free = tables.filter((table) => placeOf(table) < 0);
  const inner = named.flatMap(({ body }, place) =>
    insertionsFor(
      body,
      tables.filter((table) => placeOf(table) >= place + Number(isRecursive)),
    ),
  );
  const at = (isRecursive ? second : first).end;
  return free.length > 0 ? [{ at, hasWith: true, tables: free }, ...inner] : inner;
}

/** Each is `name [(columns)] AS (body)`, with commas between them. */
function namedQueries(query: Token[], start: number): { name: string; body: Token[] }[] {
  const named: { name: string; body: Token[] }[] = [];
  for (let at = start; at < query.length; ) {
    const open = (query[at + 1]?.text === '(' ? closing(query, at + 1) : at) + 2;
    if (query[open]?.text !== '(') break;
    const close = closing(query, open);
    named.push({ name: nameOf(query[at] as Token), body: query.slice(open + 1, close) });
    if (query[close + 1]?.text !== ',') break;
    at = close + 2;
  }
  return named;
}

function nameOf({ text }: Token): string {
  return text.replace(/^"(.*)"$/s, '$1');
}

/** The index of the parenthesis that closes the one at `open`, or the end. */
function closing(tokens: Token[], open: number): number {
  let depth = 0;
  for (let at = open; at < tokens.length; at++) {
    if (tokens[at]?.text === '(') depth++;
    if (tokens[at]?.text === ')' && --depth === 0) return at;
  }
  return tokens.length;
}
