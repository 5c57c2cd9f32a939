import { InputError, messageOf } from '../../errors.ts';
import { csvRows } from '../../inputs/csv-table.ts';
import { userLines } from '../../inputs/user-lines.ts';
import { type Bookmark, isBookmark, type QueryHost } from '../actions/host.ts';
import { assumedColumns } from '../language/plan-check.ts';
import { rowOf } from '../language/query.ts';
import type { Json, QueryPlan, Row } from '../plan/plan.ts';
import { callsAny } from '../plan/plan-walks.ts';
import { parseJson } from '../values/json-node.ts';
import { collectionPages, type SourceRow } from './collection-source.ts';
import type { Redaction } from './redaction.ts';

/** A source's rows. `columns` gets their names, also when there is a header and no row. */
export async function* sourceRows(
  plan: QueryPlan,
  host: QueryHost,
  columns: Set<string>,
  redaction: Redaction,
  from?: Bookmark,
): AsyncIterable<SourceRow | Bookmark> {
  const source = plan.from;
  if (source.source === 'collection') {
    columns.add('doc_id').add('url');
    return yield* collectionPages(
      source,
      host,
      redaction,
      callsAny(plan, ['field', 'fields', 'items']),
      from,
    );
  }
  const read = (location: string, encoding?: string): AsyncIterable<string> =>
    userLines(host.readLocation(location.replace(/^s3n:/i, 's3:')), location, encoding);
  let rows: Iterable<Row> | AsyncIterable<Row | Bookmark>;
  if (source.source === 'rows') rows = source.rows;
  else if (source.source === 'csv')
    rows = csvRows(read(source.location, source.encoding), source, columns, assumedColumns(plan, host));
  else if (source.source === 'jsonl') rows = jsonlRows(read(source.location), source.location);
  else rows = sqlRows(host.sql(source.collection, source.query, from));
  for await (const row of rows) {
    if (!isBookmark(row)) for (const name of Object.keys(row)) columns.add(name);
    yield isBookmark(row) ? row : { values: row, pages: [] };
  }
}

async function* jsonlRows(lines: AsyncIterable<string>, location: string): AsyncIterable<Row> {
  let number = 0;
  for await (const line of lines) {
    number++;
    const text = line.trim();
    if (text === '' || /^```\w*$/.test(text)) continue;
    if (text.startsWith('['))
      throw new InputError(`${location}: line ${number} is an array; put each row on a line of its own`);
    let value: Json;
    try {
      value = parseJson(line);
    } catch (error) {
      throw new InputError(
        `${location}: line ${number} is not one whole JSON value, as JSONL needs: ${messageOf(error)}`,
      );
    }
    yield rowOf(value);
  }
}

async function* sqlRows(rows: ReturnType<QueryHost['sql']>): AsyncIterable<Row | Bookmark> {
  const plain = (_key: string, value: unknown): unknown =>
    typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  for await (const row of rows) yield JSON.parse(JSON.stringify(row, plain));
}
