/** Compares Trino with DuckDB on one collection, which stands for two crawls. Started by test-trino. */
import { isDeepStrictEqual } from 'node:util';
import { type Json, ResolvedTemplate, synthesize } from '../../harness/aws/template.ts';
import { openCollection } from '../../shared/collection/reader.ts';
import { scopeToCrawl } from '../../shared/hosts/aws/crawl-scope.ts';
import { FOLDER_PARAMETER } from '../../shared/storage/aws/resources.ts';

const CRAWLS = ['first', 'second'];
const [server = '', folder = ''] = process.argv.slice(2);
const template = new ResolvedTemplate(synthesize({}).template);
const tables = template.resources('AWS::Glue::Table').map(({ properties }) => properties);
const database: string = tables[0].DatabaseName;
await using collection = await openCollection(folder);

await trino(`CREATE SCHEMA ${database}`);
for (const { TableInput } of tables) await createTable(TableInput);

const [popular] = await duckdb('SELECT url FROM documents ORDER BY in_degree DESC, url LIMIT 1');
for (const { properties } of template.resources('AWS::Athena::NamedQuery')) {
  const sql = properties.QueryString.replace('?', () => `'${String(popular).replaceAll("'", "''")}'`);
  const crawls = `(VALUES ${CRAWLS.map((crawl) => `('${crawl}')`)}) AS crawls(crawl)`;
  const partitioned = tables.map(({ TableInput: { Name } }) => `${Name} AS (FROM main.${Name}, ${crawls})`);
  compare(properties.Name, await trino(sql), await duckdb(`WITH ${partitioned} ${sql}`));
}
for (const { TableInput } of tables) {
  const sql = `SELECT * FROM ${TableInput.Name}`;
  const sorted = (rows: unknown[]): string[] => rows.map((row) => JSON.stringify(row)).sort();
  compare(sql, sorted(await trino(scopeToCrawl(sql, database, 'first'))), sorted(await duckdb(sql)));
}
for (const [name, sql] of Object.entries({
  'Order within one crawl':
    'WITH big AS (SELECT url, bytes FROM documents) SELECT * FROM big ORDER BY bytes DESC, url',
  "A named query with a table's name":
    'WITH a AS (SELECT url FROM documents), documents AS (SELECT url FROM documents UNION ALL SELECT url FROM a) SELECT * FROM documents ORDER BY 1',
  'A recursive query':
    'WITH RECURSIVE a(n) AS (SELECT count(*) FROM documents UNION ALL SELECT n - n FROM a WHERE n > 0) SELECT CAST(n AS integer) FROM a ORDER BY 1',
})) {
  compare(name, await trino(scopeToCrawl(sql, database, 'second')), await duckdb(sql));
}

/** Trino's DDL for what the Glue table says, and a partition where `publish` would put one. */
async function createTable({ Name, Parameters, PartitionKeys, StorageDescriptor }: Json): Promise<void> {
  const columns = [...StorageDescriptor.Columns, ...PartitionKeys].map(
    ({ Name, Type }) => `"${Name}" ${trinoType(Type)}`,
  );
  const { SerializationLibrary, Parameters: serde } = StorageDescriptor.SerdeInfo;
  const format = SerializationLibrary.includes('Parquet')
    ? "format = 'PARQUET'"
    : `format = 'TEXTFILE', textfile_field_separator = '${serde['field.delim']}', null_format = '${serde['serialization.null.format']}'`;
  await trino(
    `CREATE TABLE ${Name} (${columns}) WITH (${format}, external_location = 'file://${folder}', partitioned_by = ARRAY['crawl'])`,
  );
  const location = `file://${folder}/${Parameters[FOLDER_PARAMETER]}`;
  for (const crawl of CRAWLS) {
    await trino(
      `CALL system.register_partition('${database}', '${Name}', ARRAY['crawl'], ARRAY['${crawl}'], '${location}')`,
    );
  }
}

function trinoType(hiveType: string): string {
  return hiveType
    .replace(/(\w+):/g, '"$1" ')
    .replaceAll('string', 'varchar')
    .replaceAll('struct', 'row')
    .replaceAll('<', '(')
    .replaceAll('>', ')');
}

async function trino(sql: string): Promise<unknown[]> {
  const headers = { 'X-Trino-User': 'test', 'X-Trino-Catalog': 'hive', 'X-Trino-Schema': database };
  const rows: unknown[][] = [];
  for (
    let page: Json = await (
      await fetch(`${server}/v1/statement`, { method: 'POST', headers, body: sql })
    ).json();
    ;
  ) {
    if (page.error) throw new Error(`Trino: ${page.error.message}\n${sql}`);
    const isTime = (index: number): boolean => page.columns[index].type.startsWith('timestamp');
    for (const row of page.data ?? []) {
      rows.push(
        row.map((value: unknown, index: number) =>
          value && isTime(index) ? new Date(`${value}Z`).toISOString() : value,
        ),
      );
    }
    if (!page.nextUri) return rows;
    page = await (await fetch(page.nextUri, { headers })).json();
  }
}

/** As Trino gives them: rows and structs are lists of values. */
async function duckdb(sql: string): Promise<unknown[]> {
  const listed = (value: unknown): unknown =>
    value && typeof value === 'object' ? Object.values(value).map(listed) : value;
  return (await Array.fromAsync(collection.sql(sql))).map(listed);
}

function compare(name: string, fromTrino: unknown[], fromDuckdb: unknown[]): void {
  const same = isDeepStrictEqual(fromTrino, fromDuckdb);
  console.log(`${same ? 'same' : 'DIFFERENT'}\t${fromTrino.length} rows\t${name}`);
  if (same) return;
  const at = fromDuckdb.findIndex((row, index) => !isDeepStrictEqual(row, fromTrino[index]));
  for (const rows of [fromTrino, fromDuckdb]) console.log(`\t${JSON.stringify(rows.at(at))?.slice(0, 1000)}`);
  process.exitCode = 1;
}
