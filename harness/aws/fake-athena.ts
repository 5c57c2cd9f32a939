import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DuckDBInstance } from '@duckdb/node-api';
import { openDatabase, TRINO_DIALECT } from '../../shared/collection/database.ts';
import { DUCKDB_TYPES } from '../../shared/schema/tables.ts';
import { filesAt, objectsAt, s3Arn, unload } from './athena-files.ts';
import { type Call, jsonReply, type Reply, type Right } from './calls.ts';
import type { FakeGlue, GlueTable } from './fake-glue.ts';
import { arnOf, type Json, type ResolvedTemplate } from './template.ts';

type Execution = { Statistics?: Json } & (
  | { error: string; fault?: UnloadFault }
  | { columns: Json[]; rows: (string | null)[][] }
);

/** Either way the statement's files stay, and it is charged. */
export type UnloadFault = 'retryable' | 'cancelled';

const ROWS_PER_PAGE = 7;
const TYPES: Record<string, string> = {
  ...DUCKDB_TYPES,
  'array<bigint>': 'BIGINT[]',
  'array<double>': 'DOUBLE[]',
};

/** DuckDB behind Athena's API. Like Athena, it reads whatever lies at the locations that Glue gives. */
export class FakeAthena {
  /** While it is set, queries stay running, and it is called whenever one is asked about. */
  whileRunning?: () => Promise<unknown>;
  /** Called before each page of a result is given. */
  onPage?: () => Promise<unknown>;
  /** While it is set, every query ends as one that has reached the workgroup's limit does. */
  isOverScanLimit = false;
  starts = 0;
  cancellations = 0;
  unloadFault?: (sql: string) => UnloadFault | undefined;
  readonly #template: ResolvedTemplate;
  readonly #glue: FakeGlue;
  readonly #executions = new Map<string, Execution>();
  /** Opening one costs more than most statements do, so each statement has only a catalog of its own. */
  #instance?: Promise<DuckDBInstance>;

  constructor(template: ResolvedTemplate, glue: FakeGlue) {
    this.#template = template;
    this.#glue = glue;
  }

  async answer({ operation, input }: Call, may: (rights: Right[]) => boolean): Promise<Reply> {
    if (operation === 'StartQueryExecution') {
      this.starts++;
      const QueryExecutionId = `${input.WorkGroup}:${randomUUID()}`;
      this.#executions.set(
        QueryExecutionId,
        await this.#run(input, may).catch(({ message }) => ({ error: message })),
      );
      return jsonReply({ QueryExecutionId });
    }
    if (operation === 'StopQueryExecution') {
      this.cancellations++;
      return jsonReply({});
    }
    if (this.whileRunning) {
      await this.whileRunning();
      return jsonReply({ QueryExecution: { Status: { State: 'RUNNING' } } });
    }
    if (this.isOverScanLimit) {
      const Status = { State: 'CANCELLED', StateChangeReason: 'Bytes scanned limit was exceeded' };
      return jsonReply({ QueryExecution: { Status } });
    }
    const execution: Execution = this.#executions.get(input.QueryExecutionId) ?? { error: 'No such query.' };
    const { Statistics } = execution;
    if ('error' in execution) {
      const Status = {
        State: execution.fault === 'cancelled' ? 'CANCELLED' : 'FAILED',
        StateChangeReason: execution.error,
        AthenaError: { ErrorCategory: execution.fault ? 1 : 2, Retryable: execution.fault !== undefined },
      };
      return jsonReply({ QueryExecution: { Status, Statistics } });
    }
    if (operation === 'GetQueryExecution') {
      return jsonReply({
        QueryExecution: { StatementType: 'DML', Status: { State: 'SUCCEEDED' }, Statistics },
      });
    }
    await this.onPage?.();
    const rows = [execution.columns.map(({ Name }) => Name), ...execution.rows];
    const start = Number(input.NextToken ?? 0);
    const end = start + ROWS_PER_PAGE;
    const Rows = rows
      .slice(start, end)
      .map((row) => ({ Data: row.map((value) => ({ VarCharValue: value ?? undefined })) }));
    const ResultSet = { Rows, ResultSetMetadata: { ColumnInfo: execution.columns } };
    return jsonReply({ ResultSet, NextToken: end < rows.length ? String(end) : undefined });
  }

  async #run(
    { QueryString, WorkGroup, QueryExecutionContext }: Json,
    may: (rights: Right[]) => boolean,
  ): Promise<Execution> {
    const workgroup = this.#template
      .resources('AWS::Athena::WorkGroup')
      .find(({ properties }) => properties.Name === WorkGroup);
    const { OutputLocation } = workgroup?.properties.WorkGroupConfiguration.ResultConfiguration ?? {};
    may(['s3:PutObject', 's3:GetObject'].map((action) => [action, s3Arn(`${OutputLocation}result.csv`)]));
    for (const resource of ['catalog', 'database/default', `database/${QueryExecutionContext.Database}`])
      may(['glue:GetDatabase', 'glue:GetDatabases'].map((action) => [action, arnOf('glue', resource)]));

    this.#instance ??= openDatabase(tmpdir(), { threads: '1' });
    const connection = await (await this.#instance).connect();
    const catalog = `"${randomUUID()}"`;
    await connection.run(`ATTACH ':memory:' AS ${catalog}; USE ${catalog}`);
    const folder = mkdtempSync(join(tmpdir(), 'sitefold-athena-'));
    try {
      const databases = [
        QueryExecutionContext.Database,
        ...this.#glue.tables.map(({ database }) => database),
      ];
      for (const database of new Set(databases)) await connection.run(`CREATE SCHEMA ${database}`);
      for (const table of this.#glue.tables) {
        const qualifier = table.database === QueryExecutionContext.Database ? '' : `${table.database}\\W+`;
        if (!new RegExp(`\\b${qualifier}${table.definition.Name}\\b`).test(QueryString)) continue;
        const arn = arnOf('glue', `table/${table.database}/${table.definition.Name}`);
        may(['glue:GetTable', 'glue:GetPartitions'].map((action) => [action, arn]));
        await connection.run(await loadingSql(pruned(table, QueryString), folder, may));
      }
      await connection.run(`USE ${QueryExecutionContext.Database}`);
      await connection.run(TRINO_DIALECT);
      if (QueryString.startsWith('UNLOAD')) {
        const Statistics = await unload(connection, QueryString, { folder, OutputLocation, may });
        const fault = this.unloadFault?.(QueryString);
        return fault
          ? { Statistics, fault, error: `The statement is ${fault}.` }
          : { Statistics, columns: [], rows: [] };
      }
      const result = await connection.runAndReadAll(QueryString);
      const typeOf = (index: number): string =>
        String(result.columnType(index)).toLowerCase().replace('hugeint', 'bigint');
      return {
        columns: result.columnNames().map((Name, index) => ({ Name, Type: typeOf(index) })),
        rows: result.getRows().map((row) => row.map((value) => (value === null ? null : String(value)))),
      };
    } finally {
      await connection.run(`USE memory; DETACH ${catalog}`);
      connection.closeSync();
      rmSync(folder, { recursive: true });
    }
  }
}

/** Leaves out the partitions that a query on one crawl cannot see, since each costs downloads. */
function pruned(table: GlueTable, sql: string): GlueTable {
  const crawl = new RegExp(`"${table.definition.Name}" WHERE crawl = '([\\w-]+)'`).exec(sql)?.[1];
  return crawl
    ? { ...table, partitions: table.partitions.filter(({ Values }) => Values[0] === crawl) }
    : table;
}

async function loadingSql(
  table: GlueTable,
  folder: string,
  may: (rights: Right[]) => boolean,
): Promise<string> {
  const { Name, StorageDescriptor, PartitionKeys = [] } = table.definition;
  const name = `${table.database}.${Name}`;
  const columns = [...StorageDescriptor.Columns, ...PartitionKeys].map(
    (column) => `"${column.Name}" ${TYPES[column.Type]}`,
  );
  const statements = [`CREATE TABLE ${name} (${columns})`];
  for (const part of PartitionKeys.length > 0 ? table.partitions : [{ Values: [], StorageDescriptor }]) {
    for (const url of await filesAt(part.StorageDescriptor, may)) {
      const path = join(folder, `${randomUUID()}${url.slice(url.lastIndexOf('/')).replace('/', '-')}`);
      await objectsAt(url).download('', path);
      const values = part.Values.map(
        (value: string, at: number) => `, '${value}' AS ${PartitionKeys[at].Name}`,
      ).join('');
      statements.push(
        `INSERT INTO ${name} BY NAME SELECT *${values} FROM (${readingSql(part.StorageDescriptor, path)})`,
      );
    }
  }
  return statements.join(';');
}

function readingSql({ Columns, SerdeInfo }: Json, path: string): string {
  const { SerializationLibrary: library, Parameters = {} } = SerdeInfo;
  // Parquet is read by name, and a column that an older file lacks is null.
  if (library.includes('Parquet'))
    return `SELECT COLUMNS('^(${Columns.map(({ Name }: Json) => Name).join('|')})$') FROM read_parquet('${path}', hive_partitioning = false)`;
  const fields = Columns.map(({ Name }: Json) => `"${Parameters[`mapping.${Name}`] ?? Name}" AS "${Name}"`);
  const types = Columns.map(
    ({ Name, Type }: Json) => `'${Parameters[`mapping.${Name}`] ?? Name}': '${TYPES[Type]}'`,
  );
  if (library.includes('Json')) return `SELECT ${fields} FROM read_json('${path}', columns = {${types}})`;
  const dialect = `delim = '${Parameters['field.delim']}', quote = '', escape = '', header = false, auto_detect = false`;
  return `FROM read_csv('${path}', columns = {${types}}, ${dialect})`;
}
